"""Unpacking a zip that nobody vouches for. No message here names a path on the server."""

from __future__ import annotations

import io
import re
import stat
import struct
import unicodedata
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from referee.bots.manifest import MANIFEST
from referee.bots.stamp import STATE_FOLDER
from referee.errors import InputError, TooLargeError
from referee.ladder.settings import UploadSettings
from referee.text import quoted

MB = 1024**2
MAX_PATH_BYTES = 400
MAX_NAME_BYTES = 255
MAX_DEPTH = 32

_CLUTTER = frozenset(
    {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".git", "__pycache__", STATE_FOLDER}
)
# Files by which a virtual environment, Cargo's `target` or a tool's cache marks its folder.
_TOOL_MARKS = ("pyvenv.cfg", "CACHEDIR.TAG")
# A bundled package must stay whole, whatever it holds.
_PACKAGE_FOLDERS = frozenset({"vendor", "node_modules"})
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_CHUNK_BYTES = 256 * 1024
_INDEX_BYTES_PER_FILE = 600
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, ValueError, OverflowError)
_DAMAGED = "the upload is not a zip, or it is damaged; send a whole zip or one .py file"

_Entry = tuple[tuple[str, ...], zipfile.ZipInfo]
"""A file in the zip, with the parts of its path."""


class _Upload(io.BufferedReader):
    """`zipfile` reads a zip's whole index at once, and makes an object of every entry in it."""

    def __init__(self, path: Path, max_files: int) -> None:
        super().__init__(io.FileIO(path))
        self._max_files = max_files

    def read(self, size: int | None = -1, /) -> bytes:
        if (size or 0) > MB + self._max_files * _INDEX_BYTES_PER_FILE:
            raise _too_many(self._max_files, "files")
        return super().read(size)

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        try:
            return super().seek(offset, whence)
        except OSError:
            if whence == io.SEEK_SET:  # Only a wrong offset in the zip causes this.
                raise InputError(_DAMAGED) from None
            raise


def unpack(file: Path, target: Path, limits: UploadSettings) -> None:
    """Fill the empty folder `target` with plain files. After a refusal, the caller removes it."""
    try:
        with _Upload(file, limits.max_files) as upload, zipfile.ZipFile(upload) as archive:
            # Entries that share their data would let a small zip take very long to read.
            if sum(entry.compress_size for entry in archive.infolist()) > file.stat().st_size:
                raise InputError(_DAMAGED)
            entries = _in_bots_folder(_without_tool_folders(_entries_of(archive)))
            _extract(archive, _checked(entries, limits.max_files), target, limits.max_unpacked_mb)
    except _DAMAGE:
        raise InputError(_DAMAGED) from None
    except NotImplementedError:
        raise InputError("the zip uses a rare feature; zip it again with plain settings") from None


def too_large_unpacked(max_mb: int) -> TooLargeError:
    return TooLargeError(f"the upload unpacks to more than the limit of {max_mb:,} MB")


def _too_many(limit: int, what: str) -> TooLargeError:
    return TooLargeError(f"the zip holds more than the limit of {limit:,} {what}")


def _entries_of(archive: zipfile.ZipFile) -> list[_Entry]:
    entries = []
    for entry in archive.infolist():
        written = _name_of(entry)
        parts = tuple(_parts_of(written))
        if not parts or _CLUTTER.intersection(parts) or parts[-1].startswith("._"):
            continue
        mode = entry.external_attr >> 16
        is_npm_link = stat.S_ISLNK(mode) and parts[-3:-1] == ("node_modules", ".bin")
        if not (written.endswith("/") or stat.S_ISDIR(mode) or is_npm_link):
            entries.append((parts, entry))
    return entries


def _without_tool_folders(entries: list[_Entry]) -> list[_Entry]:
    """Leave out what tools made for the author's own machine."""
    marked = {parts[:-1] for parts, _ in entries if parts[-1] in _TOOL_MARKS}
    marked |= {parts[: parts.index(".venv") + 1] for parts, _ in entries if ".venv" in parts}
    marked -= {parts[:-1] for parts, _ in entries if _may_be_bot(parts[-1])}
    unwanted = {folder for folder in marked if _PACKAGE_FOLDERS.isdisjoint(folder)}
    depths = {len(folder) for folder in unwanted}
    return [(p, entry) for p, entry in entries if not any(p[:d] in unwanted for d in depths)]


