"""Writes one replay page: `python -m referee.ladder.replay_process RECORD [OWN_BOT...]`."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from referee.viewer.page import render_page

if __name__ == "__main__":
    os.nice(5)  # Bots that are on the clock come first.
    record, *private_of = sys.argv[1:]
    sys.stdout.buffer.write(render_page(Path(record), private_of=private_of).encode())
