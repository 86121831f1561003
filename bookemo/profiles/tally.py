"""Count what each book's reviews say. All sums are whole numbers, so their order cannot matter."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

from bookemo.lake.store import Shard, Store
from bookemo.profiles.selection import EVERYTHING, Selection
from bookemo.profiles.votes import Integers, vote_of
from bookemo.tables.catalog import REVIEW_SCORES, REVIEWS
from bookemo.tables.reactions import EKMAN_COLUMNS, LEXICON_COLUMNS, REACTION_THRESHOLD, REACTIONS

#: The fewest sentences of each length class; each is about 1.6 times the one before.
LENGTHS = (1, 2, 3, 4, 6, 9, 14, 23, 40)
AVERAGED = ("stars", "polarity", "subjectivity", "sentiment", "predicted_stars")
#: Averaged values are summed in billionths.
UNIT = 10**9
SUMS = (
    "review_count", "scored_count", *LEXICON_COLUMNS, *EKMAN_COLUMNS,
    *(f"{name}_{part}" for name in AVERAGED for part in ("sum", "count")),
)  # fmt: skip
#: The columns of `Tally.strata`; from `HITS` on, the votes with each reaction.
SOURCE, LENGTH, VOTES, HITS = range(4)
STRATUM_WIDTH = HITS + len(REACTIONS)

_FLAGS = (*REACTIONS, *EKMAN_COLUMNS)
_SCORES = (*AVERAGED[1:], *LEXICON_COLUMNS, "sentence_count", *_FLAGS)
_SOURCE_BITS = 31


@dataclass(frozen=True)
class Tally:
    #: Sorted.
    book_ids: pa.Array
    #: A row for each book, a column for each of `SUMS`.
    sums: Integers
    #: A row for each book, source and length class that has votes, in the books' order.
    strata: NDArray[np.int32]
    #: How many rows of `strata` each book has.
    sizes: Integers

    def sum(self, name: str) -> Integers:
        return self.sums[:, SUMS.index(name)]

    @cached_property
    def books(self) -> Integers:
        """The position of each stratum's book."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @cached_property
    def votes(self) -> Integers:
        return np.bincount(self.books, self.strata[:, VOTES], len(self.sizes)).astype(np.int64)

    @cached_property
    def hits(self) -> Integers:
        """The votes that express each reaction, by book."""
        hits = np.zeros((len(self.sizes), len(REACTIONS)), np.int64)
        starts = (np.cumsum(self.sizes) - self.sizes)[self.sizes > 0]
        hits[self.sizes > 0] = np.add.reduceat(self.strata[:, HITS:], starts, dtype=np.int32)
        return hits


def tally_books(
    store: Store,
    book_ids: pa.Array,
    selection: Selection = EVERYTHING,
) -> Tally:
    """Tally the books, whose ids are sorted. Memory grows with their reviews, not the lake's."""
    sums = np.zeros((len(book_ids), len(SUMS)), np.int64)
    ballots = []
    for shard in selection.shards(store):
        columns = ("reader_id", "copy_key", "stars")
        if reviews := reviews_of(store, shard, book_ids, columns, selection):
            rows = with_scores(store, shard, reviews, _SCORES)
            _add_sums(sums, rows)
            ballots.append(_ballots(rows.filter(rows[REACTIONS[0]].is_valid()), shard.source))
    if not any(ballots):
        no_strata = np.zeros((0, STRATUM_WIDTH), np.int32)
        return Tally(book_ids, sums, no_strata, np.zeros(len(book_ids), np.int64))
    return _count_votes(book_ids, sums, pa.concat_tables(ballots))


def reviews_of(
    store: Store, shard: Shard, book_ids: pa.Array, columns: Sequence[str], selection: Selection
) -> pa.Table | None:
    """The shard's chosen reviews of the books, if any.

    Besides `columns` they have `review_id`, `book` (a place in `book_ids`) and `row` (in the file).
    """
    wanted = ["review_id", *columns, *selection.columns]
    with store.open_file(store.path(REVIEWS, shard)) as file:
        books = pc.index_in(file.read(["book_id"])["book_id"], book_ids).combine_chunks()
        if books.null_count == len(books):
            return None
        sizes = [file.metadata.row_group(at).num_rows for at in range(file.num_row_groups)]
        groups = np.repeat(np.arange(len(sizes)), sizes)
        needed = np.unique(groups[books.is_valid().to_numpy(zero_copy_only=False)])
        rows = file.read_row_groups(needed.tolist(), list(dict.fromkeys(wanted)))
    places = np.flatnonzero(np.isin(groups, needed))
    books = books.take(places)
    rows = rows.append_column("book", books.cast(pa.int64())).append_column("row", pa.array(places))
    return selection.keeps(rows.filter(books.is_valid())) or None


