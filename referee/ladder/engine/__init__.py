"""Checks uploads and plays matches, unattended.

Invariants:
- The database is the truth. Files are whole and synced before a transaction refers to them.
- One transaction marks a match done and counts it, so a kill at any moment counts it once or not
  at all. A match that is running with nobody playing it goes back in the queue.
- Only a bot's own failures count against it. Every other error is the host's, and is tried again.
- A review gets only a CPU that nothing else wants, and gives it up at once. An audit has a match's
  lane, and its games join the total in the transaction that marks them as audited.
"""
