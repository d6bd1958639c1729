"""Copying a starter bot and its SDK into a project of its own."""

from __future__ import annotations

import json
import re
import shutil
from contextlib import suppress
from pathlib import Path

import spades_sdk
from referee.bots.manifest import MANIFEST
from referee.bots.spec import check_name
from referee.errors import InputError
from referee.kits.files import kits_root, sdk_folder, source_files, starter_folder
from referee.text import quoted

_GITIGNORE = b"/target/\n/records/\nnode_modules/\n__pycache__/\n"
_CPP_PROGRAMS = b"/bot\n/bot_test\n*.exe\n"


def create_project(folder: Path, language: str) -> str:
    """Fill a new or empty folder, and return the bot's name."""
    where = quoted(str(folder))
    name = check_name(folder.resolve().name, where)
    files = project_files(language, name)
    try:
        if folder.exists() and not (folder.is_dir() and _is_empty(folder)):
            kind = "is not empty" if folder.is_dir() else "is a file"
            raise InputError(f"{where} {kind}; name a new or an empty folder")
        try:
            for file, content in files.items():
                (folder / file).parent.mkdir(parents=True, exist_ok=True)
                (folder / file).write_bytes(content)
        except OSError:
            _take_back(folder, {file.parts[0] for file in files})
            raise
    except OSError as error:
        raise InputError(f"cannot create a project in {where}: {error.strerror}") from None
    return name


def _is_empty(folder: Path) -> bool:
    """A repository that was only just begun counts as empty."""
    return all(entry.name in (".git", ".DS_Store") for entry in folder.iterdir())


def _take_back(folder: Path, names: set[str]) -> None:
    """Leave the folder empty, so that the same command can be tried again."""
    for name in names:
        shutil.rmtree(folder / name, ignore_errors=True)
        with suppress(OSError):
            (folder / name).unlink()


def project_files(language: str, name: str) -> dict[Path, bytes]:
    starter = kits_root() / starter_folder(language)
    if language == "python":
        sdk, home = Path(spades_sdk.__file__).parent, Path("spades_sdk")
    else:
        sdk, home = kits_root() / sdk_folder(language), Path("sdk")
    files = {home / file: (sdk / file).read_bytes() for file in source_files(sdk)}
    # In the repository a starter finds its SDK two folders up.
    old_path = f"../../{sdk_folder(language)}".encode()
    for file in source_files(starter):
        files[file] = (starter / file).read_bytes().replace(old_path, b"./sdk")
    files[Path(MANIFEST)] = _renamed(files[Path(MANIFEST)].decode(), name).encode()
    files[Path(".gitignore")] = _GITIGNORE + (_CPP_PROGRAMS if language == "cpp" else b"")
    return files


def _renamed(manifest: str, name: str) -> str:
    line = f"name = {json.dumps(name, ensure_ascii=False)}"
    return re.sub(r"^name = .*", lambda _: line, manifest, count=1, flags=re.MULTILINE)
