"""The data folder's files, with counts taken by other means than bookemo's readers."""

import csv
import gzip
import json

import pyarrow.parquet as pq
import pytest

from bookemo.lake.store import Store
from bookemo.sources.titles import title_key
from bookemo.tables.catalog import BOOKS, QUARANTINE, REVIEWS
from bookemo.text.markup import to_plain
from tests.lakes import land_files
from tests.sources.imports import imported, refusal


def csv_rows(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def lines(path):
    return path.read_bytes().rstrip(b"\r\n").count(b"\n") + 1


@pytest.mark.parametrize(
    "name, options, count",
    [
        ("amazon", {}, lambda path: sum(len(csv_rows(file)) for file in path.iterdir())),
        ("amazon_2014.json", {}, lines),
        ("goodreads_clipped.csv", {}, lambda path: len(csv_rows(path))),
        ("goodreads_no_book.parquet", {"book": "X"}, lambda path: pq.read_metadata(path).num_rows),
        ("multilingual", {"book_per_file": True}, lambda p: sum(lines(f) - 1 for f in p.iterdir())),
    ],
)
def test_every_review_is_read(data, name, options, count):
    path = data / "reviews" / name
    result = imported(path, **options)
    assert (len(result.reviews), result.rejects) == (count(path), [])
    assert not any(result.column("description"))


def test_a_file_of_one_book_asks_for_it(data):
    path = data / "reviews" / "Leviathan.CSV"
    assert "--book TITLE" in refusal(path)
    rows = [row for row in csv_rows(path) if row["review"].strip() or row["ratings_given"]]
    stars = [float(row["ratings_given"][7]) if row["ratings_given"] else None for row in rows]
    assert imported(path, book="Leviathan").column("stars") == stars


def test_exports(data):
    for path in (data / "exports").iterdir():
        rows, result = csv_rows(path), imported(path)
        stars = [float(row.get("My Rating") or row.get("Star Rating") or 0) for row in rows]
        assert list(filter(None, result.column("stars"))) == list(filter(None, stars))
        assert (len(result.books), result.rejects) == (len(rows), [])
        for note in filter(None, (row.get("Private Notes") for row in rows)):
            assert note not in result.stored


def test_kaggles_malformed_lines_are_set_aside(data, tmp_path):
    path, store = data / "books" / "kaggle_goodreads.csv", Store(tmp_path)
    landed, _ = land_files(store, path)
    numbered = enumerate(path.read_bytes().splitlines(), 1)
    assert (landed.book_rows, landed.quarantined) == (11_123, 4)
    assert store.read(QUARANTINE)["line"].to_pylist() == [
        number for number, line in numbered if line.count(b",") != 11
    ]


def test_googles_books(data):
    path = data / "books" / "google_7k.csv"
    result = imported(path)
    assert [book["isbn13"] for book in result.books] == [row["isbn13"] for row in csv_rows(path)]


@pytest.mark.parametrize("order", ["books first", "reviews first", "one folder"])
def test_colliding_ids_put_no_review_on_a_wrong_book(data, tmp_path, order):
    listed, reviewed = data / "books/goodbooks_10k.csv", data / "reviews/goodreads_long.jsonl.gz"
    paths = [listed, reviewed] if order == "books first" else [reviewed, listed]
    if order == "one folder":
        (folder := tmp_path / "both").mkdir()
        for path in paths:
            (folder / path.name).write_bytes(path.read_bytes())
        paths = [folder]
    store = Store(tmp_path / "lake")
    for path in paths:
        land_files(store, path)
    titles = dict(zip(*store.read(BOOKS, ["book_id", "title"]).to_pydict().values(), strict=True))
    rows = [json.loads(line) for line in gzip.decompress(reviewed.read_bytes()).splitlines()]
    assert sorted(
        (row["text"], title_key(titles[row["book_id"]])) for row in store.read(REVIEWS).to_pylist()
    ) == sorted((to_plain(row["review"]).text, title_key(row["title"])) for row in rows)
    assert 10_000 <= len(titles) < 10_050  # most of the 102 reviewed books are among the listed
