"""Deals and the state of one game. The rules themselves are the SDK's."""
