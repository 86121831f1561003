"""Tables that make the commands quick, and that any lake can do without."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import pyarrow as pa

from bookemo.errors import LakeError
from bookemo.lake.memory import release_memory
from bookemo.lake.store import Store, fingerprint
from bookemo.tables.table import Table

#: Raised when an index, or `similar_books`, would come out differently.
VERSION = 3


class Step(NamedTuple):
    tables: tuple[Table, ...]
    sources: tuple[Table, ...]
    make: Callable[[Store], tuple[pa.Table, ...]]


class Steps:
    """Reads a stored index, or makes it where it is missing or stale, as in a frozen snapshot."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._contents: dict[str, str] = {}

    def is_current(self, step: Step) -> bool:
        with suppress(LakeError):
            return all(self.store.is_current(table, self._inputs(step)) for table in step.tables)
        return False

    def load(self, step: Step, columns: list[str] | None = None) -> tuple[pa.Table, ...]:
        with suppress(LakeError):  # the next run replaces a damaged one
            if self.is_current(step):
                return tuple(self.store.read(table, columns) for table in step.tables)
        return step.make(self.store)

    def publish(self, step: Step) -> None:
        if not self.is_current(step):
            for table, rows in zip(step.tables, step.make(self.store), strict=True):
                self.store.write(table, rows, inputs=self._inputs(step))
            release_memory()  # or the steps' peaks add up

    def _inputs(self, step: Step) -> str:
        for table in step.sources:
            if table.folder not in self._contents:
                self._contents[table.folder] = self.store.contents(table)
        return fingerprint(VERSION, [self._contents[table.folder] for table in step.sources])


def batches(
    store: Store, table: Table, columns: list[str], rows: int = 4_000
) -> Iterator[pa.RecordBatch]:
    """A table of one file, in flat memory."""
    if store.storage.exists(path := store.path(table)):
        with store.open_file(path) as file:
            for group in range(file.num_row_groups):
                yield from file.iter_batches(rows, [group], columns)
