"""Move staged rows into the lake: books first, so that no review ever points at a missing one."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from bookemo.lake.store import Shard, Store
from bookemo.lake.writer import reader_key
from bookemo.sources import books
from bookemo.sources.behind import OneBehind
from bookemo.sources.forgotten import Forgotten
from bookemo.sources.plan import Action, plan_landing
from bookemo.sources.quarantine import set_aside
from bookemo.sources.shards import SHARD_BYTES, ShardFiller, upsert
from bookemo.sources.spool import Spool
from bookemo.sources.staging import Staging
from bookemo.tables.catalog import BOOKS, MENTION_BOOKS, MENTIONS, QUARANTINE, RATINGS, REVIEWS
from bookemo.tables.columns import Reason
from bookemo.tables.table import Table

#: Says what is wrong with each bad row, by position; raises if the rows fail as a whole.
Check = Callable[[Table, pa.Table], Mapping[int, str]]

#: Rows wait in memory, up to this size, so that each shard is written once or nearly so.
_PENDING_BYTES = 3 * SHARD_BYTES


@dataclass
class Landed:
    """Every input row is counted once, from `reviews_added` on."""

    rows_in: int = 0
    #: How many of the reviews added or edited have no stars.
    unrated: int = 0
    reviews_added: int = 0
    reviews_edited: int = 0
    ratings: int = 0
    book_rows: int = 0
    duplicates: int = 0
    quarantined: int = 0
    forgotten: int = 0

    @property
    def kept(self) -> int:
        return self.reviews_added + self.reviews_edited + self.ratings + self.book_rows


@contextmanager
def new_staging(store: Store) -> Iterator[Staging]:
    """A staging that starts with the books that were fetched but have not yet landed."""
    with (
        store.storage.scratch() as folder,
        closing(Staging(Path(folder), reader_key(store))) as staging,
    ):
        Spool(store).stage(staging)
        yield staging


def land(store: Store, staging: Staging, run_id: str, check: Check) -> Landed:
    """Safe to repeat after a crash at any point: rows that already landed count as duplicates."""
    forgotten = Forgotten.load(store)
    gone = forgotten.mentions_among(staging.mentions)
    readers = set(forgotten.reader_ids)
    rejects = [
        row
        for row in staging.rejects
        if row.get("reader_id") not in readers and row.get("mention_id") not in gone
    ]
    landed = Landed(
        staging.review_count
        + staging.book_rows.total()
        + len(staging.authors)
        + len(staging.rejects),
        forgotten=len(staging.rejects) - len(rejects),
    )
    _land_books(store, staging, gone, run_id, check, landed)
    if staging.review_count:
        with store.storage.scratch() as scratch:
            plan, shards = plan_landing(store, staging, forgotten, gone, scratch)
        with closing(_ShardWriter(store, shards, run_id, check, landed)) as writer:
            start = 0
            for rows in staging.reviews():
                writer.add(rows, plan.slice(start, len(rows)))
                start += len(rows)
            writer.flush()
        rejects += writer.rejects
    landed.quarantined = len(rejects)
    set_aside(store, rejects, run_id, staging)
    Spool(store).clear()
    return landed


def _land_books(
    store: Store, staging: Staging, gone: set[str], run_id: str, check: Check, landed: Landed
) -> None:
    wanted = (row for mention_id, row in staging.mentions.items() if mention_id not in gone)
    changed = books.changed_mentions(store, wanted, run_id) if staging.mentions else None
    new_ids = set(changed["mention_id"].to_pylist()) if changed else set()
    if changed:
        books.add_mentions(store, changed)
    authors = books.add_authors(store, staging.authors, run_id)
    books.publish_books(store, lambda rows: check(BOOKS, rows))
    dropped = sum(staging.book_rows[mention_id] for mention_id in gone)
    landed.book_rows = len(new_ids & staging.book_rows.keys()) + authors
    landed.duplicates += (
        staging.book_rows.total() + len(staging.authors) - landed.book_rows - dropped
    )
    landed.forgotten += dropped


class _ShardWriter:
    def __init__(
        self, store: Store, shards: list[Shard], run_id: str, check: Check, landed: Landed
    ) -> None:
        self.rejects: list[dict[str, Any]] = []
        self._store, self._shards, self._check, self._landed = store, shards, check, landed
        self._stamps = {"run_id": run_id, "first_seen_at": datetime.now(UTC)}
        self._mention_books = store.read(MENTION_BOOKS)
        self._fillers = {table: ShardFiller(store, table) for table in (REVIEWS, RATINGS)}
        self._pending: dict[tuple[Table, Shard], list[pa.Table]] = defaultdict(list)
        self._outgrown: dict[Shard, list[str]] = defaultdict(list)
        self._behind = OneBehind()

    def close(self) -> None:
        self._behind.close()

    def add(self, rows: pa.Table, plan: pa.Table) -> None:
        rows = self._stamped(rows, plan)
        action = pc.field("action")
        self._landed.duplicates += len(plan.filter(action == int(Action.DUPLICATE)))
        self._landed.forgotten += len(plan.filter(action == int(Action.FORGOTTEN)))
        self._reject(
            rows.filter(action == int(Action.CONFLICT)),
            Reason.ID_CONFLICT,
            lambda _: "another review later in the input has the same id",
        )
        outgrown = rows.select(["review_id", "rating_shard"]).filter(pc.field("rating_shard") >= 0)
        for review_id, number in zip(*outgrown.to_pydict().values(), strict=True):
            self._outgrown[self._shards[number]].append(review_id)

        for table, is_kind in ((REVIEWS, pc.field("size") > 0), (RATINGS, pc.field("size") == 0)):
            edited = rows.filter(is_kind & (action == int(Action.EDIT)))
            for number, part in _grouped(edited, "shard"):
                self._pending[table, self._shards[number]].append(part)
            for source, part in _grouped(
                rows.filter(is_kind & (action == int(Action.ADD))), "source"
            ):
                start = 0
                for shard, count in self._fillers[table].place(source, part["size"].to_pylist()):
                    self._pending[table, shard].append(part.slice(start, count))
                    start += count
        while (
            sum(part.nbytes for parts in self._pending.values() for part in parts) > _PENDING_BYTES
        ):
            self._write(*next(iter(self._pending)))

    def flush(self) -> None:
        for table, shard in list(self._pending):
            self._write(table, shard)
        self._behind.wait()
        for shard, ids in self._outgrown.items():
            upsert(self._store, RATINGS, shard, RATINGS.schema.empty_table(), pa.array(ids))

    def _stamped(self, rows: pa.Table, plan: pa.Table) -> pa.Table:
        numbered = pc.binary_join_element_wise(rows["review_id"], plan["n"].cast(pa.string()), "-")
        ids = pc.if_else(pc.greater(plan["n"], 1), numbered, rows["review_id"])
        columns = {name: rows[name] for name in rows.column_names}
        columns |= {name: plan[name] for name in plan.column_names}
        columns |= {name: pa.repeat(value, len(rows)) for name, value in self._stamps.items()}
        rows = pa.table(columns | {"review_id": ids, "rating_id": ids})
        return books.with_book_ids(rows, self._mention_books)

    def _write(self, table: Table, shard: Shard) -> None:
        rows = pa.concat_tables(self._pending.pop((table, shard)))
        if faults := self._check(table, table.conform(rows)):
            details = list(faults.values())
            self._reject(rows.take(list(faults)), Reason.FAILED_CHECK, details.__getitem__)
            rows = rows.filter([position not in faults for position in range(len(rows))])
        self._behind.run(
            partial(upsert, self._store, table, shard, rows, pa.array([], pa.string()))
        )
        edited = pc.sum(pc.equal(rows["action"], int(Action.EDIT))).as_py() or 0
        if table is REVIEWS:
            self._landed.unrated += rows["stars"].null_count
            self._landed.reviews_edited += edited
            self._landed.reviews_added += len(rows) - edited
        else:
            self._landed.ratings += len(rows)

    def _reject(self, rows: pa.Table, reason: Reason, detail: Callable[[int], str]) -> None:
        if not len(rows):
            return
        mentions = self._store.read(MENTIONS, ["mention_id", "title"])
        titles = dict(zip(*mentions.to_pydict().values(), strict=True))
        names = [name for name in QUARANTINE.schema.names if name in rows.column_names]
        self.rejects += [
            row | {"reason": reason.value, "detail": detail(at), "title": titles[row["mention_id"]]}
            for at, row in enumerate(rows.select(names).to_pylist())
        ]


def _grouped(rows: pa.Table, column: str) -> Iterator[tuple[Any, pa.Table]]:
    values = pc.unique(rows[column]).to_pylist()
    for value in values:
        yield value, rows if len(values) == 1 else rows.filter(pc.equal(rows[column], value))
