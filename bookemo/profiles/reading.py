"""Books' profiles as plain objects: as published, or counted afresh for a selection."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from bookemo.lake.store import Store
from bookemo.profiles.lake_tally import read_tally
from bookemo.profiles.moods import MOOD_REVIEWS
from bookemo.profiles.rows import profile_rows, reaction_rows
from bookemo.profiles.selection import EVERYTHING, Selection
from bookemo.profiles.shares import estimate_shares
from bookemo.profiles.tally import tally_books
from bookemo.profiles.words import WORDS, book_name
from bookemo.tables.catalog import BOOK_PROFILES, BOOK_REACTIONS, BOOKS
from bookemo.tables.table import Table

_COUNTS = ("review_count", "scored_count", "out_of")
_FACTS = ("mood", "cluster", "mean_stars", "mean_sentiment")


@dataclass(frozen=True)
class Reaction:
    """A row of `book_reactions`, with the reaction's friendly words."""

    reaction: str
    words: str
    reader_count: int
    out_of: int
    share: float
    share_low: float
    share_high: float
    expected_share: float
    lift: float


@dataclass(frozen=True)
class Profile:
    book_id: str
    title: str | None
    authors: list[str]
    review_count: int
    scored_count: int
    out_of: int
    mood: str | None
    cluster: str | None
    mean_stars: float | None
    mean_sentiment: float | None
    #: Says so where the reviews are too few.
    note: str | None
    #: All of `REACTIONS`, in order; none without a scored review.
    reactions: list[Reaction]

    @property
    def name(self) -> str:
        return book_name(self.book_id, self.title)


def read_profiles(
    store: Store, book_ids: Sequence[str], selection: Selection = EVERYTHING
) -> list[Profile]:
    """The profiles of a few books, in the order given. A book without reviews has an empty one."""
    ids = pa.array(sorted(set(book_ids)), pa.string())
    if selection == EVERYTHING:
        profiles = _rows_of(store, BOOK_PROFILES, ids, ["book_id", *_COUNTS, *_FACTS])
        reactions = _rows_of(store, BOOK_REACTIONS, ids, BOOK_REACTIONS.schema.names)
    else:
        tally = tally_books(store, ids, selection)
        shares = estimate_shares(tally, read_tally(store))
        profiles = profile_rows(store, tally, shares, is_lake=False).to_pylist()
        reactions = reaction_rows(tally, shares).to_pylist()
    facts: dict[str, dict[str, Any]] = {book_id: {} for book_id in book_ids}
    for row in (*profiles, *_rows_of(store, BOOKS, ids, ["book_id", "title", "authors"])):
        facts[row["book_id"]] |= row
    own: dict[str, list[Reaction]] = {book_id: [] for book_id in book_ids}
    for row in reactions:
        own[row.pop("book_id")].append(Reaction(words=WORDS[row["reaction"]], **row))
    return [_profile(book_id, facts[book_id], own[book_id], selection) for book_id in book_ids]


def _rows_of(store: Store, table: Table, ids: pa.Array, columns: list[str]) -> list[dict[str, Any]]:
    """Reads only the row groups whose range of `book_id` can hold one of the ids."""
    if not store.storage.exists(path := store.path(table)):
        return []
    with store.open_file(path) as file:
        ranges = (
            file.metadata.row_group(at).column(0).statistics for at in range(file.num_row_groups)
        )
        groups = [
            group
            for group, held in enumerate(ranges)
            if held and held.has_min_max and any(held.min <= i <= held.max for i in ids.to_pylist())
        ]
        rows = file.read_row_groups(groups, columns)
    return list(rows.filter(pc.is_in(rows["book_id"], ids)).to_pylist())


def _profile(
    book_id: str, facts: dict[str, Any], reactions: list[Reaction], selection: Selection
) -> Profile:
    counts = {name: facts.get(name, 0) for name in _COUNTS}
    chosen = f" ({selection})" if selection != EVERYTHING else ""
    if not counts["review_count"]:
        note = f"The lake has no reviews of this book{chosen}."
    elif not counts["scored_count"]:
        note = f"None of its reviews{chosen} has scored English text."
    elif counts["out_of"] < MOOD_REVIEWS:
        note = (
            f"Too few reviews to be sure: {counts['out_of']} counted{chosen}, "
            f"and a steady profile takes {MOOD_REVIEWS}."
        )
    else:
        note = None
    known: dict[str, Any] = {name: facts.get(name) for name in _FACTS} | counts
    return Profile(
        book_id=book_id,
        title=facts.get("title"),
        authors=facts.get("authors") or [],
        note=note,
        reactions=reactions,
        **known,
    )
