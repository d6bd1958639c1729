"""Schedules, rules files and deal files. The game itself is the SDK's."""
