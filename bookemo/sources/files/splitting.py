"""Split lines into records, so that a broken one costs no other and two never become one."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from bookemo.errors import InputError
from bookemo.limits import RECORD_LIMIT, TEXT_LIMIT
from bookemo.sources.files.streams import record_too_long
from bookemo.sources.files.table_file import check_width

csv.field_size_limit(2 * RECORD_LIMIT)  # so that bookemo's own limit speaks first

STANDARD: dict[str, Any] = {}
PADDED: dict[str, Any] = {"skipinitialspace": True}
BACKSLASHED: dict[str, Any] = {"escapechar": "\\"}
UNQUOTED: dict[str, Any] = {"quoting": csv.QUOTE_NONE}

NO_SEPARATOR = "\x1f"  # in a file of one column, a comma is part of the text
OPEN_QUOTE = "a quotation mark is never closed"
_UNPAIRED = "its quotation marks do not pair up"
#: A broken record's lines are read again. Past this many readings of each line, on average, the
#: time would grow with the square of the file.
_READINGS_OF_A_LINE, _SPARE_READINGS = 10, 100_000
#: What holding one more line of a record costs, however short the line.
_LINE_BYTES = 64
_FIGURE = re.compile(r"\d[\d.:/ -]{0,30}|null")

#: The first line's number, the cells, and what is wrong with them.
Record = tuple[int, Sequence[str], str | None]


class Dialect(NamedTuple):
    separator: str
    header: list[str]
    #: The lines up to the end of the header.
    skipped: int
    #: Lines end in "\r\r\n", as scripts on Windows write them, which reads as two.
    is_spaced: bool
    quoting: dict[str, Any] = STANDARD


class Splitter:
    """Sound records have at least the header's number of cells."""

    def __init__(
        self, path: Path, lines: Iterable[str], dialect: Dialect, *, keep_blank: bool = False
    ) -> None:
        self._path, self._dialect, self._keep_blank = path, dialect, keep_blank
        self._lines: Iterator[str] = islice(lines, dialect.skipped, None)
        if dialect.quoting is PADDED:
            self._lines = map(_without_padding, self._lines)
        self._record: list[str] = []
        #: Lines to read again, the next one last.
        self._again: list[str] = []
        self._reread = 0
        self._is_too_long = False
        #: A sound text of several lines has been read, so the file's writer knows how to quote.
        self._is_trusted = False

    @property
    def ends_in_newline(self) -> bool:
        """Of the record that was given last."""
        return self._record[-1].endswith(("\n", "\r"))

    def __iter__(self) -> Iterator[Record]:
        header, record = self._dialect.header, self._record
        width, line, blanks = len(header), self._dialect.skipped + 1, 0
        reader = self._reader()
        while True:
            line += len(record)
            record.clear()
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                is_open = "end of data" in str(error)
                if is_open and not self._swallowed_rows(is_closed=False):
                    if self._is_too_long:
                        raise record_too_long(self._path) from None
                    yield line, (), OPEN_QUOTE
                    return
                reader = self._read_again(line)
                yield line, (), _UNPAIRED
                continue
            if not (cells and cells[0].strip()) and not any(map(str.strip, cells)):
                # An empty line is a row only in a lone column, and once something follows it.
                is_empty = not cells or (width > 1 and len(cells) == 1)
                if is_empty or not self._keep_blank:
                    blanks += self._keep_blank and width == 1 and not self._dialect.is_spaced
                    continue
                cells = [""] * width
            while blanks:
                yield line - blanks, [""] * width, None
                blanks -= 1
            if len(record) > 1 and self._swallowed_rows(is_closed=True):
                reader = self._read_again(line)
                yield line, (), _UNPAIRED
                continue
            self._is_trusted |= len(record) > 1
            if len(cells) != width:
                yield line, *self._fitted(cells)
            elif width == 1 or cells != header:  # joined files repeat it
                yield line, cells, None

    def _reader(self) -> Iterator[list[str]]:
        dialect = self._dialect
        return csv.reader(self._feed(), delimiter=dialect.separator, strict=True, **dialect.quoting)

    def _feed(self) -> Iterator[str]:
        record, again, size = self._record, self._again, 0
        self._is_too_long = False
        while line := again.pop() if again else next(self._lines, ""):
            size = size + len(line) + _LINE_BYTES if record else len(line)
            record.append(line)
            if size > TEXT_LIMIT:
                if size > RECORD_LIMIT:
                    self._is_too_long = True
                    return
                if (separators := line.count(self._dialect.separator)) > TEXT_LIMIT:
                    check_width(self._path, separators)  # before they fill the memory as cells
            yield line
        self._is_too_long = False

    def _read_again(self, line: int) -> Iterator[list[str]]:
        """Give back all but the record's first line."""
        self._reread += len(self._record) - 1
        if self._reread > _READINGS_OF_A_LINE * (line + len(self._record)) + _SPARE_READINGS:
            raise InputError(
                f"{self._path} has too many quotation marks that do not pair up, as in line "
                f"{line}. Save it as CSV from a spreadsheet."
            )
        self._again.extend(reversed(self._record[1:]))
        del self._record[1:]
        return self._reader()

    def _swallowed_rows(self, *, is_closed: bool) -> bool:
        """Whether the record's later lines are rows of their own rather than lines of one text."""
        separator, width = self._dialect.separator, len(self._dialect.header)
        lines = [line for line in self._record if line.strip()]
        if width == 1:
            # Any line could be a row here, but a text that was cut off seldom ends its line.
            return not is_closed and len(lines) > 1 and self.ends_in_newline
        if len(lines) < 2 or any(line.count(separator) < width - 1 for line in lines):
            return False
        if self._dialect.quoting is PADDED:
            lines = [line.replace(f"{separator} ", separator) for line in lines]
        rows = [line.rstrip("\r\n").split(separator) for line in lines]
        opened = next((at for at, cell in enumerate(rows[0][:width]) if cell[:1] == '"'), None)
        if opened is None:
            return False
        starts = [row[opened][:1] for row in rows[1:]]
        if is_closed and any(start == " " or start.isdigit() for start in starts):
            return False  # "1, the plot" and "1,000 pages" are prose
        # Cells before the text count from the left, and those after it from the right.
        columns = [
            [row[at] for row in rows] for at in (*range(opened), *range(opened + 1 - width, 0))
        ]
        if any(_FIGURE.fullmatch(column[at]) for column in columns for at in (0, -1)):
            return any(
                any(column) and all(map(_FIGURE.fullmatch, filter(None, column)))
                for column in columns
            )
        # In prose, a space follows a comma; between cells, none does.
        firsts = "".join(cell[:1] for column in columns for cell in column)
        is_marked = separator != "," or firsts.isupper() or "".join(starts).isupper()
        return firsts.isalnum() and (not is_closed or (is_marked and not self._is_trusted))

    def _fitted(self, cells: list[str]) -> tuple[Sequence[str], str | None]:
        separator, width = self._dialect.separator, len(self._dialect.header)
        kept, surplus = cells[:width], cells[width:]
        if surplus and not any(map(str.strip, surplus)):
            return kept, None
        if separator == "`":  # also typed for an apostrophe
            is_prose = all(map(_FIGURE.fullmatch, kept[:-1]))
        else:
            is_prose = all(cell[:1] == " " for cell in surplus) and not any(
                cell[:1] == " " or '"' in cell for cell in kept
            )
        if surplus and is_prose:  # only the last cell can have held the separator
            return [*kept[:-1], separator.join(cells[width - 1 :])], None
        return cells, f"it has {len(cells)} fields where the header has {width}"


def _without_padding(line: str) -> str:
    body = line.rstrip("\r\n")
    return body.rstrip(" ") + line[len(body) :] or " "
