"""What every language's generator has in common."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROTO = ROOT / "proto"
# Generators are installed here, at pinned versions.
TOOLS = ROOT / ".tools"


@dataclass(frozen=True)
class Language:
    # Where the stubs are committed.
    folder: Path
    # Matches every generated file under `folder`, so that one whose source is gone is noticed.
    pattern: str
    # Writes the stubs into an empty folder, laid out as they are under `folder`.
    generate: Callable[[Path], None]


def protoc(*flags: str, python: Sequence[str] = (sys.executable,)) -> None:
    """Run the compiler of that Python's grpcio-tools on every .proto file."""
    sources = sorted(str(path.relative_to(PROTO)) for path in PROTO.rglob("*.proto"))
    run(*python, "-m", "grpc_tools.protoc", "-I.", *flags, *sources, cwd=PROTO)


def run(*command: str | Path, cwd: Path = ROOT, env: dict[str, str] | None = None) -> None:
    try:
        status = subprocess.run(command, cwd=cwd, env=env).returncode
    except FileNotFoundError:
        sys.exit(f"{command[0]} is not installed; install it, or choose another --lang")
    if status:
        sys.exit(f"{command[0]} failed; its message is above")
