"""DuckDB over Arrow data, within a fixed memory and with no network."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain

import duckdb
import pyarrow as pa

#: Past this DuckDB spills to `scratch`, so that memory does not grow with the lake.
MEMORY_LIMIT = "600MB"


@contextmanager
def database(
    scratch: str = "", **tables: pa.Table | Iterator[pa.Table]
) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection with the tables by name. A stream of tables can be scanned only once."""
    config: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "temp_directory": scratch,
    }
    if scratch:
        config["memory_limit"] = MEMORY_LIMIT
    with duckdb.connect(config=config) as connection:
        connection.execute("SET enable_progress_bar = false")
        for name, rows in tables.items():
            connection.register(name, rows if isinstance(rows, pa.Table) else _stream(rows))
        yield connection


def query(sql: str, scratch: str = "", **tables: pa.Table | Iterator[pa.Table]) -> pa.Table:
    with database(scratch, **tables) as connection:
        return connection.sql(sql).to_arrow_table()


def _stream(tables: Iterator[pa.Table]) -> pa.RecordBatchReader:
    first = next(tables)
    batches = (batch for rows in chain([first], tables) for batch in rows.to_batches())
    return pa.RecordBatchReader.from_batches(first.schema, batches)
