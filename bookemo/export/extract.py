"""The rows of an export: the chosen reviews and what follows from them, less what is withheld."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bookemo.lake.store import PLACEHOLDER, Shard, Store
from bookemo.profiles.aggregate import count_readers
from bookemo.profiles.lake_tally import book_batches, read_tally
from bookemo.profiles.rows import profile_rows, reaction_rows
from bookemo.profiles.selection import EVERYTHING, Selection
from bookemo.profiles.shares import estimate_shares
from bookemo.profiles.tally import reviews_of
from bookemo.profiles.votes import Integers, vote_of
from bookemo.tables import catalog
from bookemo.tables.table import Table

#: A hash of a text confirms a guess at it, and a source's id leads to the review and its writer.
_TRACES = ("source_review_id", "text_hash", "row_hash", "detail")
_TEXT = ("text", "spoiler_spans", "quote_spans")
#: With its book, a review's likes or its exact time would find it on the site.
_READERS = ("reader_id", "revised_at", "like_count")


@dataclass(frozen=True)
class Extract:
    store: Store
    selection: Selection = EVERYTHING
    has_text: bool = True
    has_readers: bool = True

    @property
    def is_stripped(self) -> bool:
        return not (self.has_text and self.has_readers)

    def files(self, table: Table) -> Iterator[tuple[Shard | None, pa.Table]]:
        """The table's files, one at a time; always at least one, though it may have no rows."""
        if not table.is_sharded:
            yield None, self._withhold(self._whole(table))
            return
        is_empty = True
        for shard in self.selection.shards(self.store, table):
            if rows := self._shard(table, shard):
                is_empty = False
                yield shard, self._withhold(rows)
        if is_empty:
            yield PLACEHOLDER, table.schema.empty_table()

    def _whole(self, table: Table) -> pa.Table:
        is_partial = self.selection != EVERYTHING
        if (
            (table is catalog.READERS and not self.has_readers)
            or (table is catalog.QUARANTINE and (is_partial or self.is_stripped))
            or (table is catalog.PROFILE_HISTORY and is_partial)
        ):
            return table.schema.empty_table()
        if is_partial and table is catalog.READERS:
            return count_readers(self.store, self.selection)
        if is_partial and table in (catalog.BOOK_PROFILES, catalog.BOOK_REACTIONS):
            return self._recounted[table]
        return self.store.read_file(table)

    @cached_property
    def _recounted(self) -> dict[Table, pa.Table]:
        tally = read_tally(self.store, self.selection)
        shares = estimate_shares(tally, read_tally(self.store))
        return {
            catalog.BOOK_PROFILES: profile_rows(self.store, tally, shares),
            catalog.BOOK_REACTIONS: reaction_rows(tally, shares),
        }

    def _shard(self, table: Table, shard: Shard) -> pa.Table:
        rows, key = self.store.read_file(table, shard), table.key[0]
        if table is catalog.REVIEWS and self.is_stripped:
            rows = _replace(rows, "copy_key", pa.array(self._votes[shard]))
        if table.is_raw:
            rows = owners = self.selection.keeps(rows)
        else:
            columns = [key, *self.selection.columns]
            owners = self.selection.keeps(self.store.read_file(catalog.REVIEWS, shard, columns))
            rows = rows.filter(pc.is_in(rows[key], owners[key]))
        if not self.is_stripped:
            return rows
        # An id is a hash of the source's own, or of the text, so anyone could look it up.
        prefix = f"{key.removesuffix('_id')}-{shard.source}-{shard.name}"
        places = pc.index_in(rows[key], owners[key]).cast(pa.string())
        return _replace(rows, key, pc.binary_join_element_wise(prefix, places, "-"))

    @cached_property
    def _votes(self) -> dict[Shard, Integers]:
        """A number for each review's vote: as `copy_key`, it keeps one reader to one vote."""
        shards = self.selection.shards(self.store)
        sizes = [len(self.store.read_file(catalog.REVIEWS, s, ["stars"])) for s in shards]
        starts = np.cumsum([0, *sizes])
        numbers = np.arange(1, starts[-1] + 1)
        for book_ids in book_batches(self.store, self.selection):
            keys, parts, places = ("reader_id", "copy_key"), [], []
            for shard, start in zip(shards, starts, strict=False):
                if rows := reviews_of(self.store, shard, book_ids, keys, self.selection):
                    parts.append(rows.select(["book", *keys]))
                    places.append(start + rows["row"].to_numpy())
            reviews, place = pa.concat_tables(parts), np.concatenate(places)
            numbers[place] = numbers[place[vote_of(reviews[0].to_numpy(), *reviews.columns[1:])]]
        return dict(zip(shards, np.split(numbers, starts[1:]), strict=False))

    def _withhold(self, rows: pa.Table) -> pa.Table:
        withheld = {
            *(_TRACES if self.is_stripped else ()),
            *(() if self.has_text else _TEXT),
            *(() if self.has_readers else _READERS),
        }
        for name in withheld.intersection(rows.column_names):
            rows = _replace(rows, name, pa.nulls(len(rows), rows[name].type))
        if not self.has_readers and "written_at" in rows.column_names:
            moments = rows["written_at"].cast(pa.timestamp("us"))
            months = pc.floor_temporal(moments, unit="month").cast(rows["written_at"].type)
            rows = _replace(rows, "written_at", months)
        return rows


def _replace(rows: pa.Table, name: str, column: pa.Array | pa.ChunkedArray) -> pa.Table:
    return rows.set_column(rows.column_names.index(name), name, column)
