"""Generating the protocol's stubs from proto/. Each language has a module with a `LANGUAGE`."""