def with_scores(store: Store, shard: Shard, reviews: pa.Table, columns: Sequence[str]) -> pa.Table:
    """Joined by id, since the scores lag behind their shard after a failure or during a run."""
    scores = store.read_file(REVIEW_SCORES, shard, ["review_id", *columns])
    if not scores["review_id"].equals(reviews["review_id"]):
        scores = scores.take(pc.index_in(reviews["review_id"], scores["review_id"]))
    names = [*reviews.column_names, *columns]
    return pa.table([*reviews.columns, *scores.columns[1:]], names=names)


def length_classes(scores: pa.Table) -> Integers:
    """The place in `LENGTHS` of each review."""
    counts: Integers = scores["sentence_count"].fill_null(1).to_numpy()
    return np.searchsorted(LENGTHS[1:], counts, "right")


def _add_sums(sums: Integers, rows: pa.Table) -> None:
    books = rows["book"].to_numpy()
    values = {name: rows[name].fill_null(0).to_numpy() for name in LEXICON_COLUMNS}
    values["review_count"] = np.ones(len(rows))
    values["scored_count"] = rows[REACTIONS[0]].is_valid().to_numpy()
    for name in AVERAGED:
        values[f"{name}_sum"] = np.rint(rows[name].fill_null(0).to_numpy() * UNIT)
        values[f"{name}_count"] = rows[name].is_valid().to_numpy()
    for name, column in values.items():
        np.add.at(sums[:, SUMS.index(name)], books, column.astype(np.int64))


def _ballots(rows: pa.Table, source: str) -> pa.Table:
    """Scored reviews, cut down to what a vote needs, with a bit for each of `_FLAGS`."""
    flags = np.zeros(len(rows), np.int64)
    for bit, name in enumerate(_FLAGS):
        flags |= (rows[name].to_numpy() >= REACTION_THRESHOLD).astype(np.int64) << bit
    strata = length_classes(rows) << _SOURCE_BITS | xxh32_intdigest(source.encode()) >> 1
    keys = rows.select(["book", "reader_id", "copy_key"])
    return keys.append_column("flags", pa.array(flags)).append_column("stratum", pa.array(strata))


def _count_votes(book_ids: pa.Array, sums: Integers, ballots: pa.Table) -> Tally:
    books, flags, strata = (
        ballots[name].to_numpy().copy() for name in ("book", "flags", "stratum")
    )
    first = vote_of(books, ballots["reader_id"], ballots["copy_key"])
    is_first = first == np.arange(len(first))
    # A vote expresses what any of its reviews does, and has the longest one's length and source.
    np.bitwise_or.at(flags, first[~is_first], flags[~is_first])
    np.maximum.at(strata, first[~is_first], strata[~is_first])
    books, flags, strata = books[is_first], flags[is_first], strata[is_first]

    kinds, kind = np.unique(strata, return_inverse=True)
    groups, group = np.unique(books * len(kinds) + kind, return_inverse=True)
    counts = np.empty((len(groups), STRATUM_WIDTH), np.int32)
    counts[:, LENGTH], counts[:, SOURCE] = np.divmod(kinds[groups % len(kinds)], 2**_SOURCE_BITS)
    counts[:, VOTES] = np.bincount(group)
    for bit, name in enumerate(_FLAGS):
        has_flag = np.flatnonzero(flags & 1 << bit)
        if name in EKMAN_COLUMNS:
            sums[:, SUMS.index(name)] = np.bincount(books[has_flag], minlength=len(sums))
        else:
            counts[:, HITS + bit] = np.bincount(group[has_flag], minlength=len(groups))
    return Tally(book_ids, sums, counts, np.bincount(groups // len(kinds), minlength=len(sums)))
