"""Append the profiles that a run changed to `profile_history`.

What changed is judged against the history itself, so a crash can neither lose nor double a row.
"""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_intdigest

from bookemo.lake.store import Store
from bookemo.profiles.rows import SHARE_DECIMALS
from bookemo.profiles.shares import Shares
from bookemo.profiles.tally import Tally
from bookemo.profiles.words import WORDS
from bookemo.tables.catalog import PROFILE_HISTORY
from bookemo.tables.reactions import REACTIONS

#: How many of the books that moved most are reported.
MOST_MOVED = 10
#: A smaller move would not show in whole percentages.
LEAST_MOVE = 0.01
#: With a book's votes, these sums tell whether its profile changed.
_COMPARED = ("review_count", "stars_sum", "stars_count", "sentiment_sum")


@dataclass(frozen=True)
class Move:
    """The share of a book that changed most since its last row in the history."""

    book_id: str
    title: str | None
    reaction: str
    before: float
    after: float

    @property
    def what(self) -> str:
        return f"{WORDS[self.reaction]}: {self.before:.0%} to {self.after:.0%}"


def append_history(
    store: Store, tally: Tally, shares: Shares, profiles: pa.Table, run: tuple[str, datetime]
) -> tuple[int, list[Move]]:
    """The number of books that this run changed, and those that moved most."""
    run_id, started_at = run
    stored = store.read_file(PROFILE_HISTORY)
    earlier = stored.filter(pc.not_equal(stored["run_id"], run_id))
    latest_first = earlier["book_id"].combine_chunks()[::-1]
    last = earlier.take(pc.subtract(len(earlier) - 1, pc.index_in(tally.book_ids, latest_first)))
    hashes = pa.array(_hashes(tally), pa.int64())
    changed = np.flatnonzero(pc.not_equal(last["tally_hash"], hashes).fill_null(True))

    now, votes = profiles.take(changed), tally.votes[changed]
    columns = {
        **{name: now[name] for name in now.column_names},
        "run_id": pa.repeat(run_id, len(changed)),
        "started_at": pa.repeat(started_at, len(changed)),
        "tally_hash": hashes.take(changed),
        **{
            name: pa.array(values.round(SHARE_DECIMALS), mask=votes == 0)
            for name, values in zip(REACTIONS, shares.share[changed].T, strict=True)
        },
    }
    rows = PROFILE_HISTORY.conform(pa.table(columns))
    if len(rows) or len(earlier) < len(stored):
        store.write(PROFILE_HISTORY, pa.concat_tables([earlier, rows]))
    return len(rows), _moves(last.take(changed), rows, now["title"])


def _hashes(tally: Tally) -> list[int]:
    counts = np.column_stack([*map(tally.sum, _COMPARED), tally.votes, tally.hits])
    return [xxh3_64_intdigest(row.tobytes()) >> 1 for row in counts]


def _moves(last: pa.Table, rows: pa.Table, titles: pa.ChunkedArray) -> list[Move]:
    before, after = (
        np.column_stack([table[name].to_numpy() for name in REACTIONS]) for table in (last, rows)
    )
    moved = np.nan_to_num(np.abs(after - before))
    most, reactions = moved.max(axis=1), moved.argmax(axis=1)
    return [
        Move(
            rows["book_id"][book].as_py(),
            titles[book].as_py(),
            REACTIONS[reactions[book]],
            float(before[book, reactions[book]]),
            float(after[book, reactions[book]]),
        )
        for book in np.argsort(-most, kind="stable")[:MOST_MOVED].tolist()
        if most[book] >= LEAST_MOVE
    ]
