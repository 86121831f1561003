"""The shards of `reviews` and `ratings`. A row stays for ever in the one that it first entered."""

from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from bookemo.lake.store import Shard, Store, fingerprint
from bookemo.tables.catalog import RATINGS, REVIEWS, SUPERSEDED
from bookemo.tables.table import Table

#: Large enough that a task's overhead is small, small enough that a night rewrites little.
SHARD_ROWS = {REVIEWS: 25_000, RATINGS: 250_000}
SHARD_BYTES = 20_000_000


def write_shard(store: Store, table: Table, shard: Shard, rows: pa.Table) -> None:
    """The footer says how full the shard is, and whether the scoring steps have work in it."""
    notes: dict[str, object] = {}
    if table is REVIEWS:
        notes["bytes"] = pc.sum(pc.binary_length(rows["text"])).as_py() or 0
        notes["texts"] = fingerprint(rows["review_id"].to_pylist(), rows["text_hash"].to_pylist())
    store.write(table, rows, shard, notes=notes)


class _Fill(NamedTuple):
    number: int
    rows: int
    size: int


class ShardFiller:
    """Places new rows in their source's newest shard, and opens the next when it is full."""

    def __init__(self, store: Store, table: Table) -> None:
        self._table = table
        self._fills: dict[str, _Fill] = {}
        for source, shard in {shard.source: shard for shard in store.shards(table)}.items():
            footer = store.footer(table, shard)
            rows, size = (footer.rows, footer.notes.get("bytes", 0)) if footer else (0, 0)
            self._fills[source] = _Fill(int(shard.name[1:]), rows, size)

    def place(self, source: str, sizes: list[int]) -> list[tuple[Shard, int]]:
        """The shards that rows of these sizes go to, in order, with how many each takes."""
        number, rows, filled = self._fills.get(source, (0, 0, 0))
        counts: dict[int, int] = {}
        for size in sizes:
            if rows >= SHARD_ROWS[self._table] or filled >= SHARD_BYTES:
                number, rows, filled = number + 1, 0, 0
            counts[number] = counts.get(number, 0) + 1
            rows, filled = rows + 1, filled + size
        self._fills[source] = _Fill(number, rows, filled)
        return [(Shard(source, f"s{number:04}"), count) for number, count in counts.items()]


def upsert(store: Store, table: Table, shard: Shard, rows: pa.Table, dropped: pa.Array) -> None:
    """Replace in place the rows that the shard has, append the others, and remove `dropped`."""
    key, stored = table.key[0], store.read_file(table, shard)
    if not len(stored):
        write_shard(store, table, shard, rows)
        return
    is_dropped = pc.is_in(stored[key], dropped)
    is_old = pc.or_(pc.is_in(stored[key], rows[key].combine_chunks()), is_dropped)
    if pc.any(is_old).as_py():
        history = [store.read_file(SUPERSEDED[table], shard), stored.filter(is_old)]
        store.write(SUPERSEDED[table], pa.concat_tables(history), shard)
        stored = stored.filter(pc.invert(is_dropped))
    earlier = pc.index_in(rows[key], stored[key].combine_chunks())
    first_seen = pc.coalesce(stored["first_seen_at"].take(earlier), rows["first_seen_at"])
    rows = table.conform(
        rows.drop_columns("first_seen_at").append_column("first_seen_at", first_seen)
    )
    order = pa.chunked_array(
        [*stored[key].chunks, *rows[key].filter(earlier.is_null()).chunks], pa.string()
    )
    both = pa.concat_tables([rows, stored])
    write_shard(store, table, shard, both.take(pc.index_in(order, both[key].combine_chunks())))
