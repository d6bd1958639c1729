"""An `.npz` file of more rows than fit in memory."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from gzip import GzipFile
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from numpy.lib import format as npy
from numpy.typing import ArrayLike, NDArray

from referee.files import written_whole


class Columns:
    """Rows of a structured type. Each field becomes an array, as does each of `constants`.

    An array's length comes before its data, so the fields wait in compressed files.
    """

    def __init__(self, row: np.dtype[np.void], folder: Path, files: ExitStack) -> None:
        self.rows = 0
        self.constants: dict[str, ArrayLike] = {}
        self._row = row
        self._waiting: dict[str, tuple[IO[bytes], GzipFile]] = {}
        for name in row.names or ():
            file = files.enter_context(TemporaryFile(dir=folder))  # noqa: SIM115
            self._waiting[name] = file, files.enter_context(GzipFile("", "wb", 1, file))

    def append(self, rows: NDArray[Any]) -> None:
        for name, (_, packer) in self._waiting.items():
            packer.write(rows[name].tobytes())
        self.rows += len(rows)

    def write_to(self, archive: ZipFile) -> None:
        for name, (file, packer) in self._waiting.items():
            packer.close()
            file.seek(0)
            field = self._row[name]
            shape = (self.rows, *field.shape)
            header = {"descr": field.base.str, "fortran_order": False, "shape": shape}
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                npy.write_array_header_1_0(member, header)
                shutil.copyfileobj(GzipFile("", "rb", fileobj=file), member)
        for name, value in self.constants.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, value, allow_pickle=False)


@contextmanager
def growing_npz(path: Path, row: np.dtype[np.void]) -> Iterator[Columns]:
    """Columns to append to. They are saved at `path` if the block succeeds."""
    with ExitStack() as files:
        # Beside the result, since the system's temporary folder may be held in memory.
        columns = Columns(row, path.resolve().parent, files)
        yield columns
        with written_whole(path) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as zip:
            columns.write_to(zip)
