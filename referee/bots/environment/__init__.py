"""A Python bot's own packages: the virtual environment that its `requirements` ask for."""
