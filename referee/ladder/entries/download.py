"""A version's files as a zip, made while it is sent."""

from __future__ import annotations

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from referee.ladder.entries.source import files_in

_CHUNK_BYTES = 256 * 1024


class _Outbox(io.RawIOBase):
    """A stream that cannot seek, so that `zipfile` never goes back to what has been sent."""

    def __init__(self) -> None:
        self._data = bytearray()

    def write(self, data: Any, /) -> int:
        self._data += data
        return len(data)

    def take(self) -> bytes:
        data, self._data = bytes(self._data), bytearray()
        return data


def zipped(source: Path) -> Iterator[bytes]:
    """Uploading these bytes gives the same files, with the same permission to run."""
    outbox = _Outbox()
    with ZipFile(outbox, "w") as archive:
        for name in files_in(source):
            entry = ZipInfo.from_file(source / name, name, strict_timestamps=False)
            entry.compress_type = ZIP_DEFLATED
            with (source / name).open("rb") as file, archive.open(entry, "w") as packed:
                while chunk := file.read(_CHUNK_BYTES):
                    packed.write(chunk)
                    yield outbox.take()
    yield outbox.take()
