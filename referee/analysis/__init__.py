"""Putting questions to bots about positions, to see why they win and lose."""
