"""CSV and its relatives: find the separator, the header and the quoting, then stream the rows."""

import csv
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from bookemo.errors import InputError
from bookemo.limits import RECORD_LIMIT
from bookemo.sources.files.streams import open_text, record_too_long
from bookemo.sources.files.table_file import HEADER_SEARCH_ROWS, Row, TableFile, find_header

csv.field_size_limit(RECORD_LIMIT)

_SEPARATORS = ",\t;`|"
_NO_SEPARATOR = "\x1f"  # in a file of one column, a comma is part of the text
_SAMPLE_CHARACTERS = 2_000_000
_OPEN_QUOTE = "a quotation mark is never closed"

_STANDARD: dict[str, Any] = {}
_PADDED: dict[str, Any] = {"skipinitialspace": True}
_BACKSLASHED: dict[str, Any] = {"escapechar": "\\"}
_UNQUOTED: dict[str, Any] = {"quoting": csv.QUOTE_NONE}


class _Layout(NamedTuple):
    separator: str
    header: list[str]
    #: The lines up to the end of the header.
    skipped: int
    quoting: dict[str, Any] = _STANDARD


def open_delimited(path: Path, is_known: Callable[[str], bool], encoding: str | None) -> TableFile:
    with open_text(path, encoding) as file:
        sample = file.readlines(_SAMPLE_CHARACTERS)
        is_whole = not file.read(1)
    if not any(map(str.strip, sample)):
        raise InputError(f"{path} is empty.")
    if "\0" in sample[0]:
        raise InputError(f"{path} is not UTF-8 text. If it is UTF-16, add --encoding utf-16.")
    layout = _choose_quoting(_find_layout(sample, is_known), sample, is_whole=is_whole)

    def read(positions: Sequence[int]) -> Iterator[Row]:
        with open_text(path, encoding) as file:
            lines = _Lines(file, layout)
            for line, cells, fault in _records(lines, layout):
                if fault is None:
                    yield Row(line, [cells[position] for position in positions])
                    continue
                _refuse_if_cut(path, Row(line, cells, fault), layout, lines)
                yield Row(line, (), fault)

    return TableFile(str(path), tuple(name.strip() for name in layout.header), read)


def _find_layout(sample: list[str], is_known: Callable[[str], bool]) -> _Layout:
    filled = ((number, line) for number, line in enumerate(sample, 1) if line.strip())
    numbers, lines = zip(*islice(filled, HEADER_SEARCH_ROWS), strict=True)
    best, layout = (-1, -1), _Layout(_NO_SEPARATOR, [], 0)
    for separator in _SEPARATORS:
        if separator != "," and not any(separator in line for line in lines):
            continue
        # Line by line, so that a stray quotation mark in a title cannot swallow the header.
        rows = [
            next(csv.reader([line[:10_000].rstrip("\r\n")], delimiter=separator, **_PADDED))
            for line in lines
        ]
        known, names, position = find_header(rows, is_known)
        if (known, names if not known else -position) > best:
            best = (known, names if not known else -position)
            header = next(csv.reader([lines[position]], delimiter=separator, **_PADDED))
            layout = _Layout(
                separator if len(header) > 1 else _NO_SEPARATOR, header, numbers[position]
            )
    return layout


def _choose_quoting(layout: _Layout, sample: list[str], *, is_whole: bool) -> _Layout:
    """The way of quoting under which fewest of the first rows look wrong."""
    faults: list[tuple[int, _Layout]] = []
    for quoting in (_STANDARD, _PADDED, _BACKSLASHED, _UNQUOTED):
        trial, count, wrapped = layout._replace(quoting=quoting), 0, 0
        for _, cells, fault in _records(_Lines(sample, trial), trial):
            if fault == _OPEN_QUOTE:
                # At the end of a sample it is no fault. In a file's last line it is a cut.
                count += is_whole and sample[-1].endswith("\n")
                break
            count += fault is not None
            wrapped += _left_wrapped(cells, quoting)
        if not (count := count + max(wrapped, 0)):
            return trial
        faults.append((count, trial))
    return min(faults, key=lambda counted: counted[0])[1]


def _left_wrapped(cells: Sequence[str], quoting: dict[str, Any]) -> int:
    """Cells that kept the writer's quotes, less those with a quote that no writer leaves bare."""
    if quoting is not _UNQUOTED:
        return any(cell.startswith(' "') and cell.endswith('"') for cell in cells)
    quoted = [cell.strip() for cell in cells if '"' in cell]
    return sum(1 if cell[0] == cell[-1] == '"' else -(cell[0] != '"') for cell in quoted)


class _Lines:
    """The lines under the header, with the means to read a broken record's lines again."""

    def __init__(self, lines: Iterable[str], layout: _Layout) -> None:
        self._lines = islice(lines, layout.skipped, None)
        if layout.quoting is _PADDED:
            self._lines = islice((_without_padding(line) for line in self._lines), None)
        self._again: deque[str] = deque()
        self.record: list[str] = []
        self.last = "\n"

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        self.last = self._again.popleft() if self._again else next(self._lines)
        self.record.append(self.last)
        return self.last

    def give_back_all_but_one(self) -> None:
        self._again.extendleft(reversed(self.record[1:]))
        del self.record[1:]


def _without_padding(line: str) -> str:
    body = line.rstrip("\r\n")
    return body.rstrip(" ") + line[len(body) :]


def _records(lines: _Lines, layout: _Layout) -> Iterator[tuple[int, Sequence[str], str | None]]:
    reader = csv.reader(lines, delimiter=layout.separator, strict=True, **layout.quoting)
    width, line = len(layout.header), layout.skipped + 1
    while width > 1 and not layout.header[width - 1].strip():
        width -= 1  # the header ends in a separator
    while True:
        line += len(lines.record)
        lines.record.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if "end of data" in str(error) or "field limit" in str(error):
                yield line, (), _OPEN_QUOTE
                return
            # One stray quotation mark must not take the sound rows after it along.
            lines.give_back_all_but_one()
            yield line, (), "its quotation marks do not pair up"
            continue
        if not any(map(str.strip, cells)) or cells == layout.header:
            continue
        if len(cells) < width or any(map(str.strip, cells[len(layout.header) :])):
            yield line, cells, f"it has {len(cells)} fields where the header has {width}"
        else:
            yield line, cells + [""] * (len(layout.header) - len(cells)), None


def _refuse_if_cut(path: Path, row: Row, layout: _Layout, lines: _Lines) -> None:
    if sum(map(len, lines.record)) > RECORD_LIMIT:
        raise record_too_long(path)
    is_short = 0 < len(row.cells) < len(layout.header) and not lines.last.endswith(("\n", "\r"))
    if row.fault == _OPEN_QUOTE or is_short:
        raise InputError(
            f"{path} is cut off in the row at line {row.line}: {row.fault}. "
            "Fetch the whole file, or mend or remove that row."
        )
