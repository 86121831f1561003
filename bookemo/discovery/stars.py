"""Which books each reader has, and their stars, from both `reviews` and `ratings`."""

from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bookemo.discovery.arrays import floats, positions
from bookemo.discovery.sparse import SPARSE_COLUMNS, Sparse
from bookemo.discovery.steps import Step, Steps
from bookemo.lake.store import Store
from bookemo.tables.catalog import BOOKS, RATINGS, REVIEWS
from bookemo.tables.columns import TEXT, Column
from bookemo.tables.table import Table

_TABLE = Table(
    "_steps/reader_books",
    "reader",
    (Column("reader_key", TEXT, "The `reader_id`."), *SPARSE_COLUMNS),
)


def _make(store: Store) -> tuple[pa.Table]:
    columns = ["reader_id", "book_id", "stars"]
    book_ids = store.read(BOOKS, ["book_id"])["book_id"]
    reader_ids, books, given = [], [], []
    for rows in chain(store.scan(REVIEWS, columns), store.scan(RATINGS, columns)):
        known = rows.filter(pc.is_valid(rows["reader_id"]))
        reader_ids += known["reader_id"].chunks
        books.append(positions(known["book_id"], book_ids))
        given.append(floats(known["stars"]))
    readers = pc.dictionary_encode(pa.chunked_array(reader_ids, TEXT)).combine_chunks()
    del reader_ids
    keys = readers.indices.to_numpy().astype(np.int64) << 32 | np.concatenate(books)
    stars = np.nan_to_num(np.concatenate(given))[keys >= 0]
    keys = keys[keys >= 0]
    pairs, which = np.unique(keys, return_inverse=True)
    means = np.bincount(which, stars) / np.bincount(which, stars > 0).clip(1)
    shape = len(readers.dictionary), 0
    matrix = Sparse.of_entries(pairs >> 32, pairs & 0xFFFFFFFF, means, shape)
    return (pa.table([readers.dictionary, *matrix.as_columns()], schema=_TABLE.schema),)


STARS_STEP = Step((_TABLE,), (BOOKS, REVIEWS, RATINGS), _make)


def load_stars(steps: Steps, book_count: int) -> Sparse:
    """Readers by books: their mean stars for the book, or 0 if they gave none."""
    (rows,) = steps.load(STARS_STEP, columns=[column.name for column in SPARSE_COLUMNS])
    return Sparse.of_table(rows, book_count)


def load_reader_ids(steps: Steps) -> pa.ChunkedArray:
    return steps.load(STARS_STEP, columns=["reader_key"])[0]["reader_key"]
