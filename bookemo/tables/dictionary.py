"""The data dictionary. `python -m bookemo.tables.dictionary > docs/tables.md` writes it."""

import sys

import pyarrow as pa

from bookemo.tables.catalog import PUBLIC_TABLES
from bookemo.tables.columns import COLUMNS, SPANS, Column
from bookemo.tables.table import Table

_INTRODUCTION = """\
# Tables

Generated from `bookemo/tables/` by `python -m bookemo.tables.dictionary`. Each table is a folder
of plain Parquet in the lake. Unknown is null, never zero.

The `polarity`, `subjectivity` and `lexicon_*` columns follow the paper
["Emotion-Based Literature Book Classification Using Online Reviews"](papers.md), which sorts 35
emotions into a positive, a negative and a neutral class. The `ekman_*` columns regroup the model's
feelings as the psychologist Paul Ekman's six basic emotions, which much research labels by.
"""


def data_dictionary() -> str:
    return "\n".join([_INTRODUCTION, *map(_section, PUBLIC_TABLES)])


def _section(table: Table) -> str:
    key = f" Key: {', '.join(f'`{name}`' for name in table.key)}." if table.key else ""
    partitions = [COLUMNS["source"], COLUMNS["shard"]] if table.is_sharded else []
    layout = " Partitioned by `source` and `shard`." if partitions else ""
    rows = (
        f"| `{column.name}` | {_type(column.type)} | {_values(column)} | {column.meaning} |"
        for column in (*table.columns, *partitions)
    )
    header = "| column | type | values | meaning |\n|---|---|---|---|"
    about = f"One row per {table.one_row_per}.{key}{layout}"
    return "\n".join([f"## {table.name}\n", f"{about}\n", header, *rows, ""])


def _type(kind: pa.DataType) -> str:
    if kind == SPANS:
        return "list of (start, end)"
    if pa.types.is_list(kind):
        return f"list of {kind.value_type}"
    return "timestamp (UTC)" if pa.types.is_timestamp(kind) else str(kind)


def _values(column: Column) -> str:
    if column.allowed:
        return ", ".join(column.allowed) if len(column.allowed) < 10 else ""
    if column.low is None:
        return ""
    return f"from {column.low:g}" + ("" if column.high is None else f" to {column.high:g}")


if __name__ == "__main__":
    sys.stdout.write(data_dictionary())
