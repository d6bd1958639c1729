"""Running scheduled games and collecting them in a record."""
