from pathlib import Path

from bookemo.tables.dictionary import data_dictionary
from bookemo.tables.reactions import EMOTION_CLASSES, EMOTIONS, REACTIONS


def test_the_docs_hold_the_current_dictionary():
    page = Path(__file__).parents[2] / "docs" / "tables.md"
    assert page.read_text(encoding="utf-8") == data_dictionary()


def test_there_are_35_reactions_and_35_emotions_of_which_free_is_neutral():
    assert len(set(REACTIONS)) == len(set(EMOTIONS)) == len(EMOTIONS) == 35
    assert "free" in EMOTION_CLASSES["neutral"]


def test_a_shared_column_is_described_as_it_is_in_each_table():
    sections = {part.split()[0]: part for part in data_dictionary().split("\n## ")}
    assert "null if unrated" in sections["reviews"]
    assert "null if unrated" not in sections["ratings"]
    assert "known only by an id" not in sections["quarantine"]
    assert "The same as `feeling_anger`." in sections["review_scores"]
    assert (
        "The highest of `feeling_sadness`, `feeling_disappointment`." in sections["review_scores"]
    )
