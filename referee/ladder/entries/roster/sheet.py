"""A spreadsheet's rows, from text with any usual separator."""

from __future__ import annotations

import csv
import io
from dataclasses import dataclass
from pathlib import Path

from referee.errors import InputError
from referee.text import decode, read_bytes

MAX_BYTES, MAX_COLUMNS = 1024 * 1024, 100

# Besides Western Windows', what spreadsheets save plain CSV in. The Baltic code page is left out:
# it reads most Western names as well as their own does, and would make those lists unclear.
_CODE_PAGES = (
    *("mac-roman", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp874", "cp932", "cp949", "gb18030", "big5hkscs"),
)
# A zip, Excel's older format, and XML or HTML. Its name proves nothing: an .xls is often text.
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"<")


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


def read_sheet(path: Path) -> tuple[str, str]:
    """The file's text, and the separator that splits the most rows."""
    data = read_bytes(path, MAX_BYTES)
    if data.lstrip().startswith(_WORKBOOK_STARTS):
        raise InputError(f"{path} is a workbook or a web page; save it as CSV, and give that file")
    text = decode(data, path, _CODE_PAGES)[0]

    def rows_split(mark: str) -> int:
        return sum(len(row.cells) > 1 for row in split(text, mark, path, strict=False))

    # Names such as "Lee, Sam" hold commas, so a comma wins no tie.
    return text, max("\t;|,", key=rows_split)


def split(text: str, separator: str, path: Path, *, strict: bool = True) -> list[Row]:
    """The rows that are not blank."""
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    rows, line = [], 1
    try:
        for cells in reader:
            row = Row(line, [" ".join(cell.split()) for cell in cells])
            if strict and any(row.cells[MAX_COLUMNS:]):
                raise InputError(
                    f"{path} has more than the limit of {MAX_COLUMNS} columns; remove some"
                )
            if row.filled:
                rows.append(Row(line, row.cells[:MAX_COLUMNS]))
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError(f"{path}: line {line}: {error}; check its quotation marks") from None
    return rows
