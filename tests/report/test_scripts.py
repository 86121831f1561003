import json

from hypothesis import given
from hypothesis import strategies as st

from bookemo.report.figures import reviews_per_book
from bookemo.report.scripts import script


@given(st.lists(st.text()))
def test_any_text_survives_as_one_line_of_ascii(texts):
    written = script("lake", texts)
    assert written.isascii()
    assert len(written.splitlines()) == 1
    literal = written.removeprefix('arrive("lake", JSON.parse(').removesuffix("));\n")
    assert json.loads(json.loads(literal)) == texts


def test_each_book_is_counted_in_the_bar_that_names_its_reviews():
    bars = reviews_per_book([0, 1, 4, 5, 9, 20_000])
    filled = {bar["name"]: bar["books"] for bar in bars if bar["books"]}
    assert filled == {"0": 1, "1": 1, "2–4": 1, "5–9": 2, "10,000+": 1}
