"""Who may enter bots, and how an upload or a remote bot becomes a version."""
