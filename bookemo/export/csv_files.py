"""Write tables as CSV files that are safe to open in a spreadsheet."""

import codecs
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from bookemo.errors import InputError
from bookemo.export.extract import Extract
from bookemo.tables import catalog
from bookemo.tables.columns import SPANS, TEXTS
from bookemo.tables.table import Table
from bookemo.text.spreadsheet import escape_cell

#: The paper's three files, then what bookemo adds to them.
DEFAULT_TABLES = ("books", "reviews", "users", "review_scores", "book_profiles", "book_reactions")
#: The paper calls readers users.
_TABLES = {table.name: table for table in catalog.PUBLIC_TABLES} | {"users": catalog.READERS}
_TITLED = (catalog.REVIEWS, catalog.RATINGS, catalog.BOOK_REACTIONS, catalog.PROFILE_HISTORY)
#: Of no use outside the lake, and too long for a spreadsheet's numbers.
_INTERNAL = ("mention_id", "copy_key", "text_hash", "row_hash", "tally_hash")


def choose_tables(names: Sequence[str]) -> dict[str, Table]:
    """By file name. Names may be separated by commas, and `all` is every table."""
    asked = [part.strip().lower().replace("-", "_") for name in names for part in name.split(",")]
    if "all" in asked:
        asked = [name for name in _TABLES if name != "readers"]
    if unknown := [name for name in asked if name not in _TABLES]:
        raise InputError(f'There is no table "{unknown[0]}". Choose all, {", ".join(_TABLES)}.')
    return {name: _TABLES[name] for name in asked or DEFAULT_TABLES}


def write_csv_files(extract: Extract, tables: dict[str, Table], folder: Path) -> dict[str, int]:
    """Returns each table's rows."""
    books = extract.store.read_file(catalog.BOOKS, columns=["book_id", "title"])
    counts = dict.fromkeys(tables, 0)
    for name, table in tables.items():
        with (folder / f"{name}.csv").open("wb") as file:
            file.write(codecs.BOM_UTF8)  # without it, Excel reads UTF-8 as a local code page
            for number, (shard, rows) in enumerate(extract.files(table)):
                rows = rows.select(
                    [column for column in rows.column_names if column not in _INTERNAL]
                )
                if table in _TITLED:
                    titles = books["title"].take(pc.index_in(rows["book_id"], books["book_id"]))
                    rows = rows.add_column(rows.column_names.index("book_id") + 1, "title", titles)
                if shard:
                    rows = rows.append_column("source", pa.repeat(shard.source, len(rows)))
                cells = pa.table(list(map(_cells, rows.columns)), names=rows.column_names)
                csv.write_csv(cells, file, csv.WriteOptions(include_header=number == 0))
                counts[name] += len(rows)
    return counts


def _cells(column: pa.ChunkedArray) -> pa.ChunkedArray | pa.Array:
    if pa.types.is_timestamp(column.type):
        return column.cast(pa.timestamp("s"), safe=False)
    if column.type == SPANS:
        has_spans = pc.greater(pc.list_value_length(column), 0)
        return _convert(column, has_spans, json.dumps, pa.nulls(len(column), pa.string()))
    if column.type == TEXTS:
        column = pc.binary_join(column, "; ")
    if column.type == pa.string():
        # Nearly every cell starts with a letter or digit, and need not pass through Python.
        is_odd = pc.match_substring_regex(column, "^[^A-Za-z0-9]")
        return _convert(column, is_odd, escape_cell, column.combine_chunks())
    return column


def _convert(
    column: pa.ChunkedArray, where: pa.ChunkedArray, convert: Callable[[Any], str], rest: pa.Array
) -> pa.Array:
    mask = where.fill_null(False).combine_chunks()
    converted = pa.array(map(convert, column.filter(mask).to_pylist()), pa.string())
    return pc.replace_with_mask(rest, mask, converted)
