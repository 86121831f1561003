import io
import json
from datetime import UTC, datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bookemo.sources.files import json_records
from tests.sources.imports import imported, refusal, saved

ROWS = [
    {"title": "Emma", "user": "reader-1", "rating": 4, "review": "Witty 😀"},
    {"title": "1984", "user": "reader-2", "rating": float("nan"), "review": "None"},
]


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def parquet(table):
    pq.write_table(table, content := io.BytesIO())
    return content.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


SHEET = [
    ["Our reviews"],
    [],
    list(ROWS[0]),
    ["Emma", "reader-1", 4, "Witty _xD83D__xDE00_"],
    [],
    [1984, "reader-2", None, "None"],
]
NESTED = [
    {"reviews": [{"title": "A headline", "text": row["review"], "stars": row["rating"]}]}
    | {"title": row["title"]}
    for row in ROWS
]
FILES = {
    "lines.jsonl": lines(ROWS),
    "lines.json": lines(ROWS).rstrip(),
    "array.json": json.dumps(ROWS),
    "indented.json": json.dumps(ROWS, indent=2),
    "wrapped.json": json.dumps({"title": "An export", "data": ROWS}),
    "by-book.json": json.dumps({"books": NESTED}, indent=1),
    "by-book.jsonl": lines(NESTED),
    "rows.parquet": parquet(pa.Table.from_pylist(ROWS)),
    "sheets.xlsx": workbook([["Read me first"]], SHEET),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_rows(tmp_path, name):
    result = imported(saved(tmp_path, FILES[name], name))
    assert [(row["title"], row["stars"], row["text"]) for row in result.reviews] == [
        ("Emma", 4, "Witty 😀"),
        ("1984", None, "None"),
    ]
    assert "reader-1" not in result.stored


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("lost", [3, 30])
def test_every_format_is_refused_when_cut_off(tmp_path, name, lost):
    assert "cut off" in refusal(saved(tmp_path, FILES[name][:-lost], name))


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.parquet", "a.xlsx", "a.csv.gz"])
def test_an_empty_file_is_refused_by_name(tmp_path, name):
    assert name in refusal(saved(tmp_path, b"", name))


def test_an_empty_array_has_no_rows(tmp_path):
    assert imported(saved(tmp_path, "[]", "a.json")).reviews == []


def test_a_broken_json_line_costs_only_itself(tmp_path):
    content = lines(ROWS[:1]) + '{"title": "Kim", "user": "Hidden Name\n' + lines(ROWS[1:])
    result = imported(saved(tmp_path, content, "a.jsonl"))
    assert (len(result.reviews), result.rejected_lines) == (2, [2])
    assert "Hidden" not in result.stored


def test_an_array_item_is_set_aside_by_its_line(tmp_path):
    content = json.dumps([ROWS[0], {"review": "Of no book"}], indent=2)
    assert imported(saved(tmp_path, content, "a.json")).rejected_lines == [8]


def test_a_wrapper_past_the_record_limit_is_streamed(tmp_path, monkeypatch):
    monkeypatch.setattr(json_records, "RECORD_LIMIT", 1_000)
    reviews = [{"text": f"Review {n}", "rating": 4.5} for n in range(300)]
    path = saved(tmp_path, json.dumps({"title": "Emma", "reviews": reviews, "n": 300}), "a.json")
    result = imported(path)
    assert result.column("text") == [review["text"] for review in reviews]
    assert set(result.column("title")) == {"Emma"}


def test_a_reviewers_own_record_names_no_book(tmp_path):
    record = {"name": "Hidden Name", "author": "Hidden Name", "reviews": ROWS}
    result = imported(saved(tmp_path, json.dumps(record), "a.json"))
    assert result.column("title") == ["Emma", "1984"]
    assert "Hidden" not in result.stored


def test_texts_that_first_appear_late_are_not_dropped_in_silence(tmp_path, monkeypatch):
    monkeypatch.setattr(json_records, "KEY_SEARCH_RECORDS", 1)
    content = lines([{"title": "Kim", "user": "reader-3", "rating": 3}, *ROWS])
    assert "has review only far from its start" in refusal(saved(tmp_path, content, "a.jsonl"))


def test_half_an_emoji_does_not_stop_the_import(tmp_path):
    content = '[{"title": "Emma", "review": "Cut \\ud83d"}]'
    assert imported(saved(tmp_path, content, "a.json")).column("text") == ["Cut ?"]


def test_typed_and_nested_parquet_columns(tmp_path):
    table = pa.table(
        {
            "book": [{"title": "Emma", "isbn": 141439580}],
            "review": pa.array(["Witty"]).dictionary_encode(),
            "date": pa.array([1_700_000_000_000_000_001], pa.timestamp("ns", "UTC")),
            "cover": [b"\xff\xd8"],
        }
    )
    (row,) = imported(saved(tmp_path, parquet(table), "a.parquet")).reviews
    assert (row["title"], row["isbn13"], row["text"]) == ("Emma", "9780141439587", "Witty")
    assert row["written_at"] == datetime(2023, 11, 14, 22, 13, 20, tzinfo=UTC)
