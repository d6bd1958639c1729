"""The author's side of a ladder. It needs none of the `ladder` extra."""
