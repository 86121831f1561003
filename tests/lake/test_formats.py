"""Lakes of every released format must open. Never rebuild a fixture: add one for a new format."""

import shutil
from pathlib import Path

import pytest

from bookemo import Lake
from bookemo.lake.store import FORMAT_VERSION, Store
from bookemo.tables.catalog import REVIEW_SCORES, REVIEWS
from tests.lakes import analyse, column, land_files


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def released(request, tmp_path):
    return shutil.copytree(Path(__file__).with_name(f"format_{request.param}"), tmp_path / "copy")


def test_it_opens_whole(released):
    lake = Lake(released / "lake")
    status = lake.status(deep=True)
    assert status["problems"] == []
    expected = {"books": 2, "reviews": 6, "ratings": 1, "review_scores": 6, "quarantine": 1}
    assert {name: len(lake.table(name)) for name in expected} == expected
    assert all(len(lake.table(name)) == count for name, count in status["tables"].items())
    assert lake.show("0141439580")["title"] == "Emma"


def test_it_goes_on_with_the_same_ids(released):
    store = Store(released / "lake")
    before = store.read(REVIEWS)
    landed, _ = land_files(store, released / "reviews.csv")
    analyse(store)
    assert (landed.kept, landed.duplicates) == (0, 7)
    assert store.read(REVIEWS).equals(before)
    assert column(store, REVIEW_SCORES, "review_id") == before["review_id"].to_pylist()
    assert Lake(store.location).status()["stale"] == []
