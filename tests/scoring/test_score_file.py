import json

import pyarrow.parquet as pq
import pytest

from bookemo.errors import InputError
from bookemo.scoring.score_file import score_file
from bookemo.sources.mapping import ImportOptions
from tests.sources.imports import saved
from tests.sources.test_formats import workbook

GOOD, BAD = "A wonderful, beautiful story", "A terrible, boring book"


def scored(path, **options):
    out = path.with_name("scores.parquet")
    score_file(path, out, ImportOptions(**options), None, 1)
    return pq.read_table(out)


def signs(table):
    """A letter for each row: + or - for its polarity, 0 for neither, and . for no score."""
    polarities = table["polarity"].to_pylist()
    return "".join(
        "." if p is None else "+" if p > 0 else "-" if p < 0 else "0" for p in polarities
    )


@pytest.mark.parametrize(
    "name, content, expected",
    [
        ("a.csv", f'id,text\n1,"{GOOD}"\n2,\n\n3,"{BAD}"\n4,\n', "+.-."),
        ("a.csv", f'stars,text\n5,"{GOOD}"\n,\n1,"{BAD}"\n,\n', "+.-."),
        ("a.csv", f'text\n""\n"{GOOD}"\n"{BAD}"\n""\n', ".+-."),
        ("a.csv", f"text\n{GOOD}\n\n{BAD}\n\n\n", "+.-"),
        ("a.csv", f"text\r\r\n{GOOD}\r\r\n{BAD}\r\r\n", "+-"),
        ("a.csv", f"text\n{GOOD}, content\n{BAD}\n", "+-"),
        ("a.csv", f'description\n"{GOOD}"\n', "+"),
        ("a.csv", "text\n", ""),
        ("a.txt", f"{GOOD}\n\n{BAD}\n\n", "+.-"),
        ("a.txt", f"Review\n{GOOD}\n", "0+"),
        ("a.txt", f"{GOOD}\ntext\n{BAD}", "+0-"),
        ("a.txt", f"id\ttext\n1\t{GOOD}\n", "+"),
        ("a.json", json.dumps([GOOD, "", BAD]), "+.-"),
        ("a.json", "[]", ""),
        ("a.jsonl", f'{{"text": null}}\n{{"text": "{GOOD}"}}\n{{}}\n', ".+."),
        ("a.xlsx", workbook([["text"], [GOOD], [None], [BAD]]), "+.-"),
    ],
    ids=lambda value: repr(value)[:12],
)
def test_one_row_for_each_input_row_in_order(tmp_path, name, content, expected):
    assert signs(scored(saved(tmp_path, content, name))) == expected


def test_map_makes_a_txts_first_line_its_header(tmp_path):
    path = saved(tmp_path, f"Review\n{GOOD}\n", "a.txt")
    assert signs(scored(path, mapping={"text": "review"})) == "+"


def test_the_files_own_ids_pass_through(tmp_path):
    table = scored(saved(tmp_path, "Book Id,review_id,review\n007,r1,Fine\n"))
    assert table.select(["review_id", "book_id"]).to_pylist() == [
        {"review_id": "r1", "book_id": "007"}
    ]


@pytest.mark.parametrize(
    "content, message",
    [("id,text\n1,Fine\n2,Odd,3\n", "line 3"), ("id,verdict\n1,Fine\n", "--map text=COLUMN")],
)
def test_a_refusal_leaves_no_output(tmp_path, content, message):
    path = saved(tmp_path, content)
    with pytest.raises(InputError, match=message):
        scored(path)
    assert list(tmp_path.iterdir()) == [path]


def test_an_output_that_cannot_be_written(tmp_path):
    path = saved(tmp_path, "text\nFine\n")
    with pytest.raises(InputError, match="cannot be written"):
        score_file(path, path / "scores.parquet", ImportOptions(), None, 1)
