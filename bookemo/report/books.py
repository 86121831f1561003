"""Every book with its shares, in the report's order: the most reviewed first."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bookemo.discovery.arrays import positions
from bookemo.lake.store import Store
from bookemo.profiles.shares import Floats
from bookemo.tables.catalog import BOOK_PROFILES, BOOK_REACTIONS, BOOKS
from bookemo.tables.reactions import REACTIONS

_NAMING = ("book_id", "title", "authors", "isbn13", "genres")
_PROFILE = ("review_count", "out_of", "mood", "cluster", "mean_stars")
_ESTIMATES = ("reader_count", "share", "share_low", "share_high", "expected_share", "lift")


@dataclass(frozen=True)
class Books:
    rows: pa.Table
    #: A row for each book and a column for each reaction; zeros for a book without votes.
    hits: Floats
    share: Floats
    low: Floats
    high: Floats
    expected: Floats
    lift: Floats

    @property
    def votes(self) -> Floats:
        return np.asarray(self.rows["out_of"].to_numpy(), np.float64)


def read_books(store: Store) -> Books:
    rows = store.read(BOOKS, _NAMING)
    profiles = store.read(BOOK_PROFILES, ["book_id", *_PROFILE])
    profiles = profiles.take(pc.index_in(rows["book_id"], profiles["book_id"]))
    for name in _PROFILE:
        is_count = pa.types.is_integer(profiles[name].type)
        rows = rows.append_column(name, profiles[name].fill_null(0) if is_count else profiles[name])
    rows = rows.sort_by("book_id").sort_by("title").sort_by([("review_count", "descending")])

    reactions = store.read(BOOK_REACTIONS, ["book_id", "reaction", *_ESTIMATES])
    book = positions(reactions["book_id"], rows["book_id"])
    reaction = positions(reactions["reaction"], pa.array(REACTIONS))
    # One row more, at -1, takes the books that have left `books` since they were profiled.
    matrices = np.zeros((len(_ESTIMATES), len(rows) + 1, len(REACTIONS)))
    for matrix, name in zip(matrices, _ESTIMATES, strict=True):
        matrix[book, reaction] = reactions[name].to_numpy()
    return Books(rows, *matrices[:, :-1])
