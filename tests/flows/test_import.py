import json

import duckdb
import pandas as pd
import polars as pl
import requests

from bookemo.lake.store import Store
from bookemo.tables.catalog import BOOK_PROFILES, REVIEWS, RUNS
from tests.commands import bookemo as run_alone
from tests.lakes import column, file_bytes, review, write_csv


def test_the_demo_runs_with_no_server_and_ends_with_a_profile_and_the_report(tmp_path):
    printed = run_alone("demo", cwd=tmp_path)
    store = Store(tmp_path / "demo_lake")
    assert store.count(REVIEWS) >= 300
    assert len(set(column(store, BOOK_PROFILES, "mood"))) >= 4
    assert store.count(BOOK_PROFILES) >= 12
    assert "Dracula" in printed
    assert f"Report: {tmp_path}/demo_lake/_report/index.html" in printed
    assert not (tmp_path / "data_lake").exists()


def test_a_refused_file_fails_the_run_while_the_others_land(bookemo, api, tmp_path):
    write_csv(tmp_path / "in" / "a.csv", [review(1), review(2), review(3, title="")])
    (tmp_path / "in" / "b.csv").write_text('title,text\nEmma,"It was cut o')
    printed = bookemo("import", "in", status=1)
    assert "b.csv is cut off" in printed
    assert "Read 3 rows: 2 new reviews, 1 set aside in quarantine." in printed
    assert len(printed.splitlines()) < 12

    runs = {row["step"]: row for row in Store(tmp_path / "data_lake").read(RUNS).to_pylist()}
    assert (runs["run"]["status"], runs["polarity"]["rows_in"]) == ("failed", 2)
    for row in runs.values():
        assert row["rows_in"] == row["rows_kept"] + row["rows_rejected"] + row["rows_duplicate"]

    def newest(kind, **query):
        return requests.post(f"{api}/{kind}/filter", json=query, timeout=30).json()

    (flow_run,) = newest("flow_runs", sort="START_TIME_DESC", limit=1)
    assert flow_run["state_type"] == "FAILED"
    artifacts = newest("artifacts", flow_runs={"id": {"any_": [flow_run["id"]]}})
    tables = {a["key"]: json.loads(a["data"]) for a in artifacts if a["type"] == "table"}
    assert {"land", "language", "clean", "polarity", "emotions"} < {
        row["step"] for row in tables["step-counts"]
    }
    assert {row["table"] for row in tables["check-results"]} == {
        "books",
        "reviews",
        "review_scores",
    }


def test_undo_and_forget_reach_the_tables_and_the_report(bookemo, tmp_path):
    def report_text():
        return "".join(path.read_text() for path in tmp_path.glob("data_lake/_report/**/*.js"))

    store = Store(tmp_path / "data_lake")
    write_csv(tmp_path / "a.csv", [review(1, title="Zeppelins"), review(2)])
    bookemo("import", "a.csv")
    bookemo("import", write_csv(tmp_path / "b.csv", [review(3, title="Mistaken")]))
    bookemo("report")
    assert "Mistaken" in report_text()
    assert ": 1 review, what it said of 1 book." in bookemo("undo", "last")
    assert "already taken back" in bookemo("undo", "last", status=1)
    assert "Zeppelins" in report_text()
    assert "nearest" in bookemo("forget", "--book", "Zepelins", status=1)
    bookemo("forget", "--book", "Zeppelins")
    assert column(store, BOOK_PROFILES, "title") == ["Book 0"]
    assert "Zeppelins" not in report_text()
    assert "Mistaken" not in report_text()


def test_the_amazon_set_twice(bookemo, data, tmp_path):
    bookemo("import", data / "reviews" / "amazon")
    for table, count in {"reviews": 36_159, "review_scores": 36_159, "book_profiles": 95}.items():
        folder = tmp_path / "data_lake" / table
        assert len(pd.read_parquet(folder)) == len(pl.read_parquet(folder)) == count
        assert duckdb.sql(f"SELECT count(*) FROM '{folder}/**/*.parquet'").fetchall() == [(count,)]
    before = file_bytes(Store(tmp_path / "data_lake"))
    assert "Scored 0 texts" in bookemo("import", data / "reviews" / "amazon")
    assert file_bytes(Store(tmp_path / "data_lake")) == before
