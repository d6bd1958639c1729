"""`referee deal`: deals in which a hand meets a condition."""
