"""From an uploaded file to a folder with a `bot.toml` at its top."""

from __future__ import annotations

import codecs
import os
import re
import shutil
import unicodedata
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from referee.bots.environment.requirements import WHEELS, read_lines
from referee.bots.manifest import MANIFEST, Manifest, read_manifest, script_manifest
from referee.bots.sources import MAX_PARSED_BYTES, digest_file, source_hash
from referee.bots.spec import BotSpec
from referee.errors import InputError, TooLargeError
from referee.files import is_file
from referee.ladder.entries.archives import MAX_NAME_BYTES, MB, too_large_unpacked, unpack
from referee.ladder.settings import UploadSettings
from referee.text import printable, quoted

_STARTS_A_BOT = re.compile(rb"^[ \t]*(spades_sdk\.)?run\(", re.MULTILINE)


@dataclass(frozen=True)
class Source:
    name: str
    hash: str
    size: int


def prepare_source(file: Path, filename: str, target: Path, limits: UploadSettings) -> Source:
    """Make the folder `target` from a zip or one Python file."""
    size = file.stat().st_size
    if size > limits.max_mb * MB:
        raise TooLargeError(f"the upload is larger than the limit of {limits.max_mb:,} MB")
    if size == 0:
        raise InputError("the upload is empty; send a zip or one .py file")
    target.mkdir(parents=True)
    if filename.lower().endswith(".py"):
        if size > limits.max_unpacked_mb * MB:
            raise too_large_unpacked(limits.max_unpacked_mb)
        shutil.copyfile(file, target / _script_name(filename))
    else:
        unpack(file, target, limits)
    manifest = _manifest_of(target)
    for command in (manifest.run, manifest.build or ()):
        _make_runnable(target, command)
    names = files_in(target)
    if manifest.requirements:
        _require_wheels(target, manifest.requirements, names)
    digests = {name: digest_file(target / name) for name in names}
    unpacked = sum((target / name).stat().st_size for name in names)
    return Source(manifest.name, source_hash(digests), unpacked)


def spec_in(folder: Path, name: str, content_hash: str) -> BotSpec:
    """How to build and run the bot in a folder that `prepare_source` made."""
    return replace(
        read_own_manifest(folder).spec(folder, files_in(folder), content_hash), name=name
    )


def _require_wheels(folder: Path, requirements: str, names: tuple[str, ...]) -> None:
    try:
        wants_packages = bool(read_lines(folder / requirements))
    except InputError as error:
        raise InputError(str(error).replace(f"{folder}{os.sep}", "")) from None
    if wants_packages and not any(fnmatchcase(name, f"{WHEELS}/*.whl") for name in names):
        raise InputError(
            f"the bot needs the packages in {quoted(requirements)}, but the upload has no wheels "
            "for them and a ladder downloads nothing; send it with referee submit, which adds them"
        )


def files_in(folder: Path) -> tuple[str, ...]:
    """All of them: unlike an author's own folder, an upload holds its bundled packages."""
    found: list[str] = []
    for parent, _, names in os.walk(folder):
        prefix = Path(parent).relative_to(folder)
        found += ((prefix / name).as_posix() for name in names)
    return tuple(sorted(found))


def read_own_manifest(folder: Path) -> Manifest:
    """An upload's manifest. Its errors do not say where the server keeps the folder."""
    path = folder / MANIFEST
    try:
        return read_manifest(path)
    except InputError as error:
        message = str(error).replace(str(path), MANIFEST).replace(printable(str(path)), MANIFEST)
        raise InputError(message) from None


def _script_name(filename: str) -> str:
    name = unicodedata.normalize("NFC", re.split(r"[/\\]", filename)[-1])
    if not name.isprintable() or len(name.encode()) > MAX_NAME_BYTES:
        raise InputError(f"{quoted(name)} cannot name a file; give it a short, plain name")
    return name


def _manifest_of(folder: Path) -> Manifest:
    top = sorted(entry for entry in folder.iterdir() if entry.is_file())
    if (folder / MANIFEST).is_dir():
        raise InputError(f"{MANIFEST} is a folder; it must be a file")
    if not is_file(folder / MANIFEST):
        if other_case := [file for file in top if file.name.lower() == MANIFEST]:
            other_case[0].rename(folder / MANIFEST)
        else:
            text = script_manifest(_obvious_script(top).name)
            (folder / MANIFEST).write_text(text, encoding="utf-8")
    return read_own_manifest(folder)


def _obvious_script(files: list[Path]) -> Path:
    scripts = [file for file in files if file.suffix.lower() == ".py"]
    starters = [file for file in scripts if _starts_a_bot(file)]
    usual = [file for file in starters or scripts if file.stem in ("bot", "main", "__main__")]
    for candidates in (scripts, starters, usual):
        if len(candidates) == 1:
            return candidates[0]
    raise InputError(
        f"the zip has no {MANIFEST} at its top, and no one .py file there that is plainly the bot; "
        f'add a {MANIFEST} with lines like name = "mine" and run = "python bot.py"'
    )


def _starts_a_bot(script: Path) -> bool:
    with script.open("rb") as file:
        return _STARTS_A_BOT.search(file.read(MAX_PARSED_BYTES)) is not None


def _make_runnable(folder: Path, command: tuple[str, ...]) -> None:
    """Mend what Windows does to a command's scripts: no mode, a BOM, and CRLF."""
    for place, word in enumerate(command):
        name = PurePosixPath(word)
        path = folder / name
        if name.is_absolute() or ".." in name.parts or not is_file(path):
            continue
        if place == 0:
            path.chmod(0o755)
        with path.open("rb") as file:
            start = file.read(256).removeprefix(codecs.BOM_UTF8)
        is_script = start.startswith(b"#!") or name.suffix == ".sh"
        # A script that was saved with plain newlines may carry binary data at its end.
        if is_script and b"\r\n" in start and path.stat().st_size <= MAX_PARSED_BYTES:
            text = path.read_bytes().removeprefix(codecs.BOM_UTF8)
            path.write_bytes(text.replace(b"\r\n", b"\n"))
