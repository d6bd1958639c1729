"""Generate the protocol's stubs from proto/, or check that the committed ones are current."""

from __future__ import annotations

import argparse
import importlib
import sys
import tempfile
from pathlib import Path

from scripts.stubs.language import ROOT, Language

LANGUAGES = ("python", "typescript", "go", "rust", "java")


def read_stubs(folder: Path, pattern: str) -> dict[Path, bytes]:
    files = (path for path in folder.glob(pattern) if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def stale_stubs(language: Language) -> dict[Path, bytes | None]:
    """Each file that is out of date, with what it should hold (None if it should not exist)."""
    with tempfile.TemporaryDirectory() as scratch:
        language.generate(Path(scratch))
        fresh = read_stubs(Path(scratch), "**/*")
    committed = read_stubs(language.folder, language.pattern)
    return {
        language.folder / name: fresh.get(name)
        for name in sorted(fresh.keys() | committed.keys())
        if fresh.get(name) != committed.get(name)
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if any is stale")
    parser.add_argument("--lang", choices=LANGUAGES, help="only this language")
    args = parser.parse_args()
    stale: dict[Path, bytes | None] = {}
    for name in [args.lang] if args.lang else LANGUAGES:
        stale |= stale_stubs(importlib.import_module(f"scripts.stubs.{name}").LANGUAGE)
    for path, content in stale.items():
        shown = path.relative_to(ROOT)
        if args.check:
            print(f"{shown} is stale; run make stubs", file=sys.stderr)
        elif content is None:
            path.unlink()
            print(f"removed {shown}")
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            print(f"wrote {shown}")
    return 1 if args.check and stale else 0


if __name__ == "__main__":
    sys.exit(main())
