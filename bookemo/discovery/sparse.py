"""The few sparse products that the commands need, which take less time than importing SciPy."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bookemo.discovery.arrays import Flags, Floats, Integers
from bookemo.tables.columns import Column

#: A row with more than this part of the columns is quicker to multiply densely than pair by pair.
_DENSE_FROM = 1 / 24
#: Cells or pairs held at once.
_CHUNK = 2_000_000

#: A stored matrix. Parquet reads a row of bytes several times faster than a list of numbers.
SPARSE_COLUMNS = (
    Column("columns_key", pa.binary(), "The row's columns, as 32-bit integers."),
    Column("values_key", pa.binary(), "Their values, as 16-bit floats."),
)


@dataclass(frozen=True)
class Sparse:
    """A matrix in compressed rows."""

    starts: Integers
    columns: Integers
    values: Floats
    width: int

    @classmethod
    def of_entries(
        cls, rows: Integers, columns: Integers, values: Floats, shape: tuple[int, int]
    ) -> "Sparse":
        """The entries come in order of row."""
        return cls(_starts(np.bincount(rows, minlength=shape[0])), columns, values, shape[1])

    @classmethod
    def of_table(cls, rows: pa.Table, width: int) -> "Sparse":
        lengths = pc.binary_length(rows["columns_key"]).to_numpy() // 4
        columns, values = (_bytes(rows[column.name]) for column in SPARSE_COLUMNS)
        return cls(
            _starts(lengths),
            np.frombuffer(columns, np.int32),
            np.frombuffer(values, np.float16).astype(np.float32),
            width,
        )

    def as_columns(self) -> list[pa.Array]:
        """As `SPARSE_COLUMNS`. Values keep three digits."""
        return [
            pa.Array.from_buffers(
                pa.binary(),
                len(self),
                [
                    None,
                    pa.py_buffer((self.starts * flat.itemsize).astype(np.int32)),
                    pa.py_buffer(flat),
                ],
            )
            for flat in (self.columns.astype(np.int32), self.values.astype(np.float16))
        ]

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def rows(self) -> Integers:
        """The row of each entry."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.starts))

    def row(self, at: int) -> tuple[Integers, Floats]:
        span = slice(self.starts[at], self.starts[at + 1])
        return self.columns[span], self.values[span]

    def take(self, rows: Integers) -> "Sparse":
        lengths = self.starts[rows + 1] - self.starts[rows]
        starts = _starts(lengths)
        entries = np.repeat(self.starts[rows] - starts[:-1], lengths) + np.arange(starts[-1])
        return Sparse(starts, self.columns[entries], self.values[entries], self.width)

    def where(self, is_kept: Flags) -> "Sparse":
        """With only these entries."""
        at = np.flatnonzero(is_kept)
        starts = np.searchsorted(at, self.starts)
        return Sparse(starts, self.columns[at], self.values[at], self.width)

    def with_values(self, values: Floats) -> "Sparse":
        return Sparse(self.starts, self.columns, values, self.width)

    def times(self, across: Floats) -> Floats:
        products = across.astype(np.float32).take(self.columns)
        products *= self.values
        sums, filled = np.zeros(len(self)), np.flatnonzero(np.diff(self.starts))
        sums[filled] = np.add.reduceat(products, self.starts[filled])
        return sums

    def summed(self, weights: Floats) -> Floats:
        """The weighted sum of the rows."""
        products = self.values * weights[self.rows]
        return np.bincount(self.columns, products, self.width).astype(np.float64)

    def heaviest(self, count: int) -> "Sparse":
        """With the largest entries of each row, which must not be negative."""
        order = np.argsort(self.rows + 1 / (2 + self.values.astype(np.float64)), kind="stable")
        is_kept = np.empty(len(order), bool)
        is_kept[order] = np.arange(len(order)) - self.starts[self.rows] < count
        return self.where(is_kept)

    def by_column(self) -> "Sparse":
        """The transpose, without the rows that would be empty."""
        keys = np.sort(self.columns.astype(np.int64) << 32 | np.arange(len(self.columns)))
        order, firsts = keys & 0xFFFFFFFF, np.flatnonzero(np.diff(keys >> 32, prepend=-1))
        return Sparse(np.append(firsts, len(keys)), self.rows[order], self.values[order], len(self))

    def gram(self) -> Floats:
        """The dense product of the transpose with the matrix."""
        size, lengths = self.width, np.diff(self.starts)
        is_long = lengths > size * _DENSE_FROM
        gram = np.zeros((size, size), np.float32)
        for part in self._chunks(is_long, np.full(len(self), size)):
            dense = np.zeros((len(part), size), np.float32)
            dense[part.rows, part.columns] = part.values
            gram += dense.T @ dense
        for part in self._chunks(~is_long & (lengths > 1), lengths**2):
            mates = part.take(part.rows)
            cells = part.columns[mates.rows] * size + mates.columns
            np.add.at(gram.ravel(), cells, part.values[mates.rows] * mates.values)
        np.fill_diagonal(gram, np.bincount(self.columns, self.values**2, size))
        return gram

    def _chunks(self, is_wanted: Flags, costs: Integers) -> Iterator["Sparse"]:
        rows = np.flatnonzero(is_wanted)
        ends = np.flatnonzero(np.diff(np.cumsum(costs[rows]) // _CHUNK)) + 1
        return (self.take(part) for part in np.split(rows, ends))


def _starts(lengths: Integers) -> Integers:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def _bytes(column: pa.ChunkedArray) -> bytes:
    """The values end to end. The chunks must not be slices."""
    return b"".join(
        chunk.buffers()[2][:size]
        for chunk in column.chunks
        if (size := pc.sum(pc.binary_length(chunk)).as_py())
    )
