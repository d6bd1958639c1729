"""Keeping a bot at one version for a whole run, while its author goes on editing."""
