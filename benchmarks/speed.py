"""bookemo's speed beside the paper's recipe, in one run on one machine.

python -m benchmarks.speed DATA [amazon import score nights files six-million] [--folder SCRATCH]
"""

import argparse
import csv
import os
import shutil
import tempfile
import time
from functools import cached_property
from pathlib import Path

import bookemo
from benchmarks.corpora import reviews, write_corpus
from benchmarks.timing import measure, median_seconds, running_server
from bookemo.scoring.steps import STEPS

RECIPE_REVIEWS = 8_000
REVIEWS_PER_BOOK = 60


class Bench:
    def __init__(self, data: Path, folder: Path) -> None:
        self.data, self.folder = data, folder

    def corpus(self, count: int, *, books: int, first: int = 0, is_long: bool = False) -> Path:
        path = self.folder / f"{count}-of-{books}-from-{first}{'-long' * is_long}.csv"
        rows = reviews(self.data, books=books, first=first, is_long=is_long)
        return path if path.exists() else write_corpus(path, rows, count)

    def new_lake(self, name: str) -> Path:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        return self.folder / name

    def recipe_rate(self, source: Path, count: int, *options: str) -> float:
        """Less its start-up, which a longer run would hardly feel."""
        start_up, whole = (
            measure("benchmarks.recipe", path, self.folder / "recipe.csv", *options).seconds
            for path in (self.corpus(1, books=1), source)
        )
        return count / (whole - start_up)

    @cached_property
    def recipe(self) -> float:
        source = self.corpus(RECIPE_REVIEWS, books=100)
        rate = self.recipe_rate(source, RECIPE_REVIEWS)
        bare = self.recipe_rate(source, RECIPE_REVIEWS, "--no-language")
        print(f"recipe: {rate:,.0f} reviews/s; without language detection {bare:,.0f}")
        return rate

    def report(self, name: str, count: int, seconds: float, recipe: float, more: str = "") -> None:
        rate = count / seconds
        print(
            f"{name}: {seconds:.1f} s, {rate:,.0f} reviews/s, {rate / recipe:.1f}x the recipe{more}"
        )

    def time_import(self, source: Path, count: int, lake: Path, recipe: float) -> dict[str, float]:
        took = measure("bookemo", "import", source, "--lake", lake)
        self.report(
            f"import of {count:,}", count, took.seconds, recipe, f", {took.gigabytes:.2f} GB"
        )
        runs = bookemo.Lake(lake).table("runs").groupby("step", sort=False)["seconds"].last()
        print("  seconds by step:", ", ".join(f"{step} {s:.1f}" for step, s in runs.items()))
        return dict(runs)

    def amazon(self) -> None:
        folder, count = self.data / "reviews" / "amazon", 36_159
        recipe = self.recipe_rate(folder, count)
        print(f"recipe on the Amazon set: {recipe:,.0f} reviews/s")
        seconds = self.time_import(folder, count, self.new_lake("amazon"), recipe)
        every = sum(seconds[step] for step in STEPS)
        self.report("  the paper's steps, one core", count, every - seconds["reactions"], recipe)
        self.report("  with the model too, one core", count, every, recipe)

    def import_(self) -> None:
        source = self.corpus(400_000, books=1_000_000 // REVIEWS_PER_BOOK)
        print(f"400,000 reviews in {source.stat().st_size / 1e6:.0f} MB")
        self.time_import(source, 400_000, self.new_lake("large"), self.recipe)

    def six_million(self) -> None:
        source = self.corpus(6_000_000, books=100_000)
        self.time_import(source, 6_000_000, self.new_lake("six-million"), self.recipe)

    def score(self) -> None:
        out = self.folder / "scores.parquet"
        long_recipe = self.recipe_rate(self.corpus(2_000, books=10, is_long=True), 2_000)
        for name, recipe in (("short", self.recipe), ("long", long_recipe)):
            source = self.corpus(50_000, books=100, is_long=name == "long")
            print(f"50,000 {name} texts in {source.stat().st_size / 1e6:.0f} MB")
            took = measure("bookemo", "score", source, "--out", out)
            self.report(f"score, 50,000 {name}", 50_000, took.seconds, recipe)
            with source.open(newline="", encoding="utf-8") as file:
                texts = [row["review_body"] for row in csv.DictReader(file)]
            started = time.perf_counter()
            bookemo.score(texts)
            self.report(f"bookemo.score, {name}", 50_000, time.perf_counter() - started, recipe)
            if name == "short":
                bookemo.score(texts[0])
                started = time.perf_counter()
                for text in texts[1:201]:
                    bookemo.score(text)
                print(f"one text, warm: {(time.perf_counter() - started) * 5:.1f} ms")
        one = median_seconds("score", self.corpus(1, books=1), "--out", out)
        print(f"one text as a command: {one:.2f} s")

    def nights(self) -> None:
        """The large lake is the one that `import` left, filled up to a million."""
        books = 1_000_000 // REVIEWS_PER_BOOK
        small, large = self.new_lake("small"), self.folder / "large"
        if not large.exists():
            self.import_()
        sources = {
            small: self.corpus(10_000, books=10_000 // REVIEWS_PER_BOOK),
            large: self.corpus(600_000, books=books, first=400_000),
        }
        with running_server() as api:
            for lake, source in sources.items():
                inbox = self.new_lake("inbox")
                inbox.mkdir()
                quiet = {"PREFECT_API_URL": api, "BOOKEMO_ENRICH_BUDGET": "0"}
                night = ("refresh", "--inbox", inbox, "--lake", lake)
                measure("bookemo", "import", source, "--lake", lake, **quiet)
                measure("bookemo", *night, **quiet)  # the first writes the whole report
                times = []
                for number in range(3):
                    first = 10**7 + time.time_ns() % 10**9 * 1000
                    rows = reviews(self.data, books=100, first=first)
                    write_corpus(inbox / f"{number}.csv", rows, 1_000)
                    times.append(measure("bookemo", *night, **quiet).seconds)
                idle = median_seconds(*night, runs=3, **quiet)
                status = median_seconds("status", "--lake", lake)
                print(
                    f"{lake.name} lake: a night of 1,000 {sorted(times)[1]:.1f} s, "
                    f"with nothing new {idle:.1f} s, status {status:.2f} s"
                )
        print(f"--help: {median_seconds('--help'):.2f} s")

    def files(self) -> None:
        folder, rows = self.new_lake("files"), reviews(self.data, books=500)
        for number in range(10_000):
            write_corpus(folder / f"{number}.csv", rows, 3)
        many, one = (
            measure("bookemo", "import", source, "--lake", self.new_lake("lake")).seconds
            for source in (folder, self.corpus(30_000, books=500))
        )
        print(
            f"30,000 reviews in 10,000 files: {many:.1f} s, {many / one:.2f}x the time of one file"
        )


PARTS = {
    "amazon": Bench.amazon,
    "import": Bench.import_,
    "score": Bench.score,
    "nights": Bench.nights,
    "files": Bench.files,
    "six-million": Bench.six_million,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help="by default all but six-million (20 GB of disk)")
    parser.add_argument("--folder", type=Path, help="keeps the corpora for the next run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.folder or Path(scratch)).absolute()
        os.environ["PREFECT_HOME"] = str(folder / "prefect")
        with running_server():  # the first start ever makes Prefect's database
            pass
        bench = Bench(arguments.data, folder)
        for part in arguments.parts or list(PARTS)[:-1]:
            PARTS[part](bench)


if __name__ == "__main__":
    main()
