"""A run is stopped at each of its writes in turn, as a kill or a full disk would stop it."""

import errno
import shutil
from itertools import count

import pandas as pd
import pytest

from bookemo.lake.integrity import find_damage
from bookemo.lake.storage import LocalStorage
from bookemo.lake.store import Store
from bookemo.lake.writer import writing
from bookemo.sources.removal import erase_forgotten, note_forgotten, undo_run
from bookemo.tables.catalog import PUBLIC_TABLES
from tests.lakes import analyse, build_lake, contents, land_files, review, write_csv


def night(store, folder):
    land_files(store, folder / "night", run_id="night", source="shop")


def undo(store, folder):
    with writing(store, "a test"):
        undo_run(store, "night")


def forget(store, folder):
    with writing(store, "a test"):
        note_forgotten(store, readers=["reader-1"], reviews=[], book_ids=[])
        erase_forgotten(store)


@pytest.fixture
def start(tmp_path, small_shards):
    """A lake, and a night that edits, adds, rejects, turns a rating into a review and merges."""
    rows = [review(0), review(1), review(2, text=""), review(3, title="Book zero")]
    store = build_lake(tmp_path / "start", write_csv(tmp_path / "a.csv", rows), source="shop")
    rows = [review(1, text="Dull."), review(2), review(4), review(5, title="")]
    write_csv(tmp_path / "night" / "reviews.csv", rows)
    books = [{"title": title, "isbn": "0141439513"} for title in ("Book 0", "Book zero")]
    write_csv(tmp_path / "night" / "books.csv", books)
    return store


def fail_from(patch, number):
    """Every write and deletion fails from the numbered one on, so nothing can tidy up."""
    calls = count()

    def failing(method):
        def call(self, path, *args, **options):
            is_change = method.__name__ == "write" or self.exists(path)
            if is_change and next(calls) >= number:
                raise OSError(errno.ENOSPC, "No space left on device")
            method(self, path, *args, **options)

        return call

    for name in ("write", "delete"):
        patch.setattr(LocalStorage, name, failing(getattr(LocalStorage, name)))


def assert_readable(store):
    for table in PUBLIC_TABLES:
        frame = pd.read_parquet(f"{store.location}/{table.name}", columns=list(table.key) or None)
        assert not table.key or not frame.duplicated().any()


@pytest.mark.parametrize("action", [night, undo, forget])
def test_after_a_fault_at_any_write_the_next_run_gives_the_same_tables(start, tmp_path, action):
    def run(store):
        action(store, tmp_path)
        analyse(store, action.__name__)

    def copy(name):
        return Store(shutil.copytree(start.location, tmp_path / name))

    if action is not night:
        night(start, tmp_path)
        analyse(start, "night")
    run(clean := copy("clean"))
    expected = contents(clean)
    for number in count():
        store = copy(f"stopped at {number}")
        with pytest.MonkeyPatch.context() as patch:
            fail_from(patch, number)
            try:
                run(store)
                break
            except OSError:
                pass
        assert_readable(store)
        run(store)
        assert contents(store) == expected, f"after a fault at write {number}"
        assert find_damage(store, deep=True) == []
    assert number > 10


def test_a_lake_whose_creation_was_stopped_is_finished_by_the_next_run(tmp_path):
    for number in range(len(PUBLIC_TABLES) + 3):
        store = Store(tmp_path / str(number))
        with pytest.MonkeyPatch.context() as patch, pytest.raises(OSError, match="No space"):
            fail_from(patch, number)
            with writing(store, "a test"):
                pass
        with writing(store, "a test"):
            assert_readable(store)
