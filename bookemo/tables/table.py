"""What a table is: columns, a key, and a place in the lake."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from bookemo.tables.columns import COLUMNS, Column


@dataclass(frozen=True)
class Table:
    #: The folder in the lake. bookemo's own tables are under `_state/` and `_steps/`.
    folder: str
    one_row_per: str
    #: Names of shared columns, or columns that only this table has.
    fields: tuple[str | Column, ...]
    key: tuple[str, ...] = ()
    #: Columns that are never null, besides the key.
    required: tuple[str, ...] = ()
    #: Partitioned by source and shard, rather than one file.
    is_sharded: bool = False
    #: Cannot be rebuilt from other tables.
    is_raw: bool = False

    @property
    def name(self) -> str:
        return self.folder.rpartition("/")[2]

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return tuple(COLUMNS[field] if isinstance(field, str) else field for field in self.fields)

    @cached_property
    def schema(self) -> pa.Schema:
        """The columns of a file, which leave out the partition's `source` and `shard`."""
        return pa.schema([(column.name, column.type) for column in self.columns])

    def conform(self, rows: pa.Table) -> pa.Table:
        """Exactly this table's columns, in its order and types."""
        return rows.select(self.schema.names).cast(self.schema)

    def from_dicts(self, rows: Iterable[Mapping[str, object]]) -> pa.Table:
        return pa.Table.from_pylist(list(rows), schema=self.schema)
