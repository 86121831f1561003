from pathlib import Path

import pyarrow.parquet as pq
import pytest

from bookemo.errors import InputError
from bookemo.lake.runs import Run, recording
from bookemo.lake.writer import writing
from bookemo.sources.removal import erase_forgotten, find_run, note_forgotten, undo_run
from bookemo.summary import taken_back
from bookemo.tables.catalog import BOOKS, RATINGS, REVIEWS
from tests.lakes import analyse, build_lake, column, contents, land_files, review, write_csv

SECRET = "Zeppelins made me laugh out loud."
ROWS = [
    review(0, text=SECRET, title="Airships"),
    *(review(number) for number in range(1, 5)),
    review(5, text=""),
]


@pytest.fixture
def lake(tmp_path, small_shards):
    return build_lake(tmp_path / "lake", write_csv(tmp_path / "in.csv", ROWS))


def land(lake, run_id, rows, name="in.csv"):
    landed, _ = land_files(lake, write_csv(Path(lake.location).parent / name, rows), run_id=run_id)
    analyse(lake, run_id)
    return landed


def undo(lake, run_id):
    with writing(lake, "a test"):
        undo_run(lake, run_id)
    analyse(lake, f"undo {run_id}")


def forget(lake, readers=(), reviews=(), book_ids=()):
    with writing(lake, "a test"):
        note_forgotten(lake, readers=readers, reviews=reviews, book_ids=book_ids)
        erase_forgotten(lake)
    analyse(lake, "forget")


def everything_stored(lake):
    files = Path(lake.location).rglob("*.parquet")
    return "".join(str(pq.ParquetFile(path).read().to_pylist()) for path in files).lower()


def test_undo_restores_every_table(lake):
    before = contents(lake)
    edits = [review(1, text="Edited."), review(5), review(8, title="New"), review(9, title="")]
    land(lake, "mistake", edits)
    assert contents(lake)["reviews"] != before["reviews"]
    undo(lake, "mistake")
    assert contents(lake) | {"profile_history": None} == before | {"profile_history": None}


def test_undo_leaves_what_later_runs_did(lake):
    land(lake, "a", [review(1, text="A."), review(8, title="New")])
    land(lake, "b", [review(1, text="B."), review(9, title="New")])
    undo(lake, "a")
    assert column(lake, REVIEWS, "text")[1] == "B."
    assert "New" in column(lake, BOOKS, "title")
    undo(lake, "b")
    assert column(lake, REVIEWS, "text")[1] == ROWS[1]["text"]
    assert "New" not in column(lake, BOOKS, "title")


def test_undo_parts_books_that_the_run_had_merged(lake):
    land(lake, "editions", [{"goodreads_book_id": n, "text": "Fine."} for n in (1, 2)], "e.csv")
    before = column(lake, REVIEWS, "book_id")
    land(lake, "works", [{"goodreads_book_id": n, "work_id": 7} for n in (1, 2)], "w.csv")
    assert column(lake, REVIEWS, "book_id") != before
    undo(lake, "works")
    assert column(lake, REVIEWS, "book_id") == before


@pytest.mark.parametrize("what", ["reader", "reader_id", "review", "book"])
def test_what_is_forgotten_is_nowhere_and_does_not_come_back(lake, what):
    land(lake, "edit", [ROWS[0] | {"rating": 5}])
    first = lake.read(REVIEWS).to_pylist()[0]
    asked = {
        "reader": {"readers": ["reader-0"]},
        "reader_id": {"readers": [first["reader_id"]]},
        "review": {"reviews": ["R0"]},
        "book": {"book_ids": [first["book_id"]]},
    }
    forget(lake, **asked[what])
    assert land(lake, "again", ROWS).forgotten == 1
    assert land(lake, "renamed", ROWS[:1], "renamed.csv").forgotten == 1
    assert (lake.count(REVIEWS), lake.count(RATINGS)) == (4, 1)
    stored = everything_stored(lake)
    traces = ["zeppelin", first["review_id"], first["reader_id"]]
    traces += ["airships", first["book_id"]] * (what == "book")
    assert [trace for trace in traces if trace in stored] == []


def test_forgetting_someone_unknown_is_an_error_that_does_not_repeat_the_name(lake):
    with pytest.raises(InputError, match="No reader") as raised:
        forget(lake, readers=["reader-99"])
    assert "reader-99" not in str(raised.value)


def test_no_readers_name_is_stored(lake):
    land(lake, "bad", [review(7, title="")])
    assert "reader-" not in everything_stored(lake)


def record(lake, command, run_id, errors=()):
    run = Run(command, lake.location, run_id=run_id, errors=list(errors))
    with writing(lake, "a test"), recording(lake, run):
        run.count("land", kept=int(command == "import"))


def test_a_second_undo_of_last_is_refused_unless_the_first_was_cut_short(lake):
    for number, run_id in enumerate(("first", "second"), 8):
        land(lake, run_id, [review(number)])
        record(lake, "import", run_id)
    undo(lake, find_run(lake, "last"))
    record(lake, "undo", "cut-short", errors=["The disk is full."])
    assert find_run(lake, "last") == "second"
    record(lake, "undo", "finished")
    with pytest.raises(InputError, match=r"second, is already taken back.*bookemo undo first$"):
        find_run(lake, "last")
    undo(lake, find_run(lake, "first"))
    with pytest.raises(InputError, match="No earlier run is left"):
        find_run(lake, "last")


def test_last_is_an_import_that_was_killed_after_landing_rows(lake):
    land(lake, "whole", [review(8)])
    record(lake, "import", "whole")
    land(lake, "killed", [review(9)])
    for run_id in ("killed", "killed-before-landing"):
        with pytest.raises(KeyboardInterrupt), recording(lake, Run("import", "", run_id=run_id)):
            raise KeyboardInterrupt
    assert find_run(lake, "last") == "killed"
    undo(lake, "killed")
    with pytest.raises(InputError, match="killed, is already taken back"):
        find_run(lake, "last")


def test_undo_counts_what_it_took_back_by_kind(lake):
    rows = [review(8), review(9), review(10, text=""), review(11, title="")]
    land(lake, "four", rows, "four.csv")
    with writing(lake, "a test"):
        first, again = (taken_back("four", undo_run(lake, "four")) for _ in range(2))
    assert first == (
        "Took back the run four: 2 reviews, 1 rating, 1 row in quarantine, what it said of 2 books."
    )
    assert again == "The run four had nothing left to take back."


def test_a_name_that_two_sources_use_is_refused_with_each_source_and_its_id(lake):
    land(lake, "club", [review(1, text="Dull.")], "club.csv")
    rows = lake.read(REVIEWS, ["source", "source_review_id", "reader_id"]).to_pylist()
    ids = {row["source"]: row["reader_id"] for row in rows if row["source_review_id"] == "R1"}
    with pytest.raises(InputError) as raised:
        forget(lake, readers=["reader-1"])
    assert f"club ({ids['club']}), in ({ids['in']})" in str(raised.value)
