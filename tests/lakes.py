"""Build lakes in the test's own process, by the pipeline's steps but without Prefect."""

import csv
import uuid
from datetime import UTC, datetime
from pathlib import Path

from bookemo.lake.store import Store
from bookemo.lake.writer import writing
from bookemo.quality.checker import Checker
from bookemo.quality.publishing import publish_scores
from bookemo.scoring.shards import run_step, stale_shards
from bookemo.scoring.steps import STEPS
from bookemo.sources.landing import land, new_staging
from bookemo.sources.mapping import ImportOptions
from bookemo.sources.reading import Reading, find_files, read_files
from bookemo.tables.catalog import PUBLIC_TABLES, RUNS

DEMO = Path(__file__).parent.parent / "bookemo" / "demo"


def no_checks(table, rows, review_ids=None):
    """Stands in for Great Expectations, which is slow to start, in tests of other things."""
    return {}


def write_csv(path, rows):
    """`rows` are dicts with the same keys."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def land_files(store, *paths, run_id=None, check=no_checks, **options):
    """Only the landing. Returns what landed, and what became of the files."""
    reading = Reading()
    with writing(store, "a test"), new_staging(store) as staging:
        read_files(find_files(paths, reading), ImportOptions(**options), staging, reading)
        return land(store, staging, run_id or uuid.uuid4().hex[:8], check), reading


def analyse(store, run_id="analysis", check=no_checks):
    """Everything after the landing. Returns how many texts each step scored."""
    from bookemo.discovery.index import publish_similar
    from bookemo.profiles.aggregate import publish_profiles

    scored = dict.fromkeys(STEPS, 0)
    with writing(store, "a test"):
        for stale in stale_shards(store):
            for name in stale.steps:
                scored[name] += run_step(store, STEPS[name], stale.shard).scored
            publish_scores(store, stale.shard, run_id, check)
        publish_profiles(store, run_id, datetime.now(UTC))
        publish_similar(store)
    return scored


def build_lake(folder, *paths, is_checked=False, **options):
    """A finished lake of these files, or of the demo's; the folder may hold one already."""
    store, run_id = Store(folder), uuid.uuid4().hex[:8]
    check = Checker(store) if is_checked else no_checks
    _, reading = land_files(store, *(paths or [DEMO]), run_id=run_id, check=check, **options)
    assert not reading.refusals
    analyse(store, run_id, check)
    return store


def contents(store, *, ignoring=("run_id", "first_seen_at", "started_at")):
    """Every public table but `runs`, as sorted rows without what differs from run to run."""
    tables = {}
    for table in PUBLIC_TABLES:
        if table is not RUNS:
            names = [name for name in table.schema.names if name not in ignoring]
            tables[table.name] = sorted(store.read(table, names).to_pylist(), key=repr)
    return tables


def review(number, **fields):
    """A synthetic row for `write_csv`."""
    return {
        "review_id": f"R{number}",
        "title": f"Book {number % 2}",
        "user_id": f"reader-{number}",
        "rating": 1 + number % 5,
        "text": f"I loved chapter {number}, and the ending made me cry.",
    } | fields


def column(store, table, name):
    return store.read(table, [name])[name].to_pylist()


def file_bytes(store):
    """Every file of the public tables but `runs`."""
    folders = [table.folder for table in PUBLIC_TABLES if table is not RUNS]
    paths = [path for folder in folders for path in store.storage.stamps(folder)]
    return {path: store.storage.read(path) for path in paths}
