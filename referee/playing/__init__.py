"""A game between a person at the terminal and three bots."""
