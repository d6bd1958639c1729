"""Finding where two bots decide differently, and what that is worth."""
