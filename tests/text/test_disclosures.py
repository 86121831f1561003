import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bookemo.text.disclosures import discloses_advance_copy, spoiler_warning_at
from bookemo.text.spreadsheet import escape_cell, unescape_cell


@pytest.mark.parametrize(
    ("text", "is_advance"),
    [
        ("Thanks to NetGalley for this one.", True),
        ("I got it in exchange for an honest review.", True),
        ("I received an ARC from the publisher.", True),
        ("Her arc from maid to queen is lovely.", False),
        ("I bought a copy in advance of the film.", False),
    ],
)
def test_advance_copies(text, is_advance):
    assert discloses_advance_copy(pa.array([text])).to_pylist() == [is_advance]


@pytest.mark.parametrize(
    ("text", "is_warning"),
    [
        ("Fine. **SPOILER ALERT** He dies.", True),
        ("I did not like it, spoilers ahead: he dies.", True),
        ("Not my favourite - SPOILERS - he dies.", True),
        ("No spoilers here.", False),
        ("I can say little without giving spoilers.", False),
        ("A spoiler-free review.", False),
    ],
)
def test_spoiler_warnings(text, is_warning):
    assert (spoiler_warning_at(text) is not None) == is_warning


@given(st.text("=+-@' \ta1"))
def test_an_escaped_cell_is_no_formula_and_comes_back(text):
    assert not escape_cell(text).lstrip(" ").startswith(("=", "+", "-", "@", "\t"))
    assert unescape_cell(escape_cell(text)) == text
