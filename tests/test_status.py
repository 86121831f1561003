from datetime import UTC, datetime, timedelta

import pytest

from bookemo.errors import InputError
from bookemo.lake.store import Store
from bookemo.lake.writer import writing
from bookemo.status import lake_status
from bookemo.tables.catalog import RUNS


@pytest.fixture
def store(tmp_path):
    """A lake whose last night ended three hours ago."""
    store = Store(tmp_path)
    row = {"run_id": "night", "command": "refresh", "step": "run", "status": "completed"}
    row |= {"started_at": datetime.now(UTC) - timedelta(hours=3), "seconds": 1}
    with writing(store, "a test"):
        store.write(RUNS, RUNS.from_dicts([row]))
    return store


@pytest.mark.parametrize(
    ("age", "is_fresh"),
    [("4h", True), ("2 HRS", False), ("200 minutes", True), ("90m", False), ("1 week", True)],
)
def test_an_age_is_read_in_its_usual_spellings(store, age, is_fresh):
    assert (not lake_status(store, max_age=age)["problems"]) == is_fresh


@pytest.mark.parametrize("age", ["1 month", "2mo", "500ms", "1 decade"])
def test_another_unit_is_not_taken_for_the_one_with_its_first_letter(store, age):
    with pytest.raises(InputError, match="is not an age"):
        lake_status(store, max_age=age)
