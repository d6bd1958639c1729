"""A game that people play or watch, at the terminal or in a browser."""
