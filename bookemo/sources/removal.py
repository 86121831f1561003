"""Take rows back out of the raw tables: a mistaken import, or what someone asked to be forgotten.

The derived tables follow from their fingerprints. Each function can be run again after a crash.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from operator import or_
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from bookemo.errors import InputError
from bookemo.lake.store import Shard, Store
from bookemo.lake.writer import reader_key
from bookemo.sources import ids
from bookemo.sources.books import publish_books, with_book_ids
from bookemo.sources.forgotten import Forgotten
from bookemo.sources.shards import write_shard
from bookemo.tables.catalog import (
    AUTHORS,
    BOOK_KEYS,
    MENTION_BOOKS,
    MENTIONS,
    PROFILE_HISTORY,
    QUARANTINE,
    RATINGS,
    REVIEWS,
    RUNS,
    SUPERSEDED,
)
from bookemo.tables.table import Table

#: Sources that only fill in a book which something else brought.
_ENRICHING_SOURCES = ("open_library", "google_books")
_UNDONE_STATE = "undone"


def _among(column: str, values: Sequence[object]) -> pc.Expression:
    return pc.field(column).isin(values) if values else pc.scalar(False)


def _any_among(values: Mapping[str, Sequence[object]]) -> pc.Expression:
    return reduce(or_, map(_among, values, values.values()), pc.scalar(False))


def _delete(store: Store, table: Table, where: pc.Expression, shard: Shard | None = None) -> int:
    rows = store.read_file(table, shard)
    kept = rows.filter(~where)
    if len(kept) < len(rows):
        if table in SUPERSEDED and shard:
            write_shard(store, table, shard, kept)
        else:
            store.write(table, kept, shard)
    return len(rows) - len(kept)


def find_run(store: Store, name: str) -> str:
    """The run with this id or this start of one, or for `last` the latest that landed rows."""
    runs = store.read(RUNS).filter(pc.field("step") == "run").to_pylist()
    landed = _that_landed(store, runs)
    found = landed[-1:] if name == "last" else [r for r in runs if r["run_id"].startswith(name)]
    if len(found) != 1:
        recent = ", ".join(run["run_id"] for run in (found or landed)[-5:]) or "none"
        many = "several runs" if found else "no run"
        raise InputError(f'"{name}" names {many} in this lake. The latest are: {recent}.')
    if name == "last":
        _refuse_repeat(store, runs, landed)
    return str(found[0]["run_id"])


def _that_landed(store: Store, runs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A run that was killed counted nothing, so only its rows show that it landed any."""
    ids = {run["run_id"] for run in runs if run["rows_kept"] or run["rows_rejected"]}
    ids.update(store.read_state(_UNDONE_STATE, []))
    unsure = [r["run_id"] for r in runs if r["status"] != "completed" and r["run_id"] not in ids]
    for table in (MENTIONS, AUTHORS, REVIEWS, RATINGS, QUARANTINE) if unsure else ():
        rows = store.read(table, ["run_id"], _among("run_id", unsure))
        ids.update(pc.unique(rows["run_id"]).to_pylist())
    return [run for run in runs if run["run_id"] in ids]


def _refuse_repeat(store: Store, runs: list[dict[str, Any]], landed: list[dict[str, Any]]) -> None:
    """`last` never moves on to an earlier run, as a slip of the finger would then cost data."""
    undone = store.read_state(_UNDONE_STATE, [])
    undos = [run for run in runs if run["command"] == "undo"]
    # An undo that was cut short has to be run again.
    if landed[-1]["run_id"] not in undone or (undos and undos[-1]["status"] != "completed"):
        return
    advice = "No earlier run is left to take back."
    if standing := [run for run in landed if run["run_id"] not in undone]:
        before = standing[-1]
        advice = (
            f"To take back the {before['command']} before it as well, name it: "
            f"bookemo undo {before['run_id']}"
        )
    raise InputError(f"The last run, {landed[-1]['run_id']}, is already taken back. {advice}")


def undo_run(store: Store, run_id: str) -> Counter[str]:
    """Remove the rows that the run added, and restore those it edited. Counts them by table."""
    of_run = _among("run_id", [run_id])
    counts: Counter[str] = Counter()
    for table in (REVIEWS, RATINGS):
        for shard in store.shards(table):
            counts[table.name] += _undo_in_shard(store, table, shard, run_id)
    _restore_ratings(store)
    for table in (QUARANTINE, AUTHORS):
        counts[table.name] = _delete(store, table, of_run)
    counts["books"] = _undo_mentions(store, run_id)
    publish_books(store)
    return counts


def _undo_in_shard(store: Store, table: Table, shard: Shard, run_id: str) -> int:
    of_run, key = _among("run_id", [run_id]), table.key[0]
    count = len(store.read_file(table, shard, ["run_id"]).filter(of_run))
    if count:
        rows = store.read_file(table, shard)
        earlier = store.read_file(SUPERSEDED[table], shard).filter(~of_run)
        candidates = pa.concat_tables([rows.filter(~of_run), earlier[::-1]])
        at = pc.index_in(rows[key], candidates[key].combine_chunks()).drop_null()
        write_shard(
            store, table, shard, with_book_ids(candidates.take(at), store.read(MENTION_BOOKS))
        )
    _delete(store, SUPERSEDED[table], of_run, shard)
    return count


