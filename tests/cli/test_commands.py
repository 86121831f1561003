import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from bookemo.cli import app
from bookemo.lake.writer import writing
from bookemo.settings import Settings
from tests.commands import bookemo
from tests.lakes import build_lake, review, write_csv

ROOT = Path(__file__).parents[2]


def test_a_dry_run_names_the_columns_and_makes_no_lake(tmp_path):
    write_csv(tmp_path / "a.csv", [review(1)])
    printed = bookemo("import", "a.csv", "--dry-run", cwd=tmp_path)
    assert "reader=user_id" in printed
    assert not (tmp_path / "data_lake").exists()


def test_a_file_that_names_no_book_is_refused_before_anything_starts(tmp_path):
    write_csv(tmp_path / "a.csv", [{"text": "Fine.", "stars": 4}])
    assert "--book" in bookemo("import", "a.csv", cwd=tmp_path, status=1)
    assert "There is no lake" in bookemo("status", cwd=tmp_path, status=1)


def test_a_second_writer_is_refused_and_the_demo_keeps_off_real_lakes(tmp_path):
    store = build_lake(tmp_path / "data_lake", write_csv(tmp_path / "a.csv", [review(1)]))
    with writing(store, "the first"):
        assert "locked by the first" in bookemo("import", "a.csv", cwd=tmp_path, status=1)
    assert "real data" in bookemo("demo", "--lake", "data_lake", cwd=tmp_path, status=1)


def test_score_writes_a_row_for_each_row(tmp_path):
    write_csv(tmp_path / "a.csv", [review(1), review(2, text=""), review(3, text="Muy bueno")])
    bookemo("score", "a.csv", "--out", "out.parquet", cwd=tmp_path)
    scores = pd.read_parquet(tmp_path / "out.parquet")
    assert list(scores["review_id"]) == ["R1", "R2", "R3"]
    assert list(scores["sentiment"].notna()) == [True, False, False]


@pytest.fixture(scope="module")
def demo_lake(tmp_path_factory):
    return build_lake(tmp_path_factory.mktemp("demo") / "lake").location


def test_reading_commands_never_import_prefect(demo_lake, tmp_path):
    script = f"""
import sys
from bookemo.cli import app
for words in ("status", "show Dracula", "similar Dracula", "compare Dracula", "find --more fear",
              "recommend --like Dracula", "export --out csv", "report --out site"):
    assert not app([*words.split(), "--lake", {demo_lake!r}], standalone_mode=False), words
assert "prefect" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, capture_output=True)


def test_the_docs_name_every_command_and_setting_and_link_to_real_pages():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    for command in app.registered_commands:
        assert f"`bookemo {command.name or command.callback.__name__}" in readme
    settings = (ROOT / "docs" / "settings.md").read_text(encoding="utf-8")
    assert [name for name in Settings.model_fields if f"`{name}`" not in settings] == []
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for link in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), (page.name, link)


def test_a_prefect_server_that_is_down_is_named(tmp_path):
    write_csv(tmp_path / "a.csv", [review(1)])
    down = "http://127.0.0.1:9/api"
    printed = bookemo("import", "a.csv", cwd=tmp_path, status=1, PREFECT_API_URL=down)
    assert down in printed
