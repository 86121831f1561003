"""Which books each reader has, and their stars, from both `reviews` and `ratings`."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bookemo.discovery.arrays import floats, positions, vector
from bookemo.discovery.sparse import Sparse
from bookemo.discovery.steps import Step, Steps
from bookemo.lake.store import Store
from bookemo.tables.catalog import BOOKS, RATINGS, REVIEWS
from bookemo.tables.columns import TEXT, Column
from bookemo.tables.table import Table

_TABLE = Table(
    "_steps/reader_books",
    "reader",
    (
        Column("reader_key", TEXT, "The `reader_id`."),
        Column("books", pa.list_(pa.int32()), "Rows of `books`."),
        Column("stars", pa.list_(pa.float32()), "The mean for each book; 0 if unrated."),
    ),
)


def _make(store: Store) -> tuple[pa.Table]:
    columns = ["reader_id", "book_id", "stars"]
    rows = pa.concat_tables(store.read(table, columns) for table in (REVIEWS, RATINGS))
    rows = rows.filter(pc.is_valid(rows["reader_id"]))
    books = positions(rows["book_id"], store.read(BOOKS, ["book_id"])["book_id"])
    readers = pc.dictionary_encode(rows["reader_id"].combine_chunks())
    known = books >= 0
    keys = vector(readers.indices).astype(np.int64)[known] << 32 | books[known]
    stars = np.nan_to_num(floats(rows["stars"])[known])
    pairs, which = np.unique(keys, return_inverse=True)
    means = np.bincount(which, stars) / np.bincount(which, stars > 0).clip(1)
    shape = len(readers.dictionary), 0
    matrix = Sparse.of_entries(pairs >> 32, pairs & 0xFFFFFFFF, means, shape)
    return (pa.table([readers.dictionary, *matrix.as_lists()], schema=_TABLE.schema),)


STARS_STEP = Step((_TABLE,), (BOOKS, REVIEWS, RATINGS), _make)


def load_stars(steps: Steps, book_count: int) -> Sparse:
    """Readers by books."""
    (rows,) = steps.load(STARS_STEP, columns=["books", "stars"])
    return Sparse.of_lists(rows["books"], rows["stars"], book_count)


def load_reader_ids(steps: Steps) -> pa.ChunkedArray:
    return steps.load(STARS_STEP, columns=["reader_key"])[0]["reader_key"]
