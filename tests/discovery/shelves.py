"""Small lakes with made-up books, ratings and shares, so that no test leans on the model."""

import csv
from pathlib import Path

from bookemo.lake.store import Store
from bookemo.lake.writer import writing
from bookemo.sources.landing import land, new_staging
from bookemo.sources.mapping import ImportOptions
from bookemo.sources.reading import Reading, find_files, read_files


def add_rows(store, name, rows):
    """Import the rows as a CSV file beside the lake."""
    path = Path(store.location).parent / f"{name}.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
        writer.writeheader()
        writer.writerows(rows)
    reading = Reading()
    with writing(store, "test"), new_staging(store) as staging:
        read_files(find_files([path], reading), ImportOptions(), staging, reading)
        land(store, staging, "run-1", lambda table, rows: {})
    assert not reading.refusals


def lake_of(folder, books):
    store = Store(folder / "lake")
    add_rows(store, "books", books)
    return store
