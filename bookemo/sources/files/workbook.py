"""The sheets of an xlsx workbook."""

import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path

import openpyxl
from openpyxl.utils.escape import unescape

from bookemo.errors import InputError
from bookemo.sources.files.streams import check_unpacking
from bookemo.sources.files.table_file import (
    HEADER_SEARCH_ROWS,
    Row,
    TableFile,
    as_text,
    find_header,
)


def open_sheets(path: Path, is_known: Callable[[str], bool]) -> list[TableFile]:
    """The sheets that look like tables of ours, leaving out notes and summaries."""
    found = []
    with _opened(path) as workbook:
        for sheet in workbook.worksheets:
            rows = list(islice(_cells(workbook, sheet.title), HEADER_SEARCH_ROWS))
            known, names, position = find_header(rows, is_known)
            if names:
                name = str(path) if len(workbook.worksheets) == 1 else f"{path}[{sheet.title}]"
                header = tuple(cell.strip() for cell in rows[position])
                read = partial(_read, path, sheet.title, position + 1)
                found.append((known, TableFile(name, header, read)))
    if not found:
        raise InputError(f"{path} is empty.")
    found.sort(key=lambda scored: -scored[0])
    return [table for known, table in found if known >= min(2, found[0][0])]


def _read(path: Path, title: str, skipped: int, positions: Sequence[int]) -> Iterator[Row]:
    with _opened(path) as workbook:
        for line, cells in enumerate(islice(_cells(workbook, title), skipped, None), skipped + 1):
            if any(map(str.strip, cells)):
                yield Row(line, [cells[at] if at < len(cells) else "" for at in positions])


def _cells(workbook: openpyxl.Workbook, title: str) -> Iterator[list[str]]:
    sheet = workbook[title]
    sheet.reset_dimensions()  # some programs record a smaller range than they fill
    for values in sheet.iter_rows(values_only=True):
        yield [unescape(as_text(value) or "") for value in values]


@contextmanager
def _opened(path: Path) -> Iterator[openpyxl.Workbook]:
    warnings.filterwarnings("ignore", module="openpyxl")  # about styles, which are not read
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        check_unpacking(path, path.stat().st_size, unpacked)
        with (
            path.open("rb") as file,
            closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as workbook,
        ):
            yield workbook
    except (zipfile.BadZipFile, zlib.error, KeyError, SyntaxError, ValueError, OSError) as error:
        raise InputError(f"{path} is cut off or is not an xlsx workbook ({error}).") from None
