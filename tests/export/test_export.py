import csv
import hashlib
import json
from datetime import UTC, datetime

import pandas as pd
import pytest
from typer.testing import CliRunner

from bookemo.api import Lake
from bookemo.cli import app
from bookemo.errors import InputError, LakeError
from bookemo.export import folder as folder_module
from bookemo.lake.writer import writing
from bookemo.tables import catalog
from bookemo.text.spreadsheet import unescape_cell
from tests.profiles.made_lakes import FUNNY, SAD, make_lake, readers, review

TEXTS = ["=1+1", " @once", "-ish", 'Naïve, "odd"\nlines', "\tindented"]
WHEN = datetime(2024, 5, 17, 9, 30, tzinfo=UTC)


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    own = {"reader_id": "u-secret", "source_review_id": "R-secret", "written_at": WHEN}
    spans = [{"start": 0, "end": 2}]
    shop = [review("emma", FUNNY, text=text, spoiler_spans=spans, **own) for text in TEXTS]
    shop += readers("emma", 24, {FUNNY: 0.5}) + readers("tess", 25, {SAD: 0.4})
    club = [review("emma", SAD, **own), review("kim", reader_id="u-2", is_advance_copy=True)]
    folder = tmp_path_factory.mktemp("lake")
    store = make_lake(folder, shop, club=club, titles={"kim": "+Kim"})
    rejected = [{"reason": "no_book", "text": "A secret.", "reader_id": "u-secret"}]
    store.write(catalog.QUARANTINE, catalog.QUARANTINE.from_dicts(rejected))
    return Lake(folder)


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_csv_has_the_papers_files_and_no_formula(lake, tmp_path):
    result = CliRunner().invoke(
        app, ["export", str(tmp_path), "--json", "--lake", lake.store.location]
    )
    assert json.loads(result.stdout)["rows"]["reviews"] == 56
    assert [len(read(tmp_path / f"{name}.csv")) for name in ("books", "users")] == [3, 2]
    rows = read(tmp_path / "reviews.csv")
    assert not any(cell.lstrip()[:1] in tuple("=+-@") for row in rows for cell in row.values())
    assert [unescape_cell(row["text"]) for row in rows[2:7]] == TEXTS
    assert (rows[2]["written_at"], rows[2]["source"]) == ("2024-05-17 09:30:00", "shop")
    assert json.loads(rows[2]["spoiler_spans"]) == [{"start": 0, "end": 2}]


def test_every_table_on_request_and_an_empty_one_has_its_header(lake, tmp_path):
    assert len(lake.export(tmp_path, tables="all")["rows"]) == len(catalog.PUBLIC_TABLES)
    assert "rating_id" in pd.read_csv(tmp_path / "ratings.csv")
    with pytest.raises(InputError, match='no table "nope"'):
        lake.export(tmp_path, tables="books, nope")


def test_a_selection_reaches_every_table(lake, tmp_path):
    rows = lake.export(tmp_path, tables="all", source="club", advance_copies=False)["rows"]
    names = ("reviews", "review_scores", "sentence_reactions", "users", "book_profiles")
    assert [rows[name] for name in names] == [1] * 5
    shown = lake.show("emma", source="club")["reactions"]
    exported = pd.read_csv(tmp_path / "book_reactions.csv")
    assert exported["lift"].tolist() == [row["lift"] for row in shown]


def test_a_snapshot_is_a_frozen_lake_with_checksums_and_no_key(lake, tmp_path):
    manifest = lake.export(tmp_path, format="parquet")
    snapshot = Lake(tmp_path)
    assert snapshot.show("emma") == lake.show("emma")
    assert not snapshot.status()["problems"]
    assert [path.name for path in (tmp_path / "_state").glob("*.*")] == ["lake.json"]
    assert len(manifest["sha256"]) > len(catalog.PUBLIC_TABLES)
    for name, checksum in manifest["sha256"].items():
        assert hashlib.sha256((tmp_path / name).read_bytes()).hexdigest() == checksum
    with pytest.raises(LakeError, match="frozen"), writing(snapshot.store, "a test"):
        pass


def test_without_text_and_readers_nothing_leads_back_and_votes_hold(lake, tmp_path):
    lake.export(tmp_path, format="parquet", text=False, readers=False)
    everything = "".join(pd.read_parquet(path).to_csv() for path in tmp_path.rglob("*.parquet"))
    reviews = lake.table("reviews")
    traces = [
        "secret",
        "synthetic",
        "05-17",
        *reviews["review_id"],
        *map(str, reviews["text_hash"]),
    ]
    assert not [trace for trace in traces if trace in everything]
    for options in ({}, {"since": "2024"}):
        shown, whole = Lake(tmp_path).show("emma", **options), lake.show("emma", **options)
        assert shown["reactions"] == whole["reactions"]
        assert shown["fans"]["out_of"] == whole["fans"]["out_of"]


def test_only_an_earlier_export_is_replaced(lake, tmp_path):
    lake.export(tmp_path, format="parquet")
    lake.export(tmp_path, tables="books")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["books.csv", "manifest.json"]
    (tmp_path / "notes.txt").write_text("mine")
    for out in (tmp_path, tmp_path / "notes.txt", f"{lake.store.location}/books"):
        with pytest.raises(InputError, match="folder"):
            lake.export(out)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_failed_export_leaves_the_earlier_one(lake, tmp_path, monkeypatch):
    lake.export(tmp_path, tables="books")
    monkeypatch.setattr(folder_module, "_checksum", lambda path: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        lake.export(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["books.csv", "manifest.json"]


def test_an_export_of_a_stripped_snapshot_says_what_it_lacks(lake, tmp_path):
    lake.export(tmp_path / "first", format="parquet", text=False)
    manifest = Lake(tmp_path / "first").export(tmp_path / "second")
    assert (manifest["has_text"], manifest["has_readers"]) == (False, True)