def _in_bots_folder(entries: list[_Entry]) -> list[_Entry]:
    """Go down to the folder that holds the bot. What lies beside it, such as a report, is left."""
    while not any(len(parts) == 1 and _may_be_bot(parts[0]) for parts, _ in entries):
        paths = [parts for parts, _ in entries]
        folders = {parts[0] for parts in paths if parts[-1].lower() == MANIFEST}
        if len(folders) > 1:
            one, other, *_ = map(quoted, sorted(folders))
            raise InputError(f"the zip holds a bot in {one} and another in {other}; zip only one")
        folders = folders or {parts[0] for parts in paths if _may_be_bot(parts[-1])}
        if len(folders) != 1:
            break
        entries = [(p[1:], entry) for p, entry in entries if p[0] in folders and len(p) > 1]
    return entries


def _may_be_bot(name: str) -> bool:
    return name.lower() == MANIFEST or name.lower().endswith(".py")


def _checked(entries: list[_Entry], max_files: int) -> dict[str, zipfile.ZipInfo]:
    files: dict[str, zipfile.ZipInfo] = {}
    folders: set[str] = set()
    for parts, entry in entries:
        name = "/".join(parts)
        _check_kind(entry, name)
        if name in files:
            raise InputError(f"the zip holds {quoted(name)} twice; keep one")
        files[name] = entry
        folders.update("/".join(parts[:depth]) for depth in range(1, len(parts)))
        if max(len(files), len(folders)) > max_files:
            raise _too_many(max_files, "files" if len(files) > max_files else "folders")
    if both := folders.intersection(files):
        raise InputError(f"the zip holds {quoted(min(both))} as a file and as a folder; keep one")
    if not files:
        raise InputError("the zip holds no files")
    return files


def _name_of(entry: zipfile.ZipInfo) -> str:
    # `filename` stops at a NUL.
    name = entry.orig_filename if "\0" in entry.orig_filename else entry.filename
    if not entry.flag_bits & _UTF8_NAME:
        # macOS writes UTF-8 without saying so. Names that really are cp437 do not read as UTF-8.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name).replace("\\", "/")


def _parts_of(name: str) -> list[str]:
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if ".." in parts or (parts and re.match(r"/|[A-Za-z]:/", name)):
        raise InputError(
            f"the path {quoted(name)} leaves the bot's folder; zip the folder itself, "
            "with all that the bot needs inside it"
        )
    if re.search(r"[\x00-\x1f\x7f-\x9f]", name) and parts[-1] != "Icon\r":
        raise InputError(f"the path {quoted(name)} holds a control character; rename it")
    if (
        len(name.encode()) > MAX_PATH_BYTES
        or len(parts) > MAX_DEPTH
        or any(len(part.encode()) > MAX_NAME_BYTES for part in parts)
    ):
        raise InputError(
            f"the path {quoted(name)} is too long; the limit is {MAX_PATH_BYTES} bytes, "
            f"{MAX_DEPTH} levels and {MAX_NAME_BYTES} bytes for each name"
        )
    return [] if parts[-1:] == ["Icon\r"] else parts  # The Finder's picture for a folder.


def _check_kind(entry: zipfile.ZipInfo, name: str) -> None:
    kind = stat.S_IFMT(entry.external_attr >> 16)
    if kind == stat.S_IFLNK:
        raise InputError(
            f"{quoted(name)} is a link; put the file itself in the zip, or leave it out"
        )
    if kind not in (0, stat.S_IFREG):
        raise InputError(f"{quoted(name)} is a device, a pipe or a socket; leave it out")
    if entry.flag_bits & _ENCRYPTED:
        raise InputError("the zip is encrypted; zip it again without a password")
    # `zipfile` inflates the other methods without a bound on memory.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(f"{quoted(name)} is compressed in a rare way; zip it again with Deflate")


def _extract(
    archive: zipfile.ZipFile, entries: dict[str, zipfile.ZipInfo], target: Path, max_mb: int
) -> None:
    room = max_mb * MB
    # The claim only makes the refusal quick. What counts is what comes out.
    if sum(entry.file_size for entry in entries.values()) > room:
        raise too_large_unpacked(max_mb)
    for name, entry in entries.items():
        path = target / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with archive.open(entry) as packed, path.open("xb") as unpacked:
                is_program = packed.peek(4).startswith((b"#!", b"\x7fELF"))  # type: ignore[attr-defined]
                while chunk := packed.read(_CHUNK_BYTES):
                    room -= len(chunk)
                    if room < 0:
                        raise too_large_unpacked(max_mb)
                    unpacked.write(chunk)
        except (FileExistsError, NotADirectoryError):
            raise InputError(
                f"{quoted(name)} differs from another path only in letter case; rename one"
            ) from None
        # A zip from Windows has no modes.
        path.chmod(0o755 if is_program or entry.external_attr >> 16 & stat.S_IXUSR else 0o644)
