"""What a host does to a ladder, whether or not its server is running."""
