import json
import shutil

import pytest
from typer.testing import CliRunner

from bookemo.cli import app
from bookemo.errors import InputError
from bookemo.lake.store import Store
from bookemo.lake.writer import writing
from bookemo.report import details
from bookemo.report.folder import MANIFEST
from bookemo.report.site import write_report
from bookemo.sources.removal import erase_forgotten, note_forgotten
from bookemo.tables.catalog import BOOKS, SENTENCE_REACTIONS
from tests.lakes import analyse, build_lake, write_csv
from tests.report.awkward import SPOILED, review


def files(index):
    paths = (path for path in index.parent.rglob("*") if path.is_file())
    return {path.relative_to(index.parent).as_posix(): path for path in paths}


def everything(index):
    return "".join(path.read_text() for path in files(index).values())


def pages(index):
    return {name: path.read_text() for name, path in files(index).items() if name[0] != "."}


@pytest.fixture
def lake(awkward_lake, tmp_path):
    ignored = shutil.ignore_patterns("_report")
    return Store(shutil.copytree(awkward_lake.location, tmp_path / "lake", ignore=ignored))


def forget(store, *, readers=(), book_ids=()):
    with writing(store, "a test"):
        note_forgotten(store, readers=readers, reviews=(), book_ids=book_ids)
        erase_forgotten(store)
    analyse(store)


def test_spoilers_and_readers_are_in_no_file(awkward_lake, awkward_site):
    assert any(awkward_lake.read(SENTENCE_REACTIONS)["is_spoiler"].to_pylist())
    written = everything(awkward_site)
    assert "marmalade" in written
    assert [word for word in (*SPOILED, "reader-") if word in written] == []


def test_an_unchanged_lake_rewrites_nothing(lake):
    index = write_report(lake)
    times = {name: path.stat().st_mtime_ns for name, path in files(index).items() if name[0] != "."}
    write_report(lake)
    assert {name: files(index)[name].stat().st_mtime_ns for name in times} == times


def test_a_night_describes_only_its_books_and_ends_as_a_fresh_report_would(
    lake, tmp_path, monkeypatch
):
    monkeypatch.setattr(details, "BUCKET_BOOKS", 4)
    write_report(lake)
    night = [review(9, "Persuasion", "I laughed out loud at every page of this hilarious book.")]
    build_lake(lake.location, write_csv(tmp_path / "reviews.csv", night))
    described, voices_of = [], details.voices_of
    monkeypatch.setattr(
        details, "voices_of", lambda store, ids: described.extend(ids) or voices_of(store, ids)
    )
    updated = pages(write_report(lake))
    assert len(described) == 1
    assert updated == pages(write_report(lake, tmp_path / "fresh"))


def test_a_forgotten_reader_leaves_the_report(lake):
    assert "marmalade" in everything(write_report(lake))
    forget(lake, readers=["reader-5"])
    assert "marmalade" not in everything(write_report(lake))


def test_a_forgotten_book_leaves_the_report_with_its_files(lake, tmp_path, monkeypatch):
    monkeypatch.setattr(details, "BUCKET_BOOKS", 1)
    write_report(lake)
    ids = {row["title"]: row["book_id"] for row in lake.read(BOOKS).to_pylist()}
    forget(lake, book_ids=[ids["Persuasion"], ids[None]])
    index = write_report(lake)
    gone = ("Persuasion", "marmalade", ids["Persuasion"])
    assert [word for word in gone if word in everything(index)] == []
    assert pages(index) == pages(write_report(lake, tmp_path / "fresh"))


def test_an_interrupted_build_is_finished_by_the_next(lake, tmp_path, monkeypatch):
    index = write_report(lake)
    forget(lake, readers=["reader-5"])
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(details, "voices_of", lambda *_: 1 / 0)
        write_report(lake)
    write_report(lake)
    assert pages(index) == pages(write_report(lake, tmp_path / "fresh"))


def test_lost_and_damaged_files_come_back_and_others_are_left_alone(lake):
    index = write_report(lake)
    before = pages(index)
    index.unlink()
    (index.parent / "data" / "details-0.js").write_text("cut short")
    (index.parent / "data" / "notes.txt").write_text("mine")
    assert pages(write_report(lake)) == before | {"data/notes.txt": "mine"}


def test_a_folder_that_holds_anything_else_is_refused(lake, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "index.html").write_text("mine")
    with pytest.raises(InputError, match="not a bookemo report"):
        write_report(lake, tmp_path / "mine")
    assert [path.read_text() for path in (tmp_path / "mine").iterdir()] == ["mine"]
    with pytest.raises(InputError, match="cannot be written"):
        write_report(lake, tmp_path / "mine" / "index.html")


def test_a_damaged_list_of_files_is_named(lake):
    (write_report(lake).parent / MANIFEST).write_text("{")
    with pytest.raises(InputError, match="is damaged"):
        write_report(lake)


def test_a_frozen_snapshot_is_not_written_to(lake, tmp_path, monkeypatch):
    lake.write_state("lake", lake.marker() | {"is_frozen": True})
    monkeypatch.chdir(tmp_path)
    assert write_report(lake) == tmp_path / "report" / "index.html"


@pytest.mark.parametrize(
    ("options", "setting", "folder"),
    [([], "", "lake/_report"), ([], "set", "set"), (["--out", "given"], "set", "given")],
)
def test_the_command_writes_where_it_is_told(lake, tmp_path, monkeypatch, options, setting, folder):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BOOKEMO_REPORT", setting)
    result = CliRunner().invoke(app, ["report", "--lake", lake.location, "--json", *options])
    index = tmp_path / folder / "index.html"
    assert json.loads(result.stdout) == {"path": str(index), "url": index.as_uri()}
    assert index.exists()
