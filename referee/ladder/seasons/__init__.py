"""A season's deadline, final, standings and end."""
