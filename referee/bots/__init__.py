"""Naming bots, running them and talking to them on the clock."""
