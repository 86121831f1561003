"""Publish `readers`, `book_profiles` and `book_reactions`, and add to `profile_history`."""

from dataclasses import dataclass, field
from datetime import datetime

import pyarrow as pa

from bookemo.lake.store import PLACEHOLDER, Store, fingerprint
from bookemo.profiles.history import Move, append_history
from bookemo.profiles.lake_tally import BOOK_TALLIES, TALLY_VERSION, update_tally
from bookemo.profiles.rows import profile_rows, reaction_rows
from bookemo.profiles.selection import EVERYTHING, Selection
from bookemo.profiles.shares import estimate_shares, reference_shares
from bookemo.profiles.words import MOODS
from bookemo.tables.catalog import (
    BOOK_PROFILES,
    BOOK_REACTIONS,
    BOOKS,
    READERS,
    REVIEW_SCORES,
    REVIEWS,
)
from bookemo.tables.table import Table

#: Change it when shares, moods or clusters are worked out differently.
PROFILE_VERSION = 1


@dataclass(frozen=True)
class Aggregated:
    #: Books with a profile, and those of them that this run added or changed.
    books: int
    changed: int = 0
    #: The few that moved most, the largest move first.
    moved: list[Move] = field(default_factory=list)


def profiles_are_current(store: Store) -> bool:
    """Reads footers only."""
    return all(store.is_current(table, inputs) for table, inputs in _inputs(store).items())


def publish_profiles(store: Store, run_id: str, started_at: datetime) -> Aggregated:
    """Bring the books' tables up to date with the scores. The caller holds the writer's lock."""
    inputs = _inputs(store)
    stale = {table for table in inputs if not store.is_current(table, inputs[table])}
    if READERS in stale:
        with store.storage.scratch() as scratch:
            store.write(READERS, count_readers(store, scratch=scratch), inputs=inputs[READERS])
    if not stale - {READERS}:
        footer = store.footer(BOOK_PROFILES)
        return Aggregated(footer.rows if footer else 0)
    tally = update_tally(store, inputs[BOOK_TALLIES])
    shares = estimate_shares(tally, tally)
    profiles = profile_rows(store, tally, shares)
    # The history comes first: once the other tables are current, no run gets this far.
    changed, moved = append_history(store, tally, shares, profiles, (run_id, started_at))
    if BOOK_REACTIONS in stale:
        store.write(BOOK_REACTIONS, reaction_rows(tally, shares), inputs=inputs[BOOK_REACTIONS])
    store.write(BOOK_PROFILES, profiles, inputs=inputs[BOOK_PROFILES])
    return Aggregated(len(profiles), changed, moved)


def _inputs(store: Store) -> dict[Table, str]:
    reviews = store.contents(REVIEWS)
    tallies = fingerprint(TALLY_VERSION, reviews, store.contents(REVIEW_SCORES))
    reactions = fingerprint(PROFILE_VERSION, tallies, reference_shares().tolist())
    return {
        READERS: reviews,
        BOOK_TALLIES: tallies,
        BOOK_REACTIONS: reactions,
        BOOK_PROFILES: fingerprint(reactions, MOODS, store.contents(BOOKS)),
    }


def count_readers(store: Store, selection: Selection = EVERYTHING, scratch: str = "") -> pa.Table:
    """The rows of `readers`. With a `scratch` folder, memory stays flat."""
    from bookemo.lake.sql import query

    columns = ["reader_id", *selection.columns]
    shards = selection.shards(store) or [PLACEHOLDER]
    return query(
        """SELECT reader_id, count(*) AS review_count FROM reviews
           WHERE reader_id IS NOT NULL GROUP BY reader_id ORDER BY reader_id""",
        scratch,
        reviews=(selection.keeps(store.read_file(REVIEWS, shard, columns)) for shard in shards),
    )
