"""Child processes and event loops: starting them, logging them and never leaving one behind."""
