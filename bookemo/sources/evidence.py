"""What a table's first rows say about columns whose names could mean two things."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from bookemo.sources.files import TableFile
from bookemo.sources.values import trim

_SAMPLE_ROWS = 200
#: In a shuffled file, it takes more rows to meet a book twice.
_PAIRING_ROWS = 5_000


class Pairing(NamedTuple):
    """Of the rows that repeat a key, how many repeat its value too, and how many bring another."""

    same: int
    other: int


class Evidence:
    def __init__(self, table: TableFile) -> None:
        self.table = table

    @cached_property
    def _sample(self) -> dict[str, list[str]]:
        columns = self.table.columns
        rows = islice(self.table.read(range(len(columns))), _SAMPLE_ROWS)
        cells = [row.cells for row in rows if row.fault is None]
        return {column: [row[at] or "" for row in cells] for at, column in enumerate(columns)}

    def values(self, column: str) -> list[str]:
        return [value for cell in self._sample[column] if (value := trim(cell))]

    def share(self, column: str, pattern: str) -> float:
        """Of the column's values, those in whose start the pattern is found."""
        values = self.values(column)
        return sum(bool(re.search(pattern, value[:1000])) for value in values) / (len(values) or 1)

    def pairing(
        self, key: str | None, column: str, normalise: Callable[[str], str] = str.casefold
    ) -> Pairing:
        """With no `key`, all rows share one."""
        rows = islice(self.table.rows([key or column, column]), _PAIRING_ROWS)
        cells: Iterable[list[str | None]] = (
            list(map(trim, row.cells)) for row in rows if row.cells
        )
        pairs = [
            (hash(key and name.casefold()), hash(normalise(value)))
            for name, value in cells
            if name and value
        ]
        distinct = set(pairs)
        return Pairing(len(pairs) - len(distinct), len(distinct) - len(dict(distinct)))
