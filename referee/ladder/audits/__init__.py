"""Which games are audited, and what follows from it. `engine/audits.py` does the work."""
