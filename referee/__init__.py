"""The Spades referee. Its interface is the `referee` command; these modules are internal."""

import os

__version__ = "0.2.0"

# gRPC reads these once, on import. Its fork handlers can deadlock the start of a bot.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
