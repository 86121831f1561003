"""The rows of `book_profiles` and `book_reactions`, from a tally."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bookemo.lake.store import Store
from bookemo.profiles.clusters import name_clusters
from bookemo.profiles.moods import MOOD_REVIEWS, choose_moods
from bookemo.profiles.shares import Shares
from bookemo.profiles.tally import AVERAGED, UNIT, Tally
from bookemo.tables.catalog import BOOK_PROFILES, BOOK_REACTIONS, BOOKS
from bookemo.tables.reactions import EKMAN_COLUMNS, LEXICON_COLUMNS, REACTIONS

#: Finer than any lake can measure a share, and coarse enough to compress well.
SHARE_DECIMALS, LIFT_DECIMALS = 4, 3


def profile_rows(store: Store, tally: Tally, shares: Shares, *, is_lake: bool = True) -> pa.Table:
    """A row for each book of the tally, in its order. Only a whole lake has clusters."""
    books = store.read_file(BOOKS, columns=["book_id", "title"])
    judged = np.flatnonzero(tally.sum("scored_count") >= MOOD_REVIEWS)

    def of_judged(values: Sequence[str | None]) -> pa.Array:
        column = np.full(len(tally.book_ids), None)
        column[judged] = values
        return pa.array(column, pa.string())

    columns = {
        "book_id": tally.book_ids,
        "title": books["title"].take(pc.index_in(tally.book_ids, books["book_id"])),
        "out_of": tally.votes,
        "mood": of_judged(choose_moods(shares, judged, is_lake=is_lake)),
        "cluster": of_judged(name_clusters(shares, judged) if is_lake else [None] * len(judged)),
        **{name: tally.sum(name) for name in ("review_count", "scored_count", *LEXICON_COLUMNS)},
        **{name: _ratio(tally.sum(name), tally.votes) for name in EKMAN_COLUMNS},
        **{
            f"mean_{name}": _ratio(tally.sum(f"{name}_sum"), tally.sum(f"{name}_count") * UNIT)
            for name in AVERAGED
        },
    }
    return BOOK_PROFILES.conform(pa.table(columns))


def reaction_rows(tally: Tally, shares: Shares) -> pa.Table:
    """Rows for each book that has votes, by book and then in the order of `REACTIONS`."""
    books = np.flatnonzero(tally.votes)
    low, high = shares.interval()
    reals = {
        "share": shares.share,
        "share_low": low,
        "share_high": high,
        "expected_share": shares.expected,
    }
    columns = {
        "book_id": tally.book_ids.take(np.repeat(books, len(REACTIONS))),
        "reaction": pa.array(REACTIONS).take(np.tile(np.arange(len(REACTIONS)), len(books))),
        "reader_count": tally.hits[books].ravel(),
        "out_of": np.repeat(tally.votes[books], len(REACTIONS)),
        **{name: values[books].round(SHARE_DECIMALS).ravel() for name, values in reals.items()},
        "lift": (shares.share / shares.expected)[books].round(LIFT_DECIMALS).ravel(),
    }
    return BOOK_REACTIONS.conform(pa.table(columns))


def _ratio(totals: np.ndarray, counts: np.ndarray) -> pa.Array:
    return pa.array(totals / np.maximum(counts, 1), mask=counts == 0)
