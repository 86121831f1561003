"""`book_reactions` with a row for each book, which is far quicker to read than 35."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from bookemo.discovery.arrays import Floats, floats, packed, positions, unpacked
from bookemo.discovery.steps import Step, Steps, batches
from bookemo.lake.store import Store
from bookemo.profiles.shares import effect
from bookemo.tables.catalog import BOOK_REACTIONS, BOOKS
from bookemo.tables.columns import Column
from bookemo.tables.reactions import ABSORPTION_PRESENT, FEELINGS, REACTIONS
from bookemo.tables.table import Table

#: Verdicts on a book's parts say less of what it is like to read than feelings and absorption do.
EMPHASIS = np.array(
    [1 if name in FEELINGS + ABSORPTION_PRESENT else 0.5 for name in REACTIONS], np.float32
)
#: A profile of this many votes counts half: with fewer, its direction is mostly chance.
_HALF_SURE_VOTES = 5
# A share in two bytes is exact to 0.002%.
_WHOLE = 2**16 - 1
_BATCH_ROWS = 100_000
_PACKED = pa.binary(2 * len(REACTIONS))

_TABLE = Table(
    "_steps/book_feelings",
    "row of `books`",
    (
        "out_of",
        Column("shares_key", _PACKED, "Each reaction's `share`."),
        Column("expected_key", _PACKED, "Each reaction's `expected_share`."),
    ),
)


@dataclass(frozen=True)
class Feelings:
    """A row for each book, a column for each reaction; zeros for a book with no scored review."""

    votes: Floats
    share: Floats
    expected: Floats

    @cached_property
    def marks(self) -> Floats:
        """How far each share stands from the usual. Raw shares make all books look alike."""
        return effect(self.share, self.expected)  # type: ignore[arg-type]

    def directions(self, without: tuple[int, ...] = ()) -> Floats:
        """Vectors whose products are cosines, shrunk where the votes are few."""
        marks = self.marks * EMPHASIS
        marks[:, list(without)] = 0
        lengths = np.sqrt(np.einsum("ij,ij->i", marks, marks)).clip(1e-6)
        marks *= (np.sqrt(self.votes / (self.votes + _HALF_SURE_VOTES)) / lengths)[:, None]
        return marks


def _make(store: Store) -> tuple[pa.Table]:
    book_ids = store.read(BOOKS, ["book_id"])["book_id"].combine_chunks()
    votes = np.zeros(len(book_ids))
    shares = np.zeros((2, len(book_ids), len(REACTIONS)), np.uint16)
    columns = ["book_id", "reaction", "out_of", "share", "expected_share"]
    for rows in batches(store, BOOK_REACTIONS, columns, _BATCH_ROWS):
        books = positions(rows["book_id"], book_ids)
        reactions = positions(rows["reaction"], pa.array(REACTIONS))
        known = books >= 0
        votes[books[known]] = floats(rows["out_of"])[known]
        for matrix, name in zip(shares, ("share", "expected_share"), strict=True):
            matrix[books[known], reactions[known]] = np.rint(floats(rows[name])[known] * _WHOLE)
    return (pa.table([votes.astype(np.int64), *map(packed, shares)], schema=_TABLE.schema),)


FEELINGS_STEP = Step((_TABLE,), (BOOKS, BOOK_REACTIONS), _make)


def load_feelings(steps: Steps) -> Feelings:
    (rows,) = steps.load(FEELINGS_STEP)
    shares = (unpacked(column, np.uint16) / np.float32(_WHOLE) for column in rows.columns[1:])
    return Feelings(floats(rows["out_of"]), *shares)
