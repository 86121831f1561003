"""Run a table's suite, and tell bad rows from a shard that is bad as a whole."""

import gc
import time
from collections import Counter
from typing import Any

import pyarrow as pa

from bookemo.errors import CheckError
from bookemo.lake.store import Store
from bookemo.tables.catalog import BOOKS
from bookemo.tables.table import Table

#: More bad rows than both of these are a fault in bookemo or its model, not in the rows.
_TOLERATED_ROWS, _TOLERATED_SHARE = 10, 0.1
#: A validation leaves cycles that hold on to its columns. The garbage collector cannot see how
#: large those are, so it has to be called.
_ROWS_BETWEEN_COLLECTIONS = 200_000


class Checker:
    """Checks rows for one run, and keeps the results for its summary."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.rows: Counter[str] = Counter()
        self.bad_rows: Counter[str] = Counter()
        self.passed: Counter[str] = Counter()
        #: Each failed expectation, as "table: what was expected".
        self.failed: Counter[str] = Counter()
        self.seconds = 0.0
        self._rows_at_collection = 0

    def __call__(
        self, table: Table, rows: pa.Table, review_ids: pa.ChunkedArray | None = None
    ) -> dict[int, str]:
        """What is wrong with each bad row, by position. Raises if they fail as a whole."""
        started = time.perf_counter()
        if self.rows.total() - self._rows_at_collection >= _ROWS_BETWEEN_COLLECTIONS:
            self._rows_at_collection = self.rows.total()
            gc.collect()
        book_ids = None if table is BOOKS else self._store.read(BOOKS, ["book_id"])["book_id"]
        faults: dict[int, str] = {}
        whole = []
        for result in _validate(table, rows, book_ids, review_ids):
            if result.success:
                self.passed[table.name] += 1
                continue
            expected = _in_words(result.expectation_config)
            self.failed[f"{table.name}: {expected}"] += 1
            # An expectation that errs, or that is about the table, lists no rows.
            positions = result.result.get("unexpected_index_list")
            faults.update(dict.fromkeys(map(int, positions or ()), f"expected {expected}"))
            if not positions or table is BOOKS:
                whole.append(expected)
        self.rows[table.name] += len(rows)
        self.bad_rows[table.name] += len(faults)
        self.seconds += time.perf_counter() - started
        if whole or len(faults) > max(_TOLERATED_ROWS, _TOLERATED_SHARE * len(rows)):
            why = "; ".join(f"expected {e}" for e in whole) or "; ".join(
                sorted(set(faults.values()))
            )
            raise CheckError(f"{len(rows):,} rows of {table.name} were not published: {why}.")
        return dict(sorted(faults.items()))


def _validate(
    table: Table,
    rows: pa.Table,
    book_ids: pa.ChunkedArray | None,
    review_ids: pa.ChunkedArray | None,
) -> list[Any]:
    if not len(rows) and not review_ids:
        return []
    import great_expectations as gx

    from bookemo.expectations.suites import References, suite_for

    # A context of its own each time: one shared by threads gives wrong results.
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = {"globally": False}
    suite, columns = suite_for(table, rows, References(book_ids, review_ids))
    asset = context.data_sources.add_pandas("lake").add_dataframe_asset(table.name)
    batch = asset.add_batch_definition_whole_dataframe("rows").get_batch(
        {"dataframe": columns.to_pandas()}
    )
    # Listing the rows takes twice as long, and is hardly ever needed.
    validation = batch.validate(suite, result_format="BOOLEAN_ONLY")
    if not validation.success:
        validation = batch.validate(suite, result_format="COMPLETE")
    return list(validation.results)


def _in_words(expectation: Any) -> str:
    settings = expectation.kwargs
    if settings.get("value_set") == [True]:
        return f"that {settings['column']}"
    rule = expectation.type.removeprefix("expect_").removeprefix("column_values_").replace("_", " ")
    bounds = [
        settings[name]
        for name in ("min_value", "max_value", "value")
        if settings.get(name) is not None
    ]
    return f"{settings.get('column', '')} {rule} {' and '.join(f'{b:g}' for b in bounds)}".strip()
