"""What a set of games shows. Pure functions and tallies, with no I/O."""
