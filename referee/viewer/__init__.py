"""Showing recorded games."""
