"""Time writing the report of a large synthetic lake, and opening it in headless Chromium.

    python -m benchmarks.report_opening [--books 50000] [--reviews 1000000] [--lake FOLDER]

A lake that is given is copied first, because a night's reviews are added to it.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.large_lake import _write_shard, build_large_lake
from bookemo.lake.store import Shard, Store
from bookemo.lake.writer import writing
from bookemo.profiles.aggregate import publish_profiles
from bookemo.report.site import write_report
from bookemo.tables.catalog import BOOKS
from bookemo.tables.reactions import REACTIONS

#: Without these, Chromium calls its makers' servers when it starts.
QUIET_CHROMIUM = [
    "--disable-background-networking", "--disable-component-update", "--disable-sync",
    "--disable-quic", "--no-first-run",
]  # fmt: skip
NIGHT_BOOKS, NIGHT_REVIEWS = 100, 1_000
_DRAWN = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def add_night(store: Store) -> None:
    random, book_ids = np.random.default_rng(1), store.read(BOOKS, ["book_id"])["book_id"]
    books = random.integers(len(book_ids), size=NIGHT_BOOKS).repeat(NIGHT_REVIEWS // NIGHT_BOOKS)
    ids = pa.array([f"night-{number}" for number in range(NIGHT_REVIEWS)])
    reviews = {"review_id": ids, "reader_id": ids, "book_id": book_ids.take(books)}
    rates = np.full((NIGHT_REVIEWS, len(REACTIONS)), 0.05)
    with writing(store, "a benchmark"):
        _write_shard(store, Shard("night", "s0000"), reviews, rates, random)
        publish_profiles(store, "night", datetime.now(UTC))


def time_writing(store: Store) -> Path:
    times = []
    for name in ("first report", "nothing new", "after a night"):
        if name == "after a night":
            add_night(store)
        started, used = time.perf_counter(), time.process_time()
        index = write_report(store)
        times.append(time.perf_counter() - started)
        used, ratio = time.process_time() - used, times[-1] / times[0]
        print(f"{name:16}{times[-1]:6.2f} s ({used:.2f} s of CPU), {ratio:.1%} of the first")
    sizes = [path.stat().st_size for path in index.parent.rglob("*") if path.is_file()]
    print(f"{len(sizes):,} files, {sum(sizes) / 1e6:,.0f} MB")
    return index


def time_opening(index: Path, book_id: str) -> None:
    """From a new tab to the view's first frame; the median of three."""
    from playwright.sync_api import sync_playwright

    views = ["", "books", "books?q=ba&feeling_awe=1", "map", f"book?id={book_id}", "figures"]
    medians = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=QUIET_CHROMIUM
        )
        for view in views:
            times = []
            for _ in range(3):
                page = browser.new_page()
                started = time.perf_counter()
                page.goto(f"{index.as_uri()}#/{view}")
                page.wait_for_selector("main .card")
                page.evaluate(_DRAWN)
                times.append(time.perf_counter() - started)
                page.close()
            medians.append(statistics.median(times))
            ratio = medians[-1] / medians[0]
            print(f"#/{view:30}{medians[-1]:6.2f} s, {ratio:.1f} times the first page")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--books", type=int, default=50_000)
    parser.add_argument("--reviews", type=int, default=1_000_000)
    parser.add_argument("--lake", type=Path, help="a lake to copy, in place of building one")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "lake"
        if arguments.lake:
            shutil.copytree(arguments.lake, folder, ignore=shutil.ignore_patterns("_report"))
        else:
            build_large_lake(folder, arguments.books, arguments.reviews)
        store = Store.open(folder)
        time_opening(time_writing(store), store.read(BOOKS, ["book_id"])["book_id"][0].as_py())


if __name__ == "__main__":
    main()
