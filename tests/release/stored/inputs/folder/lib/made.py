from pathlib import Path

PLACE = int(Path("made.txt").read_text())