def _restore_ratings(store: Store) -> None:
    """A bare rating gave way to a review with its id; if the review is gone, it comes back."""
    for shard in store.shards(SUPERSEDED[RATINGS]):
        rows, earlier = (store.read_file(t, shard) for t in (RATINGS, SUPERSEDED[RATINGS]))
        lost = earlier.filter(~pc.field("rating_id").isin(rows["rating_id"].combine_chunks()))
        lost_ids = pc.unique(lost["rating_id"])
        reviewed = store.read(REVIEWS, ["review_id"], pc.field("review_id").isin(lost_ids))
        lost_ids = lost_ids.filter(
            pc.invert(pc.is_in(lost_ids, reviewed["review_id"].combine_chunks()))
        )
        if len(lost_ids):
            latest = lost[::-1].take(
                pc.index_in(lost_ids, lost["rating_id"][::-1].combine_chunks())
            )
            latest = RATINGS.conform(with_book_ids(latest, store.read(MENTION_BOOKS)))
            write_shard(store, RATINGS, shard, pa.concat_tables([rows, latest]))


def _undo_mentions(store: Store, run_id: str) -> int:
    """A mention stays while a row of another run rests on it, and goes with the last such row.

    Returns how many books lost one.
    """
    used: set[str] = set()
    for table in (REVIEWS, RATINGS, *SUPERSEDED.values(), QUARANTINE):
        for rows in store.scan(table, ["mention_id"]):
            used.update(pc.unique(rows["mention_id"]).to_pylist())
    undone = sorted({run_id, *store.read_state(_UNDONE_STATE, [])})
    store.write_state(_UNDONE_STATE, undone)
    mentions = with_book_ids(store.read(MENTIONS), store.read(MENTION_BOOKS))
    is_undone, is_enriching = _among("run_id", undone), _among("source", _ENRICHING_SOURCES)
    sound = set(mentions.filter(~is_undone)["mention_id"].to_pylist())
    kept = mentions.filter(~is_undone | _among("mention_id", sorted(used - sound - {None})))
    kept = kept.filter(
        _among("book_id", pc.unique(kept.filter(~is_enriching)["book_id"]).to_pylist())
    )
    if len(kept) < len(mentions):
        store.write(MENTIONS, kept)
    lost = Counter(mentions["book_id"].to_pylist()) - Counter(kept["book_id"].to_pylist())
    return len(lost)


def note_forgotten(
    store: Store, *, readers: Sequence[str], reviews: Sequence[str], book_ids: Sequence[str]
) -> None:
    """Add them to the list that landings obey. Raises, noting nothing, if one is not known."""
    forgotten = Forgotten.load(store)
    issuers = pc.unique(store.read(MENTIONS, ["source"])["source"]).to_pylist()
    for reader in readers:
        token = ids.reader_token(reader_key(store), reader.strip())
        possible = ids.possible_readers(reader, token, issuers)
        rows = _rows(store, lambda table, among=possible: _among("reader_id", list(among)))
        found = {row["reader_id"] for row in rows} or set(possible) & set(forgotten.reader_ids)
        if not found:
            raise InputError(
                "No reader in the lake has that reader_id, or that id or name at a source."
            )
        if len(found) > 1:
            choices = ids.list_readers(found, possible)
            raise InputError(
                f"Several sources have a reader of that id or name: {choices}. "
                "Give --reader the reader_id in brackets, once for each that you mean."
            )
        forgotten.reader_ids += found
        forgotten.copy_keys += [row["copy_key"] for row in rows if row.get("copy_key")]
    for review in reviews:
        rows = _rows(store, lambda table, name=review: _names_review(table, name))
        found = {row.get("review_id") or row.get("rating_id") for row in rows} - {None}
        if len(found) != 1 and review not in forgotten.review_ids:
            raise InputError(f'{len(found)} reviews have the id "{review}". Give one review_id.')
        forgotten.review_ids += found
        forgotten.copy_keys += [row["copy_key"] for row in rows if row.get("copy_key")]
    keys = store.read(BOOK_KEYS).filter(_among("book_id", book_ids))["key"].to_pylist()
    shared = store.read(BOOK_KEYS).filter(_among("key", keys) & ~_among("book_id", book_ids))
    forgotten.book_keys += [*book_ids, *(set(keys) - set(shared["key"].to_pylist()))]
    forgotten.save(store)


def _names_review(table: Table, name: str) -> pc.Expression:
    names = {"review_id", "rating_id", "source_review_id"} & set(table.schema.names)
    return _any_among({column: [name] for column in names})


def _rows(store: Store, where: Callable[..., pc.Expression]) -> list[dict[str, Any]]:
    wanted = ("review_id", "rating_id", "source_review_id", "reader_id", "copy_key")
    return [
        row
        for table in (REVIEWS, RATINGS, QUARANTINE)
        for row in store.read(
            table, [name for name in wanted if name in table.schema.names], where(table)
        ).to_pylist()
    ]


def erase_forgotten(store: Store) -> int:
    """Remove all that is on the list. Returns how many reviews and ratings went."""
    forgotten = Forgotten.load(store)
    books = _among("book_id", forgotten.book_keys)
    mention_ids = store.read(MENTION_BOOKS).filter(books)["mention_id"].to_pylist()
    by_column = {
        "reader_id": forgotten.reader_ids,
        "review_id": forgotten.review_ids,
        "rating_id": forgotten.review_ids,
        "copy_key": forgotten.copy_keys,
        "mention_id": mention_ids,
    }
    count = 0
    for table in (*SUPERSEDED.values(), QUARANTINE, REVIEWS, RATINGS):
        columns = [name for name in by_column if name in table.schema.names]
        where = _any_among({name: by_column[name] for name in columns})
        for shard in store.shards(table) if table.is_sharded else [None]:
            if len(store.read_file(table, shard, columns).filter(where)):
                count += _delete(store, table, where, shard) * (table in SUPERSEDED)
    _delete(store, PROFILE_HISTORY, books)
    _delete(store, MENTIONS, _among("mention_id", mention_ids))
    publish_books(store)
    return count
