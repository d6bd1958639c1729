"""The Spades referee as a library: running bots, and reading what they did.

The names in `__all__` are the whole public interface; the modules are internal.
"""

import importlib
import os
from typing import TYPE_CHECKING

from referee.errors import InputError, RefereeError

__version__ = "0.3.0"
__all__ = [
    "DiffResult",
    "InputError",
    "MatchResult",
    "RefereeError",
    "ReviewResult",
    "TournamentResult",
    "TuneResult",
    "diff",
    "hands",
    "match",
    "read_record",
    "review",
    "summary",
    "tournament",
    "tune",
]

# gRPC reads these once, on import. Its fork handlers can deadlock the start of a bot.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
os.environ.setdefault("GRPC_VERBOSITY", "NONE")

if TYPE_CHECKING:
    from referee.api import (
        DiffResult,
        MatchResult,
        ReviewResult,
        TournamentResult,
        TuneResult,
        diff,
        hands,
        match,
        read_record,
        review,
        summary,
        tournament,
        tune,
    )
else:

    def __getattr__(name: str) -> object:
        """Loaded on first use, so that a command loads only what it needs."""
        if name not in __all__:
            raise AttributeError(f"module 'referee' has no attribute {name!r}")
        return getattr(importlib.import_module("referee.api"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
