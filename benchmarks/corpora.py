"""Corpora of any size, made by recombining the sentences of real reviews."""

import csv
import gzip
import json
import random
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from itertools import islice
from pathlib import Path

from bookemo.text.sentences import sentence_spans

COLUMNS = (
    "customer_id", "review_id", "product_id", "product_title", "star_rating", "helpful_votes",
    "review_body", "review_date",
)  # fmt: skip


@cache
def _pool(data: Path, *, is_long: bool) -> tuple[list[str], list[int]]:
    """Every sentence, with its markup, and each review's number of sentences."""
    if is_long:
        with gzip.open(data / "reviews" / "goodreads_long.jsonl.gz", "rt") as lines:
            texts = [json.loads(line)["review"] for line in lines]
    else:
        texts = []
        for path in sorted((data / "reviews" / "amazon").glob("*.csv")):
            with path.open(newline="", encoding="utf-8") as file:
                texts += [row["review_body"] for row in csv.DictReader(file)]
    split = [[text[start:end] for start, end in sentence_spans(text)] for text in texts]
    return [sentence for parts in split for sentence in parts], [len(p) for p in split if p]


def reviews(
    data: Path, *, books: int, first: int = 0, is_long: bool = False
) -> Iterator[tuple[object, ...]]:
    """Endless rows as long as Amazon's reviews, or Goodreads' popular ones. No two are equal."""
    sentences, lengths = _pool(data, is_long=is_long)
    chance = random.Random(first)
    for number in range(first, 10**12):
        text = " ".join(chance.choices(sentences, k=chance.choice(lengths)))
        book = chance.randrange(books)
        day = date(2010, 1, 1) + timedelta(chance.randrange(5000))
        yield (
            chance.randrange(10**7), f"R{number}", f"B{book:09}", f"Book {book}",
            chance.randint(1, 5), chance.randrange(9), f"{text} {number}", day,
        )  # fmt: skip


def write_corpus(path: Path, rows: Iterator[tuple[object, ...]], count: int) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        writer.writerows(islice(rows, count))
    return path
