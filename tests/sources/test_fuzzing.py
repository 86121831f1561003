import csv
import io
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bookemo.errors import InputError
from bookemo.scoring.lexicon import read_lexicon
from bookemo.sources.files import open_table
from bookemo.sources.mapping import FIELDS, ImportOptions
from tests.sources.imports import attempt, saved
from tests.sources.test_formats import FILES

PIECES = [
    *"\"\",,;\t`|\\\n\n\r []{}:'#=/-.%\0é😀", "4", "12", "2024", "9" * 20, "1e+99", "null", "Emma",
    "May", "\\ud83d", '{"name": ', '"count": ', "https://goodreads.com/book/show/", "½", "٣", "²",
]  # fmt: skip
messy = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
cell = messy | st.text(max_size=20)
NAMES = [alias for aliases in FIELDS.values() for alias in aliases[:1]] + ["id", "name", "author"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzzing")


def as_csv(rows, **dialect):
    csv.writer(content := io.StringIO(), **dialect).writerows(rows)
    return content.getvalue()


def cells_of(path):
    table = open_table(path, is_known=ImportOptions().is_known)
    return [list(row.cells) for row in table.rows(table.columns)]


@settings(max_examples=300)
@given(
    texts=st.lists(st.tuples(cell, cell), min_size=1, max_size=5),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_reads_back(folder, texts, separator, quoting):
    rows = [[f"row-{n}", *pair] for n, pair in enumerate(texts)]
    content = as_csv([["id", "title", "review"], *rows], delimiter=separator, quoting=quoting)
    assert cells_of(saved(folder, content)) == rows


@given(texts=st.lists(cell, min_size=1, max_size=5), shape=st.sampled_from(["lines", None, 2]))
def test_what_the_json_module_writes_reads_back(folder, texts, shape):
    records = [{"review": text} for text in texts]
    if shape == "lines":
        content = "\n".join(json.dumps(record, ensure_ascii=False) for record in records)
    else:
        content = json.dumps(records, indent=shape)
    assert cells_of(saved(folder, content, "a.json")) == [[text] for text in texts]


@settings(max_examples=150)
@given(st.lists(st.dictionaries(st.sampled_from(NAMES), cell, max_size=12), max_size=4))
def test_any_cells_are_kept_set_aside_or_refused_in_words(folder, records):
    records = [{"title": "Emma", "review": "Fine"} | record for record in records]
    result = attempt(saved(folder, json.dumps(records), "a.json"))
    assert result.reading.refusals or len(result.reviews) + len(result.rejects) == len(records)


@settings(max_examples=200)
@given(
    start=st.sampled_from(["", "title,review\n", "review\n", "[", '{"reviews": [', '{"title": ']),
    pieces=st.lists(messy, max_size=4),
    name=st.sampled_from(["a.csv", "a.json"]),
)
def test_any_text_is_read_or_refused_in_words(folder, start, pieces, name):
    path = saved(folder, start + "".join(pieces), name)
    reading = attempt(path).reading
    assert len(reading.read) + len(reading.refusals) == 1
    with suppress(InputError):
        assert read_lexicon(path)


@given(name=st.sampled_from(list(FILES)), place=st.floats(0, 1), byte=st.integers(0, 255))
def test_a_damaged_file_is_read_or_refused_in_words(folder, name, place, byte):
    content = bytearray(saved(folder, FILES[name], name).read_bytes())
    content[int(place * (len(content) - 1))] = byte
    reading = attempt(saved(folder, bytes(content), name)).reading
    assert len(reading.read) + len(reading.refusals) == 1
