"""Building and running bots that nobody has vouched for, with bubblewrap."""
