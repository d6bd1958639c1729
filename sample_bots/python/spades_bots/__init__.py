"""The built-in bots. They use the public SDK and nothing else."""
