import random

import pytest

from bookemo.evaluation import genre_models
from bookemo.evaluation.genres import described_books, predict_missing_genres
from bookemo.lake.store import Store
from bookemo.tables.catalog import BOOKS
from tests.lakes import land_files

WORDS = {
    "Fantasy": ["dragon", "wizard", "spell", "kingdom"],
    "Crime;Thriller": ["murder", "detective", "alibi", "clue"],
}
UNLABELLED = [
    ("Wings", "A wizard, a dragon and a spell.", ""),
    ("Knives", "A detective finds a clue to a murder.", ""),
    ("Blank", "Zzz.", ""),
]


def labelled_books(count):
    draw = random.Random(0)
    return [
        (f"Tale {genres[0]}{n}", f"Story {n} of {' '.join(draw.sample(words, 3))}", genres)
        for n in range(count // 2)
        for genres, words in WORDS.items()
    ]


@pytest.fixture
def land(tmp_path, write_csv):
    def run(books, pages=100):
        header = ("title", "description", "genres", "pages")
        store = Store(tmp_path / "lake")
        land_files(store, write_csv([(*book, pages) for book in books], header, "books.csv"))
        return store

    return run


def predicted(store):
    books = store.read(BOOKS).to_pylist()
    return {book["title"]: set(book["genres"]) for book in books if book["is_genre_predicted"]}


def test_missing_genres_are_filled_marked_and_never_learnt_from(land):
    store = land(labelled_books(40) + UNLABELLED)
    assert predict_missing_genres(store) == 2
    assert predicted(store) == {"Wings": {"Fantasy"}, "Knives": {"Crime", "Thriller"}}
    assert len(described_books(store)[0]) == 40


def test_only_a_change_of_descriptions_or_genres_fits_again(land, monkeypatch):
    books = labelled_books(40) + UNLABELLED
    predict_missing_genres(land(books))
    with monkeypatch.context() as patch:
        patch.delattr(genre_models, "best_genre_model")
        store = land(books, pages=200)
        assert predict_missing_genres(store) == 0
        assert predicted(store).keys() == {"Wings", "Knives"}
    land([(*UNLABELLED[0][:2], "Poetry")])
    assert predict_missing_genres(store) == 1
    assert predicted(store).keys() == {"Knives"}


def test_too_few_books_fill_nothing(land):
    store = land(labelled_books(10) + UNLABELLED)
    assert (predict_missing_genres(store), predicted(store)) == (0, {})


def test_descriptions_that_say_nothing_of_genre_fill_nothing(land):
    books = labelled_books(200)
    shuffled = random.Random(1).sample([genres for _, _, genres in books], len(books))
    store = land([(*book[:2], g) for book, g in zip(books, shuffled, strict=True)] + UNLABELLED)
    assert (predict_missing_genres(store), predicted(store)) == (0, {})


def test_the_trees_rules_say_what_it_does():
    books = {f"book {n} dragon": ["Fantasy"] for n in range(8)}
    books |= {f"book {n}": ["Crime"] for n in range(6)}
    tree = genre_models.GenreTree(genre_models.GenreExamples.gather(books, 0), 0)
    assert tree.rules() == ['if "dragon": Fantasy (8 books)', "else: Crime (6 books)"]
    assert tree.predict(["A dragon"]) == [["Fantasy"]]
