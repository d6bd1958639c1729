"""Taking a bot through the protocol, step by step."""
