from datetime import UTC, datetime

import pytest

from bookemo.sources import values
from bookemo.sources.dates import parse_date
from bookemo.sources.genres import genres_from_shelves
from bookemo.sources.titles import author_key, split_series, title_key
from bookemo.tables.columns import COLUMNS
from tests.sources.imports import imported, saved

EMMA = "9780141439587"
READABLE = {
    values.parse_stars: {
        "4": 4, "3,5": 3.5, "4E+00": 4, "Rating 5 out of 5": 5, "it was amazing": 5, "8/10": 4,
        "80%": 4, "★★★½": 3.5, "4½": 4.5, "****": 4, "Two stars": 2, "4.0 out of 5 stars": 4,
        "0": None, "not rated": None,
    },
    values.parse_count: {
        "1,204 likes": 1204, "[3, 4]": 3, "1.2k": 1200, "7.0": 7, "1.204E+03": 1204,
    },
    values.parse_year: {
        "-750": -750, "2008.0": 2008, "2,008": 2008, "9/16/2006": 2006, "37747": 2003,
    },
    values.parse_isbn: {
        "0141439580": EMMA, "141439580": EMMA, "141439580.0": EMMA, "978-0-14-143958-7": EMMA,
        "9.780141439587E+12": EMMA, "9,780,141,439,587": EMMA, "ISBN 014143984x": "9780141439846",
    },
    values.parse_goodreads_id: {"6969.Emma": "6969", "6,969": "6969", "6969.0": "6969"},
    values.parse_authors: {
        "Austen, Jane": ("Jane Austen",),
        "Poe, Edgar Allan": ("Edgar Allan Poe",),
        "Wells, H. G.": ("H. G. Wells",),
        "by Karl Marx and Friedrich Engels": ("Karl Marx", "Friedrich Engels"),
        "Karl Marx, Friedrich Engels": ("Karl Marx", "Friedrich Engels"),
        "['Karl Marx', 'Friedrich Engels']": ("Karl Marx", "Friedrich Engels"),
        "Horatio Alger, Jr.": ("Horatio Alger, Jr.",),
    },
}  # fmt: skip
UNREADABLE = {
    values.parse_stars: ["good", "-1", "6/5", "inf", "120%"],
    values.parse_count: ["-3", "1.5", "99999999999"],
    values.parse_year: ["soon", "9999"],
    values.parse_isbn: ["9.78014E+12", "9.78014143959e+12", "0141439581", "0000000000"],
    values.parse_id: ["1.23457E+15"],
    parse_date: ["May 2024", "2024", "3 days ago", "31/02/2024", "01/02", "01_02_2024", "1/2/2024"],
}


@pytest.mark.parametrize(
    "parse, cell, expected",
    [(parse, *pair) for parse, pairs in READABLE.items() for pair in pairs.items()],
)
def test_a_cell(parse, cell, expected):
    assert parse(cell) == expected


@pytest.mark.parametrize(
    "parse, cell", [(parse, cell) for parse, cells in UNREADABLE.items() for cell in cells]
)
def test_an_unreadable_cell(parse, cell):
    with pytest.raises(ValueError, match=r"\w"):
        parse(cell)


@pytest.mark.parametrize(
    "cell",
    [
        "2017-08-25", "2017/08/25", "25.08.2017", "8/25/17", "Aug 25, 2017", "25th August 2017",
        "42972", "20170825", "1503619200", "1503619200000", "Thu Aug 24 17:00:00 -0700 2017",
        "Reviewed in Canada on August 25, 2017", "08 25, 2017",
    ],
)  # fmt: skip
def test_a_date(cell):
    assert parse_date(cell) == datetime(2017, 8, 25, tzinfo=UTC)


def test_a_translator_is_not_a_first_name_in_a_list_of_authors():
    assert values.parse_authors("Homer, Samuel Butler", is_list=True) == ("Homer", "Samuel Butler")


def test_spellings_of_a_title_or_author_compare_equal():
    titles = ["The Time Machine", "TIME MACHINE, THE", "Time Machine (Penguin Classics)"]
    assert set(map(title_key, titles)) == {"time machine"}
    assert title_key("C++") != title_key("C")
    assert split_series("Emma (Novels, #4)") == ("Emma", "Novels", "4")
    assert set(map(author_key, ["Charlotte Brontë", "Bronte, C.", "C. BRONTE"])) == {"bronte c"}


def test_genres_come_from_the_most_used_shelves_that_describe_the_book():
    counts = {"classic": "5", "to-read": "90", "Sci-Fi": "40", "read-in-2020": "7", "sf": "1"}
    shelves = [{"name": name, "count": count} for name, count in counts.items()]
    assert genres_from_shelves(shelves) == ("science fiction", "classics")


def test_a_value_past_its_columns_bounds_is_counted_as_unreadable(tmp_path):
    most = COLUMNS["pages"].high
    rows = f"title,pages,text\nEmma,{most},Fine.\nKim,{most + 1},Good.\n"
    result = imported(saved(tmp_path, rows))
    assert result.column("pages") == [most, None]
    assert result.reading.unreadable.total() == 1
