from datetime import UTC, datetime, timedelta

import pytest
from typer.testing import CliRunner

from bookemo.cli import app
from bookemo.errors import InputError
from bookemo.lake.store import Store
from bookemo.lake.writer import writing
from bookemo.status import lake_status
from bookemo.tables.catalog import RUNS


def lake_with_runs(folder, **hours_ago):
    store, now = Store(folder), datetime.now(UTC)
    rows = [
        {"run_id": command, "command": command, "step": "run", "status": "completed", "seconds": 1}
        | {"started_at": now - timedelta(hours=hours)}
        | dict.fromkeys(("rows_in", "rows_kept", "rows_rejected", "rows_duplicate"), 0)
        for command, hours in hours_ago.items()
    ]
    with writing(store, "a test"):
        store.write(RUNS, RUNS.from_dicts(rows))
    return store


@pytest.fixture
def store(tmp_path):
    return lake_with_runs(tmp_path, refresh=3)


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


@pytest.mark.parametrize(
    ("hours_ago", "has_list", "options", "status", "said"),
    [
        ({"import": 1}, True, [], 1, "No refresh completed within 26h: none ever has"),
        ({"import": 1}, False, ["--of", "refresh"], 1, "No refresh completed"),
        ({"import": 1}, False, [], 0, "counted imports"),
        ({"import": 1}, True, ["--of", "import"], 0, "Last runs"),
        ({"import": 30, "undo": 1}, False, [], 1, "No import completed"),
        ({"refresh": 30, "import": 1}, False, [], 1, "No refresh completed"),
    ],
)
def test_an_import_stands_in_for_a_night_only_where_none_is_expected(
    tmp_path, monkeypatch, hours_ago, has_list, options, status, said
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BOOKEMO_LAKE", "lake")
    lake_with_runs(tmp_path / "lake", **hours_ago)
    if has_list:
        (tmp_path / "books.txt").write_text("Emma\n")
    result = CliRunner().invoke(app, ["status", "--max-age", "26h", *options])
    assert (result.exit_code, said in result.output) == (status, True), result.output
