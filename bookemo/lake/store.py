"""Read and write a lake's tables and state."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from os import PathLike, fspath
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from xxhash import xxh3_128_hexdigest

from bookemo.errors import LakeError
from bookemo.lake.storage import open_storage
from bookemo.tables.table import Table

#: Raised when a released lake would need a migration to be read.
FORMAT_VERSION = 1

# Small groups let a reader fetch one review's text without unpacking its whole shard.
_TEXT_GROUP_ROWS, _GROUP_ROWS = 2_000, 100_000
_UNIQUE_COLUMNS = {"review_id", "rating_id", "source_review_id", "text", "description"}
_SHARD_PATH = re.compile(r"/source=([^/]+)/shard=(s\d+)/data\.parquet$")


class Shard(NamedTuple):
    source: str
    name: str

    def __str__(self) -> str:
        return f"{self.source}/{self.name}"


#: DuckDB and Polars fail on a folder without files, so an empty table has a file with no rows.
PLACEHOLDER = Shard("none", "s0000")


class Footer(NamedTuple):
    rows: int
    #: A hash of the file's data.
    content: str
    #: A fingerprint of what a derived file was made from.
    inputs: str
    notes: Mapping[str, Any]


def fingerprint(*parts: object) -> str:
    return xxh3_128_hexdigest(json.dumps(parts, default=str).encode())


class Store:
    def __init__(self, location: str | PathLike[str]) -> None:
        self.location = fspath(location)
        self.storage = open_storage(self.location)

    @classmethod
    def open(cls, location: str | PathLike[str]) -> "Store":
        """A lake that exists, in a format that this release reads."""
        store = cls(location)
        if store.marker() is None and not store.storage.stamps("review_scores"):
            raise LakeError(
                f"There is no lake at {store.location}. Name one with --lake, "
                "or make one with `bookemo import` or `bookemo demo`."
            )
        return store

    def marker(self) -> dict[str, Any] | None:
        """What the lake says of itself; None before its first run."""
        marker: dict[str, Any] | None = self.read_state("lake", None)
        if marker is not None and marker["format_version"] > FORMAT_VERSION:
            raise LakeError(
                f"The lake {self.location} has format version {marker['format_version']}, which "
                f"is newer than this bookemo reads ({FORMAT_VERSION}). Upgrade bookemo."
            )
        return marker

    @property
    def is_frozen(self) -> bool:
        """Whether it is a snapshot, which no run may change."""
        return bool((self.marker() or {}).get("is_frozen"))

    def read_state(self, name: str, default: Any) -> Any:
        path = f"_state/{name}.json"
        with self._naming_damage(path):
            content = self.storage.read(path)
            return default if content is None else json.loads(content)

    def write_state(self, name: str, value: object) -> None:
        self.storage.write(f"_state/{name}.json", json.dumps(value).encode())

    @staticmethod
    def path(table: Table, shard: Shard | None = None) -> str:
        partition = f"/source={shard.source}/shard={shard.name}" if shard else ""
        return f"{table.folder}{partition}/data.parquet"

    def shards(self, table: Table) -> list[Shard]:
        matches = map(_SHARD_PATH.search, self.storage.stamps(table.folder))
        shards = (Shard(*match.groups()) for match in matches if match)
        return sorted(
            (shard for shard in shards if shard != PLACEHOLDER),
            key=lambda shard: (shard.source, int(shard.name[1:])),
        )

    @contextmanager
    def open_file(self, path: str, *, footer_only: bool = False) -> Iterator[pq.ParquetFile]:
        """A Parquet file, for reading row groups. Raises FileNotFoundError if there is none."""
        with self._naming_damage(path), self.storage.open(path, footer_only=footer_only) as file:
            yield pq.ParquetFile(file, page_checksum_verification=True)

    def footer(self, table: Table, shard: Shard | None = None) -> Footer | None:
        try:
            with self.open_file(self.path(table, shard), footer_only=True) as file:
                written = (file.metadata.metadata or {}).get(b"bookemo")
                return Footer(*json.loads(written)) if written else None
        except FileNotFoundError:
            return None

    def count(self, table: Table) -> int:
        rows = 0
        for shard in self._files(table):
            path = self.path(table, shard)
            with suppress(FileNotFoundError), self.open_file(path, footer_only=True) as file:
                rows += file.metadata.num_rows
        return rows

    def is_current(self, table: Table, inputs: str, shard: Shard | None = None) -> bool:
        """Whether a derived file was made from exactly these inputs."""
        footer = self.footer(table, shard)
        return footer is not None and footer.inputs == inputs

    def contents(self, *tables: Table) -> str:
        """A fingerprint of the tables' data, read from their footers."""
        return fingerprint(
            [
                (shard, footer.content)
                for table in tables
                for shard in self._files(table)
                if (footer := self.footer(table, shard))
            ]
        )

    def read_file(
        self, table: Table, shard: Shard | None = None, columns: Sequence[str] | None = None
    ) -> pa.Table:
        """One file's rows; none if it is missing. `columns` may name `source` and `shard`."""
        names = table.schema.names if columns is None else list(columns)
        stored = [name for name in names if name in table.schema.names]
        try:
            with self.open_file(self.path(table, shard)) as file:
                rows = file.read(stored or table.schema.names[:1]).replace_schema_metadata(None)
        except FileNotFoundError:
            rows = table.schema.empty_table().select(stored)
        for name, value in zip(("source", "shard"), shard or (), strict=False):
            if name in names:
                rows = rows.append_column(name, pa.repeat(value, len(rows)))
        return rows.select(names)

    def scan(
        self,
        table: Table,
        columns: Sequence[str] | None = None,
        filter: pc.Expression | None = None,
    ) -> Iterator[pa.Table]:
        """The table file by file, in flat memory. `filter` may use only the columns read."""
        for shard in self._files(table):
            rows = self.read_file(table, shard, columns)
            yield rows if filter is None else rows.filter(filter)

    def read(
        self,
        table: Table,
        columns: Sequence[str] | None = None,
        filter: pc.Expression | None = None,
    ) -> pa.Table:
        return pa.concat_tables(self.scan(table, columns, filter))

    def write(
        self,
        table: Table,
        rows: pa.Table,
        shard: Shard | None = None,
        *,
        inputs: str = "",
        notes: Mapping[str, Any] | None = None,
    ) -> None:
        """Replace one file, unless it already holds exactly this."""
        buffer = io.BytesIO()
        names = table.schema.names
        with pq.ParquetWriter(
            buffer,
            table.schema,
            compression="zstd",
            use_dictionary=list(_repetitive(table.schema)),
            write_statistics=[name for name in names if name in ("book_id", "written_at")],
            write_page_checksum=True,
        ) as writer:
            group_rows = _TEXT_GROUP_ROWS if "text" in names else _GROUP_ROWS
            writer.write_table(table.conform(rows).combine_chunks(), row_group_size=group_rows)
            footer = Footer(len(rows), xxh3_128_hexdigest(buffer.getvalue()), inputs, notes or {})
            writer.add_key_value_metadata({"bookemo": json.dumps(footer)})
        if footer != self.footer(table, shard):
            self.storage.write(self.path(table, shard), buffer.getbuffer())
        if shard and shard != PLACEHOLDER:
            self.storage.delete(self.path(table, PLACEHOLDER))

    def _files(self, table: Table) -> Iterable[Shard | None]:
        return (self.shards(table) or [PLACEHOLDER]) if table.is_sharded else [None]

    @contextmanager
    def _naming_damage(self, path: str) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            # Arrow's complaints about content have no errno; the operating system's troubles do.
            if isinstance(error, FileNotFoundError) or getattr(error, "errno", None):
                raise
            raise LakeError(
                f"{self.storage.full_path(path)} is damaged ({str(error).splitlines()[0]}). "
                + (
                    "`bookemo status` says whether it will be rebuilt or needs a backup."
                    if path.endswith(".parquet")
                    else "Restore it from a backup."
                )
            ) from error


def _repetitive(schema: pa.Schema) -> Iterator[str]:
    """The Parquet columns that a dictionary makes smaller and quicker."""
    for field in schema:
        if pa.types.is_list(field.type):
            yield f"{field.name}.list.element"
        elif field.name not in _UNIQUE_COLUMNS and not field.name.endswith(("_hash", "_key")):
            yield field.name
