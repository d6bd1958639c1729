"""Where the kits' files are. The wheel's build hook runs this too, so it imports no more."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

LANGUAGES = ("python", "typescript", "go", "rust", "java", "cpp")
PROTO_FILE = "proto/spades_sdk/v1/spades.proto"
SHIPPED = "shipped"
"""The folder beside this file in which a wheel carries them, laid out as in the repository."""

_MADE_BY_TOOLS = frozenset(
    {"target", "node_modules", "vendor", "records", "Cargo.lock", "package-lock.json"}
    | {"go.work.sum", "__pycache__", ".referee", ".pytest_cache", ".DS_Store"}
    | {"bot", "bot.exe", "bot_test", "bot_test.exe"}
)


def kits_root() -> Path:
    shipped = Path(__file__).with_name(SHIPPED)
    return shipped if shipped.is_dir() else Path(__file__).parents[2]


def starter_folder(language: str) -> str:
    return "sample_bots/python/starter" if language == "python" else f"sample_bots/{language}"


def sdk_folder(language: str) -> str:
    return "sdk/python/spades_sdk" if language == "python" else f"sdk/{language}"


def source_files(folder: Path) -> Iterator[Path]:
    """Relative to the folder, and without what building it has left there."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(set(folders) - _MADE_BY_TOOLS)
        for name in sorted(set(files) - _MADE_BY_TOOLS):
            yield Path(parent, name).relative_to(folder)


def files_to_ship(root: Path) -> Iterator[Path]:
    """Python's SDK is not among them, as it is installed as a package."""
    yield Path(PROTO_FILE)
    sdks = [sdk_folder(language) for language in LANGUAGES if language != "python"]
    for folder in (*map(starter_folder, LANGUAGES), *sdks):
        yield from (folder / file for file in source_files(root / folder))
