"""Expectations that follow from a table's definition: its keys, nulls, ranges and classes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import great_expectations.expectations as gxe
import pyarrow as pa
import pyarrow.compute as pc

from bookemo.tables.table import Table

#: Each expectation has a fixed cost, so a family of columns with one range is checked through
#: each row's lowest and highest value.
_FAMILY_SIZE = 4


def structure(table: Table, rows: pa.Table) -> Iterator[tuple[Any, pa.ChunkedArray]]:
    """Each expectation, with the values of the column that it names."""
    for name in (*table.key, *table.required):
        # Great Expectations hashes all that it is given. A length is null where its text is.
        values = pc.binary_length(rows[name]) if name == "text" else rows[name]
        yield gxe.ExpectColumnValuesToNotBeNull(column=name), values
    if len(table.key) == 1:
        yield gxe.ExpectColumnValuesToBeUnique(column=table.key[0]), rows[table.key[0]]
    ranges = defaultdict(list)
    for column in table.columns:
        if column.allowed:
            allowed = gxe.ExpectColumnValuesToBeInSet(
                column=column.name, value_set=list(column.allowed)
            )
            yield allowed, rows[column.name]
        elif column.low is not None:
            ranges[column.low, column.high, column.type].append(column.name)
    for (low, high, _), names in ranges.items():
        for name, values in _checked_columns(rows, names):
            yield (
                gxe.ExpectColumnValuesToBeBetween(column=name, min_value=low, max_value=high),
                values,
            )


def _checked_columns(rows: pa.Table, names: list[str]) -> Iterator[tuple[str, pa.ChunkedArray]]:
    columns = [rows[name] for name in names]
    if pa.types.is_floating(columns[0].type):  # pandas would take NaN for null, which passes
        lowest = pa.scalar(float("-inf"), columns[0].type)
        columns = [pc.if_else(pc.is_nan(values), lowest, values) for values in columns]
    if len(names) < _FAMILY_SIZE:
        yield from zip(names, columns, strict=True)
    else:
        yield f"lowest of {names[0]} to {names[-1]}", pc.min_element_wise(*columns)
        yield f"highest of {names[0]} to {names[-1]}", pc.max_element_wise(*columns)
