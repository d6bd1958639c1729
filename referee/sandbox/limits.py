"""What a sandbox may use, and the error when there is none to use."""

from __future__ import annotations

from dataclasses import dataclass

from referee.errors import RefereeError

MB = 1024**2


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The caps on each seat and each build. Threads count as processes."""

    memory_mb: int = 512
    processes: int = 128
    scratch_mb: int = 64
    build_memory_mb: int = 3072
    build_disk_mb: int = 2048
    build_seconds: float = 900
    extra_paths: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    """Folders that stay invisible even if they lie under a readable one."""


class SandboxError(RefereeError):
    """The host cannot provide a sandbox. No bot is to blame."""
