"""The sheets of an xlsx workbook."""

import warnings
import zipfile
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
    check_width,
    find_header,
)

#: The format's own limit. A damaged sheet can claim any row, and the gap is read as blank rows.
_LAST_ROW = 2**20


def open_sheets(
    path: Path, is_known: Callable[[str], bool], *, keep_blank: bool
) -> list[TableFile]:
    """The sheets that look like tables of ours, leaving out notes and summaries."""
    found = []
    with _opened(path) as workbook:
        for sheet in workbook.worksheets:
            top = islice(_values(workbook, sheet.title), HEADER_SEARCH_ROWS)
            rows = [list(map(_text, values)) for values in top]
            known, names, position = find_header(rows, is_known)
            if names:
                name = str(path) if len(workbook.worksheets) == 1 else f"{path}[{sheet.title}]"
                header = [" ".join(cell.split()) for cell in rows[position]]
                while not header[-1]:
                    header.pop()
                check_width(path, len(header))
                read = partial(_read, path, sheet.title, position + 1, len(header), keep_blank)
                found.append((known, TableFile(name, tuple(header), read)))
    if not found:
        raise InputError(f"{path} is empty.")
    found.sort(key=lambda scored: -scored[0])
    return [table for known, table in found if known >= min(2, found[0][0])]


def _read(
    path: Path, title: str, skipped: int, width: int, keep_blank: bool, positions: Sequence[int]
) -> Iterator[Row]:
    with _opened(path) as workbook:
        rows, last = islice(_values(workbook, title, width), skipped, None), skipped
        for line, values in enumerate(rows, skipped + 1):
            if line > _LAST_ROW:
                raise InputError(f"{path} has more rows than a sheet can. Save it again.")
            if values.count(None) < len(values) and any(_text(cell).strip() for cell in values):
                for blank in range(last + 1, line) if keep_blank else ():
                    yield Row(blank, [""] * len(positions))
                yield Row(last := line, [_text(values[at]) for at in positions])


def _values(
    workbook: openpyxl.Workbook, title: str, width: int | None = None
) -> Iterator[Sequence[object]]:
    sheet = workbook[title]
    sheet.reset_dimensions()  # some programs record a smaller range than they fill
    yield from sheet.iter_rows(max_col=width, values_only=True)


def _text(value: object) -> str:
    text = as_text(value) or ""
    if "_x" not in text:
        return text
    # An emoji is escaped as two halves.
    return str(unescape(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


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
    except InputError:
        raise
    except Exception as error:  # on a damaged file, openpyxl raises whatever it runs into
        raise InputError(
            f"{path} is cut off or is not an xlsx workbook ({error}). Fetch or save it again."
        ) from None
