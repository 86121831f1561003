"""What every format's reader gives: named columns, and rows of text."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from bookemo.errors import InputError
from bookemo.limits import COLUMN_LIMIT

#: How many rows of titles and notes may stand above the header.
HEADER_SEARCH_ROWS = 30


class Row(NamedTuple):
    line: int
    cells: Sequence[str | None]
    #: Why the row could not be split into cells, of which it then has none.
    fault: str | None = None


@dataclass(frozen=True)
class TableFile:
    name: str
    columns: tuple[str, ...]
    #: Streams the columns at these positions. It can be called more than once.
    read: Callable[[Sequence[int]], Iterator[Row]]
    #: Known names that reading met only after `columns` was settled, as it can in JSON.
    late_columns: set[str] = field(default_factory=set)

    @property
    def is_void(self) -> bool:
        """Whether it has neither columns nor rows, as an empty JSON array."""
        return not self.columns and next(self.read([]), None) is None

    def rows(self, columns: Sequence[str]) -> Iterator[Row]:
        for column in columns:
            if self.columns.count(column) > 1:
                raise InputError(f'{self.name} has two columns named "{column}". Rename one.')
        return self.read([self.columns.index(column) for column in columns])


def check_width(path: Path, columns: int) -> None:
    if columns > COLUMN_LIMIT:
        raise InputError(
            f"{path} has over {COLUMN_LIMIT:,} columns, which is the limit. Keep those you need."
        )


def picker(positions: Sequence[int]) -> Callable[[Sequence[str]], Sequence[str]]:
    if len(positions) > 1:
        return itemgetter(*positions)
    return lambda cells: [cells[position] for position in positions]


def column_key(name: str) -> str:
    """The same for "Review Text", "review_text" and "reviewText"."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).lower())


def find_header(
    rows: Sequence[Sequence[str]], is_known: Callable[[str], bool]
) -> tuple[int, int, int]:
    """The header's number of known names, its number of names, and its position in `rows`."""
    scores = [
        (
            sum(is_known(column_key(cell)) for cell in set(row[:COLUMN_LIMIT]) if len(cell) < 100),
            sum(bool(cell.strip()) for cell in row),
            position,
        )
        for position, row in enumerate(rows)
    ]
    named = [score for score in scores if score[0]]
    if not named:
        return max(scores, key=lambda score: (min(score[1], 2), -score[2]), default=(0, 0, 0))
    # A title such as "Reviews" is a known name too, but the header under it has more cells.
    # A review that ends in "plot, characters, content" has them as well, but few known ones.
    likely = [named[0], *(score for score in named if score[0] >= min(3, score[1] / 2))]
    return max(likely, key=lambda score: (score[0], min(score[1], 2), -score[2]))


def as_text(value: object) -> str | None:
    """A typed cell as a CSV would hold it, so that all formats share their parsers."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float):
        return None if value != value else str(int(value) if value.is_integer() else value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, list | dict):
        return json.dumps(value, default=str, ensure_ascii=False) if value else None
    return str(value)
