import gzip
import json
from itertools import permutations

import pytest

from bookemo.errors import InputError
from bookemo.lake.store import Store
from bookemo.sources.matching import Naming, Override, match_books
from bookemo.sources.overrides import load_overrides, save_overrides
from bookemo.tables.catalog import BOOKS, REVIEWS
from tests.lakes import land_files
from tests.sources.imports import saved


def books_of(*mentions, overrides=()):
    """For each mention, the position of the first that is the same book."""
    blank = dict.fromkeys(Naming._fields) | {"source": "a"}
    named = [Naming(**blank | {"mention_id": str(n)} | m) for n, m in enumerate(mentions)]
    ids = [match.book_id for match in match_books(named, overrides)]
    return [ids.index(book_id) for book_id in ids]


def book(title, author=None, **ids):
    return {"title_key": title, "author_key": author, **ids}


def test_a_title_alone_joins_only_one_candidate():
    assert books_of(book("poems", "keats j"), book("poems")) == [0, 0]
    assert books_of(book("poems", "keats j"), book("poems", "poe e"), book("poems")) == [0, 1, 2]


def test_two_works_never_become_one():
    works = [book("poems", "keats j", goodreads_work_id=work) for work in "12"]
    assert books_of(*works) == [0, 1]


def test_a_series_name_given_for_each_volume_does_not_chain_them():
    volumes = [book(f"saga vol {n}", "poe e", isbn13=n, goodreads_book_id=n) for n in "12"]
    shortened = [book("saga", "poe e", isbn13=n) for n in "12"]
    assert books_of(*volumes, *shortened) == [0, 1, 0, 1]


def test_a_subtitle_on_one_edition_does_not_keep_editions_apart():
    full = book("walden or life in the woods", "thoreau h", isbn13="1", goodreads_book_id="1")
    assert books_of(full, *(book("walden", "thoreau h", isbn13=n) for n in "12")) == [0, 0, 0]


def test_two_files_of_a_folder_may_number_their_books_alike():
    listed = [book("emma", "austen j", source_book_id="1"), book("kim", "k r", source_book_id="2")]
    reviewed = [book("kim", source_book_id="1"), book("emma", source_book_id="2")]
    assert books_of(*listed, *reviewed) == [0, 1, 1, 0]


def test_overrides_join_and_split():
    mentions = [book("emma", "austen j", isbn13=n) for n in "12"] + [book("kim", isbn13="3")]
    assert books_of(*mentions, overrides=[Override("split", ["isbn:2"])]) == [0, 1, 2]
    assert books_of(*mentions, overrides=[Override("join", ["isbn:2", "title:kim"])]) == [0, 0, 0]


def test_the_overrides_file_takes_keys_as_people_type_them(tmp_path):
    content = (
        "# mine\nJOIN ISBN: 0-14-143958-0; Title:The Emma|Jane Austen  # one book\n\n"
        "split asin:b000000001;title:emma|austen j\n"
    )
    store = Store(tmp_path / "lake")
    save_overrides(store, saved(tmp_path, content, "overrides.txt"))
    assert load_overrides(store) == [
        ("join", ["isbn:9780141439587", "title:emma|austen j"]),
        ("split", ["asin:B000000001", "title:emma|austen j"]),
    ]


@pytest.mark.parametrize(
    "line",
    ["merge a:1; b:2", "join title:emma", "split isbn:123", "split asin:A1 asin:B2", "split x:1"],
)
def test_a_bad_override_names_its_line(tmp_path, line):
    with pytest.raises(InputError, match="line 2"):
        save_overrides(Store(tmp_path / "lake"), saved(tmp_path, f"\n{line}\n", "overrides.txt"))


UCSD = {
    "reviews": [
        {
            "user_id": f"{n:032x}", "book_id": str(n), "review_id": f"{n + 9:032x}", "rating": 4,
            "review_text": f"Of edition {n}", "date_added": "Fri Aug 25 13:55:02 -0700 2017",
            "date_updated": "Sat Aug 26 13:55:02 -0700 2017", "read_at": "", "n_votes": 0,
        }
        for n in (1, 2, 3)
    ],
    "books": [
        {
            "isbn": "", "series": ["7"], "asin": "", "average_rating": "4.02", "isbn13": "",
            "popular_shelves": [{"count": "9", "name": "to-read"}, {"count": "3", "name": "sf"}],
            "description": "", "authors": [{"author_id": author, "role": ""}], "num_pages": "",
            "url": f"https://www.goodreads.com/book/show/{n}", "book_id": n, "work_id": work,
            "title": title, "title_without_series": title,
        }
        for n, work, title, author in (
            ("1", "8", "Emma", "5"), ("2", "8", "Emma", "5"), ("3", "9", "Kim", "6"),
        )
    ],
    "authors": [
        {"average_rating": "4.1", "author_id": n, "name": name, "ratings_count": "12"}
        for n, name in (("5", "Jane Austen"), ("6", "Rudyard Kipling"))
    ],
}  # fmt: skip
TRIMMED = {"user_id", "book_id", "review_text", "work_id", "title", "authors", "author_id", "name"}


@pytest.mark.parametrize("order", list(permutations(UCSD)), ids="-".join)
@pytest.mark.parametrize("kept", [None, TRIMMED], ids=["whole", "trimmed"])
def test_ucsds_three_files_join_in_any_order(tmp_path, order, kept):
    store = Store(tmp_path / "lake")
    for name in order:
        rows = ({key: row[key] for key in row if not kept or key in kept} for row in UCSD[name])
        content = gzip.compress("".join(json.dumps(row) + "\n" for row in rows).encode())
        _, reading = land_files(store, saved(tmp_path, content, f"{name}.json.gz"))
        assert not reading.refusals
    books = {row["book_id"]: row for row in store.read(BOOKS).to_pylist()}
    assert len(books) == 2
    assert {
        row["text"]: (books[row["book_id"]]["title"], *books[row["book_id"]]["authors"])
        for row in store.read(REVIEWS).to_pylist()
    } == {
        "Of edition 1": ("Emma", "Jane Austen"),
        "Of edition 2": ("Emma", "Jane Austen"),
        "Of edition 3": ("Kim", "Rudyard Kipling"),
    }
    assert kept or all(row["genres"] == ["science fiction"] for row in books.values())
