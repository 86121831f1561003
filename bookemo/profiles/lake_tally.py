"""The tally of every book, kept between runs so that a night recounts only what it touched."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bookemo.lake.store import Shard, Store, fingerprint
from bookemo.profiles.selection import EVERYTHING, Selection
from bookemo.profiles.tally import LENGTHS, STRATUM_WIDTH, SUMS, Tally, tally_books
from bookemo.tables.catalog import REVIEW_SCORES, REVIEWS
from bookemo.tables.columns import INTEGER, Column
from bookemo.tables.table import Table

# Packed bytes, because eighty Parquet columns take ten times as long to read and write.
BOOK_TALLIES = Table(
    "_steps/book_tallies",
    "book with reviews",
    (
        "book_id",
        Column("shards_hash", INTEGER, "Changes with any shard that holds a review of the book."),
        Column("sums", pa.large_binary(), "The book's row of `Tally.sums`."),
        Column("strata", pa.large_binary(), "The book's rows of `Tally.strata`."),
    ),
    key=("book_id",),
)
#: Change the number when the counting changes.
TALLY_VERSION = fingerprint(1, SUMS, LENGTHS)
#: Reviews counted at once, which take about 200 MB.
BATCH_REVIEWS = 1_000_000
# Ten hex digits: a sum over every shard still fits 63 bits.
_HASH_DIGITS = 10


def update_tally(store: Store, inputs: str) -> Tally:
    """Recount the books in shards that changed, and store the result."""
    stored = _stored(store)
    books = _books(store, EVERYTHING)
    places = pc.index_in(books["book_id"], stored["book_id"])
    is_same = pc.equal(stored["shards_hash"].take(places), books["shards_hash"]).fill_null(False)
    parts = [
        stored.take(places.filter(is_same)),
        *_count(store, books.filter(pc.invert(is_same)), EVERYTHING),
    ]
    rows = pa.concat_tables(parts).sort_by("book_id")
    store.write(BOOK_TALLIES, rows, inputs=inputs, notes={"version": TALLY_VERSION})
    return _unpack(rows)


def read_tally(store: Store, selection: Selection = EVERYTHING) -> Tally:
    """Every book with chosen reviews: as the last run counted them or, failing that, afresh."""
    if selection == EVERYTHING and (stored := _stored(store)):
        return _unpack(stored)
    parts = _count(store, _books(store, selection), selection)
    return _unpack(pa.concat_tables([BOOK_TALLIES.schema.empty_table(), *parts]))


def _stored(store: Store) -> pa.Table:
    footer = store.footer(BOOK_TALLIES)
    if footer is None or footer.notes.get("version") != TALLY_VERSION:
        return BOOK_TALLIES.schema.empty_table()
    return store.read_file(BOOK_TALLIES)


def _books(store: Store, selection: Selection) -> pa.Table:
    """Each book, in order, with its number of chosen `reviews` and its `shards_hash`."""
    names = ["book_id", "reviews", "shards_hash"]
    parts = [pa.table([[], [], []], pa.schema(zip(names, ("string", "i8", "i8"), strict=True)))]

    def totals() -> pa.Table:
        groups = pa.concat_tables(parts).group_by("book_id", use_threads=False)
        return groups.aggregate([(name, "sum") for name in names[1:]]).rename_columns(names)

    columns = ["book_id", *selection.columns]
    for shard in selection.shards(store):
        counts = selection.keeps(store.read_file(REVIEWS, shard, columns))["book_id"].value_counts()
        hashes = pa.repeat(_shard_hash(store, shard), len(counts))
        parts.append(pa.table([*counts.flatten(), hashes], names=names))
        if sum(map(len, parts[1:])) > BATCH_REVIEWS:
            parts = [totals()]
    return totals().sort_by("book_id")


def _shard_hash(store: Store, shard: Shard) -> int:
    footers = (store.footer(table, shard) for table in (REVIEWS, REVIEW_SCORES))
    contents = [footer and footer.content for footer in footers]
    return int(fingerprint(shard, contents)[:_HASH_DIGITS], 16)


def book_batches(store: Store, selection: Selection) -> Iterator[pa.Array]:
    """The ids of the books with chosen reviews, as many at a time as fit in memory."""
    return (batch["book_id"].chunk(0) for batch in _batches(_books(store, selection)))


def _batches(books: pa.Table) -> Iterator[pa.Table]:
    numbers = np.cumsum(books["reviews"].to_numpy()) // BATCH_REVIEWS
    return (books.filter(numbers == number).combine_chunks() for number in np.unique(numbers))


def _count(store: Store, books: pa.Table, selection: Selection) -> Iterator[pa.Table]:
    for batch in _batches(books):
        tally = tally_books(store, batch["book_id"].chunk(0), selection)
        sums = _pack(tally.sums, np.ones(len(batch), np.int64))
        columns = [tally.book_ids, batch["shards_hash"], sums, _pack(tally.strata, tally.sizes)]
        yield pa.table(columns, schema=BOOK_TALLIES.schema)


def _pack(matrix: np.ndarray, sizes: np.ndarray) -> pa.Array:
    offsets = np.append(0, np.cumsum(sizes)) * matrix.shape[1] * matrix.itemsize
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(matrix.ravel())]
    return pa.Array.from_buffers(pa.large_binary(), len(sizes), buffers)


def _unpack(rows: pa.Table) -> Tally:
    def values(name: str, dtype: type[np.integer], width: int) -> np.ndarray:
        column = rows[name].combine_chunks()
        size = pc.sum(pc.binary_length(column), min_count=0).as_py()
        return np.frombuffer((column.buffers()[2] or b"")[:size], dtype).reshape(-1, width)

    strata = values("strata", np.int32, STRATUM_WIDTH)
    sizes = pc.binary_length(rows["strata"]).to_numpy() // (STRATUM_WIDTH * strata.itemsize)
    book_ids = rows["book_id"].combine_chunks()
    return Tally(book_ids, values("sums", np.int64, len(SUMS)), strata, sizes)
