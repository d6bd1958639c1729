"""Tables where a signed-in person plays with the ladder's bots.

Invariants:
- Nothing of their games is stored, so nothing reaches a rating, a profile or a list.
- The engine does not know of them. Their bots think only on a CPU that it has not claimed.
- They live on the server's one event loop, as their routes do.
"""
