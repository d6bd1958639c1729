"""Checks uploads and plays matches, unattended.

Invariants:
- The database is the truth. Files are whole and synced before a transaction refers to them.
- One transaction marks a match done and counts it, so a kill at any moment counts it once or not
  at all. A match that is running with nobody playing it goes back in the queue.
- Only a bot's own failures count against it. Every other error is the host's, and is tried again.
- Background jobs get only the CPUs that checks and matches leave, and give them up at once.
"""
