"""Time the reading commands, as whole processes, on a large synthetic lake.

    python -m benchmarks.large_lake [--books 50000] [--reviews 500000] [--lake FOLDER]

The reviews' scores are drawn at random, by genre and book, so the model does not run. Profiles,
`similar_books` and the indexes are then published by the pipeline's own code.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bookemo.discovery.arrays import Floats, Integers
from bookemo.discovery.index import publish_similar
from bookemo.discovery.library import Library
from bookemo.lake.store import Shard, Store
from bookemo.lake.writer import writing
from bookemo.profiles.aggregate import publish_profiles
from bookemo.scoring.classes import class_of_sign
from bookemo.sources.ids import make_id
from bookemo.sources.shards import SHARD_ROWS, write_shard
from bookemo.sources.titles import author_key, title_key
from bookemo.tables import catalog
from bookemo.tables.reactions import EKMAN, LEXICON_COLUMNS, REACTIONS
from bookemo.tables.table import Table

GENRES, TOPICS, DESCRIPTION_WORDS, REVIEW_WORDS = 60, 500, 120, 30
_SYLLABLES = ["".join(pair) for pair in product("bdfgklmnprstvz", "aeiou")]
_WORDS = pa.array(["".join(parts) for parts in product(_SYLLABLES, repeat=3)][::7])


def _skewed(random: np.random.Generator, count: int, size: Any, power: float = 3) -> Integers:
    """Numbers below `count`, the low ones far more often, as with words and best-sellers."""
    return np.asarray(count * random.random(size) ** power, np.int64)


def _texts(words: Integers) -> pa.Array:
    lists = pa.FixedSizeListArray.from_arrays(_WORDS.take(words.ravel()), words.shape[1])
    return pc.binary_join(lists.cast(pa.list_(pa.string())), " ")


def _ids(prefix: str, numbers: Integers) -> pa.Array:
    return pa.array([make_id(prefix, str(number)) for number in numbers.tolist()])


def _filled(table: Table, columns: dict[str, Any]) -> pa.Table:
    """The columns that are not given are null."""
    count = len(columns["book_id"])
    return pa.table({f.name: columns.get(f.name, pa.nulls(count, f.type)) for f in table.schema})


def _write_books(store: Store, topics: Integers, random: np.random.Generator) -> pa.Array:
    count = len(topics)
    words = _skewed(random, len(_WORDS), (count, DESCRIPTION_WORDS), 5)
    words[:, :20] = topics[:, None] * 90 + _skewed(random, 90, (count, 20))
    titles = pc.utf8_title(_texts(random.integers(len(_WORDS), size=(count, 3)))).to_pylist()
    writers = topics * 90 + random.integers(max(1, count // TOPICS // 3), size=count) % 90
    authors = pc.utf8_title(_texts(np.c_[writers, writers * 7 % len(_WORDS)])).to_pylist()
    genres = np.c_[topics % GENRES, topics * 7 // TOPICS, _skewed(random, GENRES, (count, 3))]
    book_ids, numbers = _ids("b", np.arange(count)), [str(10_000 + n) for n in range(count)]
    books = {
        "book_id": book_ids,
        "title": titles,
        "authors": [[author] for author in authors],
        "goodreads_book_id": numbers,
        "genres": [[f"genre {n}" for n in dict.fromkeys(row)] for row in genres.tolist()],
        "is_genre_predicted": np.zeros(count, bool),
        "description": _texts(words),
        "pages": random.integers(80, 900, count),
        "published_year": random.integers(1900, 2025, count),
    }
    store.write(catalog.BOOKS, _filled(catalog.BOOKS, books))
    keys = [
        key
        for number, title, author in zip(numbers, map(title_key, titles), authors, strict=True)
        for key in (f"goodreads:{number}", f"title:{title}|{author_key(author)}", f"title:{title}")
    ]
    owners = book_ids.take(np.repeat(np.arange(count), 3))
    rows = {"key": keys, "book_id": owners, "matched_by": ["first"] * len(keys)}
    store.write(catalog.BOOK_KEYS, pa.table(rows))
    return book_ids


def _write_shard(
    store: Store, shard: Shard, reviews: dict[str, Any], rates: Floats, random: np.random.Generator
) -> None:
    count = len(rates)
    is_felt = random.random(rates.shape) < rates
    stars = random.choice([1.0, 2, 3, 4, 5], count, p=[0.05, 0.08, 0.2, 0.35, 0.32])
    texts = _texts(_skewed(random, len(_WORDS), (count, REVIEW_WORDS)))
    seconds = random.integers(1_300_000_000, 1_750_000_000, count)
    reviews |= {
        "stars": stars,
        "text": texts,
        "text_hash": random.integers(2**62, size=count),
        "written_at": pa.array(seconds, pa.timestamp("s", tz="UTC")),
        "like_count": _skewed(random, 50, count),
        "is_spoiler": np.zeros(count, bool),
        "is_advance_copy": random.random(count) < 0.05,
        "sampling": pa.repeat("file", count),
        "run_id": pa.repeat("synthetic", count),
    }
    write_shard(store, catalog.REVIEWS, shard, _filled(catalog.REVIEWS, reviews))
    notes = {"reviews": footer.content} if (footer := store.footer(catalog.REVIEWS, shard)) else {}
    felt = dict(zip(REACTIONS, np.where(is_felt, 0.9, 0.1).T, strict=True))
    sentiment = ((stars - 2.9) / 3 + random.normal(0, 0.2, count)).clip(-1, 1).round(2)
    scores = {
        **felt,
        **{f"ekman_{e}": np.max([felt[n] for n in names], axis=0) for e, names in EKMAN.items()},
        **{name: random.poisson(0.05, count) for name in LEXICON_COLUMNS},
        **dict.fromkeys(("polarity", "sentiment"), sentiment),
        **dict.fromkeys(
            ("polarity_class", "sentiment_class", "lexicon_class"), class_of_sign(sentiment)
        ),
        "language": pa.repeat("en", count),
        "subjectivity": np.abs(sentiment),
        "sentence_count": random.integers(1, 20, count),
        "predicted_stars": stars,
    }
    rows = _filled(catalog.REVIEW_SCORES, reviews | scores)
    store.write(catalog.REVIEW_SCORES, rows, shard, notes=notes)
    review, reaction = np.nonzero(is_felt)
    sentences = {
        **{name: reviews[name].take(review) for name in ("review_id", "book_id")},
        "reaction": pa.array(REACTIONS).take(reaction),
        "score": np.full(len(review), 0.9),
        "start": np.zeros(len(review), int),
        "end": pc.utf8_length(texts).take(review),
        "is_spoiler": np.zeros(len(review), bool),
    }
    store.write(catalog.SENTENCE_REACTIONS, pa.table(sentences), shard, notes=notes)


def build_large_lake(folder: str | Path, books: int = 50_000, reviews: int = 500_000) -> Store:
    """Books fall into topics that share words, genres, reactions and readers. Prints its times."""
    store, random, started = Store(folder), np.random.default_rng(0), time.perf_counter()
    topics = np.arange(books) % TOPICS
    odds = random.normal(0, 0.8, (TOPICS, len(REACTIONS)))[topics] - 3
    rates = 1 / (1 + np.exp(-odds - random.normal(0, 0.5, odds.shape)))
    with writing(store, "a benchmark"):
        book_ids = _write_books(store, topics, random)
        for number, start in enumerate(range(0, reviews, SHARD_ROWS[catalog.REVIEWS])):
            rows = np.arange(start, min(start + SHARD_ROWS[catalog.REVIEWS], reviews))
            readers = _skewed(random, max(1, reviews // 4), len(rows), 2)
            picks = _skewed(random, books, len(rows))
            loyal = (picks // TOPICS * TOPICS + readers % TOPICS) % books
            picks = np.where(random.random(len(rows)) < 0.5, loyal, picks)
            picks = np.where(rows < books, rows, picks)  # every book has a review
            columns = {
                "review_id": _ids("r", rows),
                "book_id": book_ids.take(picks),
                "reader_id": _ids("u", readers),
            }
            _write_shard(store, Shard("synthetic", f"s{number:04}"), columns, rates[picks], random)
        publish_profiles(store, "synthetic", datetime.now(UTC))
        print(f"{books:,} books, {reviews:,} reviews: {time.perf_counter() - started:.1f} s")
        started = time.perf_counter()
        publish_similar(store)
        print(f"similar_books and the indexes: {time.perf_counter() - started:.1f} s")
    return store


def _seconds(*arguments: str) -> tuple[float, float]:
    """On the clock and of the processor, each the median of three runs."""
    command = [sys.executable, "-c", "from bookemo.cli import main; main()", *arguments]
    times = []
    for _ in range(3):
        started, used = time.perf_counter(), sum(os.times()[2:4])
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        times.append((time.perf_counter() - started, sum(os.times()[2:4]) - used))
    clock, processor = np.median(times, axis=0)
    return clock, processor


def neighbours_found(library: Library) -> tuple[float, float]:
    """For a sample, the part of the true ten that `similar_books` has, and of their scores' sum."""
    table, everything = library.store.read(catalog.SIMILAR_BOOKS), np.arange(len(library))
    found, scores = [], []
    for book in everything[:: max(1, len(library) // 100)].tolist():
        likeness = library.likeness.to(np.array([book]), np.ones(1))
        stored = table.filter(pc.equal(table["book_id"], library.book_ids[book]))
        best = library.best(likeness, everything != book, len(stored))
        found.append(np.isin(best, library.rows(stored["similar_book_id"].to_pylist())).mean())
        scores.append((pc.sum(stored["score"]).as_py(), likeness[best].sum()))
    return float(np.mean(found)), float(np.divide(*np.sum(scores, axis=0)))


def time_commands(store: Store) -> None:
    library = Library(store)
    first, second = library.title(0), library.title(len(library) // 2)
    print(
        "similar_books has {:.0%} of the true ten, and {:.0%} of their scores".format(
            *neighbours_found(library)
        )
    )
    floor = _seconds("--version")[1]
    for name, arguments in {
        "show": ["show", first],
        "similar": ["similar", second],
        "similar, misspelt": ["similar", second[:-2] + second[-1]],
        "find": ["find", "--more", "funny", "--less", "sad", "--genre", "genre 3"],
        "find --like": ["find", "--less", "sad", "--like", second],
        "recommend --like": ["recommend", "--like", first, "--dislike", second],
        "recommend --reader": ["recommend", "--reader", make_id("u", "0")],
    }.items():
        clock, used = _seconds(*arguments, "--lake", store.location)
        print(f"{name:20} {clock:.2f} s; {used:.2f} s of CPU, {used / floor:.1f} times `--version`")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--books", type=int, default=50_000)
    parser.add_argument("--reviews", type=int, default=500_000)
    parser.add_argument("--lake", type=Path, help="keep the lake here, or use the one that is")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.lake or Path(scratch) / "lake"
        if not folder.exists():
            build_large_lake(folder, arguments.books, arguments.reviews)
        time_commands(Store.open(folder))


if __name__ == "__main__":
    main()
