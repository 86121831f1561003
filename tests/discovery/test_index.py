import shutil

import numpy as np
import pytest

from benchmarks.large_lake import build_large_lake, neighbours_found
from bookemo import Lake
from bookemo.discovery import neighbours
from bookemo.discovery.index import STEPS, publish_similar, similar_is_current
from bookemo.discovery.library import Library
from bookemo.lake.store import Store
from bookemo.lake.writer import writing
from bookemo.tables.catalog import SIMILAR_BOOKS
from tests.discovery.shelves import add_rows, ids_of, lake_of, set_shares, titles


@pytest.fixture
def store(shelf, tmp_path):
    return Store(shutil.copytree(shelf.store.location, tmp_path / "lake"))


def test_the_table_agrees_with_the_command(shelf):
    rows = shelf.store.read(SIMILAR_BOOKS).to_pylist()
    for book_id in ids_of(shelf.store).values():
        stored = [row for row in rows if row["book_id"] == book_id]
        answers = shelf.similar(book_id)
        assert [row["rank"] for row in stored] == list(range(1, 8))
        assert [row["similar_book_id"] for row in stored] == [a["book_id"] for a in answers]
        assert [row["score"] for row in stored] == [a["score"] for a in answers]


def test_unchanged_inputs_change_no_file(store):
    before = store.storage.stamps()
    assert similar_is_current(store)
    assert publish_similar(store) == 8 * 7
    assert store.storage.stamps() == before


def test_new_shares_leave_the_books_indexes_alone(store):
    before = store.storage.stamps()
    set_shares(store, {"Crypt": {"amusement": 0.9}, "Punting": {"amusement": 0.9}})
    assert not similar_is_current(store)
    assert titles(Lake(store.location).similar("Crypt", by="feelings")) == ["Punting"]
    publish_similar(store)
    changed = {path for path, stamp in store.storage.stamps().items() if stamp != before[path]}
    folders = {path.split("/")[-2] for path in changed}
    assert folders == {"book_reactions", "book_feelings", "similar_books"}


def test_only_new_descriptions_are_scored_for_tone(store, monkeypatch):
    monkeypatch.setattr("bookemo.scoring.polarity.polarity_of", lambda texts: [0.9] * len(texts))
    add_rows(store, "more", [{"title": "Kim", "description": "A road.", "pages": 300}])
    publish_similar(store)
    assert titles(Lake(store.location).find(more="tone", top=3)) == ["Punting", "Kim", "Tea Time"]


def ask(lake):
    return lake.similar("Crypt"), lake.find(more="tone", less="sad"), lake.recommend(like="Widow")


def test_a_lake_without_indexes_gives_the_same_answers_and_is_not_written_to(shelf, store):
    for folder in ("_steps", "_state"):
        shutil.rmtree(store.storage.full_path(folder))
    store.write_state("lake", {"format_version": 1, "is_frozen": True})
    before = store.storage.stamps()
    assert ask(Lake(store.location)) == ask(shelf)
    assert store.storage.stamps() == before


def test_a_damaged_index_is_done_without_and_then_rebuilt_the_same(shelf, store):
    indexes = [table for step in STEPS for table in step.tables if table is not SIMILAR_BOOKS]
    for table in indexes:
        store.storage.write(store.path(table), b"PAR1 cut off")
    assert ask(Lake(store.location)) == ask(shelf)
    assert not similar_is_current(store)
    with writing(store, "a test"):
        publish_similar(store)
    for path in map(store.path, indexes):
        assert store.storage.read(path) == shelf.store.storage.read(path)


def test_an_empty_lake_and_a_lone_book_have_no_pairs(tmp_path):
    with writing(store := Store(tmp_path / "lake"), "a test"):
        assert publish_similar(store) == 0
    lake = Lake(lake_of(tmp_path, [{"title": "Kim"}]).location)
    assert publish_similar(store) == 0
    assert lake.similar("Kim") == lake.find(like="Kim") == lake.recommend(like="Kim") == []


def test_a_large_lake_gets_nearly_the_true_neighbours(tmp_path, monkeypatch):
    monkeypatch.setattr(neighbours, "EXACT_BOOKS", 100)
    store = build_large_lake(tmp_path / "lake", books=1_500, reviews=6_000)
    found, scores = neighbours_found(Library(store))
    assert found > 0.8
    assert 0.95 < scores < 1.001
    rows = store.read(SIMILAR_BOOKS).to_pydict()
    pairs = set(zip(rows["book_id"], rows["similar_book_id"], strict=True))
    assert len(pairs) == 15_000
    assert all(book != other for book, other in pairs)
    assert (np.diff(np.reshape(rows["score"], (-1, 10))) <= 0).all()
