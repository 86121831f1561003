"""CSV and its relatives: find the separator, the header and the quoting, then stream the rows."""

import csv
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from bookemo.errors import InputError
from bookemo.limits import COLUMN_LIMIT
from bookemo.sources.files.splitting import (
    BACKSLASHED,
    NO_SEPARATOR,
    OPEN_QUOTE,
    PADDED,
    STANDARD,
    UNQUOTED,
    Dialect,
    Splitter,
)
from bookemo.sources.files.streams import open_text
from bookemo.sources.files.table_file import (
    HEADER_SEARCH_ROWS,
    Row,
    TableFile,
    check_width,
    find_header,
    picker,
)

_SEPARATORS = ",\t;`|"
_SAMPLE_CHARACTERS, _SAMPLE_LINES = 2_000_000, 20_000
#: So many quoted rows without a fault settle the quoting.
_CONVINCING_ROWS = 100
#: A first line with so many known names is no title, and the search for a header ends there.
_CONVINCING_NAMES = 5
#: A spreadsheet keeps the line breaks in a wrapped column name.
_HEADER_LINES = 10
_HEADER_CHARACTERS = 100 * COLUMN_LIMIT


def open_delimited(
    path: Path, is_known: Callable[[str], bool], encoding: str | None, *, keep_blank: bool
) -> TableFile:
    with open_text(path, encoding) as file:
        sample = file.readlines(_SAMPLE_CHARACTERS)
        is_whole = len(sample) <= _SAMPLE_LINES and not file.read(1)
        del sample[_SAMPLE_LINES:]
    if not any(map(str.strip, sample)):
        raise InputError(f"{path} is empty." if is_whole else f"{path} starts with no header.")
    if "\0" in sample[0]:
        raise InputError(f"{path} is not UTF-8 text. If it is UTF-16, add --encoding utf-16.")
    dialect = _find_header(path, sample, is_known)
    dialect = _choose_quoting(path, dialect, sample)

    def read(positions: Sequence[int]) -> Iterator[Row]:
        pick = picker(positions)
        with open_text(path, encoding) as file:
            splitter = Splitter(path, file, dialect, keep_blank=keep_blank)
            for line, cells, fault in splitter:
                if fault is None:
                    yield Row(line, pick(cells))
                elif fault == OPEN_QUOTE or (
                    0 < len(cells) < len(dialect.header) and not splitter.ends_in_newline
                ):
                    raise InputError(
                        f"{path} is cut off in the row at line {line}: {fault}. "
                        "Fetch the whole file, or mend or remove that row."
                    )
                else:
                    yield Row(line, (), fault)

    return TableFile(str(path), tuple(" ".join(name.split()) for name in dialect.header), read)


def _find_header(path: Path, sample: list[str], is_known: Callable[[str], bool]) -> Dialect:
    filled = ((at, line[:_HEADER_CHARACTERS]) for at, line in enumerate(sample) if line.strip())
    places, lines = zip(*islice(filled, HEADER_SEARCH_ROWS), strict=True)
    if find_header([lines[0].split(",", COLUMN_LIMIT)], is_known)[0] >= _CONVINCING_NAMES:
        lines = lines[:1]
    found = []
    for separator in _SEPARATORS:
        if separator == "," or any(separator in line for line in lines):
            # Line by line, so that a stray quotation mark in a title cannot swallow the header.
            rows = [next(csv.reader([line], delimiter=separator, **PADDED)) for line in lines]
            known, names, position = find_header(rows, is_known)
            rank = (known, -position, names) if known else (0, names, -position)
            found.append((rank, separator, places[position]))
    _, separator, at = max(found, key=lambda candidate: candidate[0])
    top = (line[:_HEADER_CHARACTERS] for line in sample[at : at + _HEADER_LINES])
    reader = csv.reader(top, delimiter=separator, strict=True, **PADDED)
    try:
        header, skipped = next(reader), at + reader.line_num
    except csv.Error:
        line = sample[at][:_HEADER_CHARACTERS].rstrip("\r\n")
        header, skipped = next(csv.reader([line], delimiter=separator, **PADDED)), at + 1
    while len(header) > 1 and not header[-1].strip():
        header.pop()
    check_width(path, len(header))
    is_one_column = len(header) == 1 and separator not in sample[at]
    is_spaced = "".join(sample[skipped - 1 : skipped + 1]).endswith("\r\r\n")
    return Dialect(NO_SEPARATOR if is_one_column else separator, header, skipped, is_spaced)


def _choose_quoting(path: Path, dialect: Dialect, sample: list[str]) -> Dialect:
    """The way of quoting under which fewest of the first rows look wrong."""
    counted: list[tuple[int, Dialect]] = []
    for quoting in (STANDARD, PADDED, BACKSLASHED, UNQUOTED):
        trial, faults, wrapped, quoted = dialect._replace(quoting=quoting), 0, 0, 0
        for line, cells, fault in Splitter(path, sample, trial):
            if fault == OPEN_QUOTE:
                break  # the end of the sample, or a cut, which no other quoting may explain away
            text = sample[line - 1]
            faults += fault is not None
            if '"' in text:
                wrapped += _left_wrapped(cells, quoting)
                quoted += text[0] == '"' or f'{dialect.separator}"' in text
                if quoted >= _CONVINCING_ROWS and not faults and not wrapped:
                    break
        if not (faults := faults + max(wrapped, 0)):
            return trial
        counted.append((faults, trial))
    return min(counted, key=lambda pair: pair[0])[1]


def _left_wrapped(cells: Sequence[str], quoting: dict[str, Any]) -> int:
    """Cells that kept the writer's quotes, less those with a quote that no writer leaves bare."""
    if quoting is not UNQUOTED:
        return any(cell.startswith(' "') for cell in cells) and any(
            cell.endswith('"') for cell in cells
        )
    quoted = [cell.strip() for cell in cells if '"' in cell]
    return sum(1 if cell[0] == cell[-1] == '"' else -(cell[0] != '"') for cell in quoted)
