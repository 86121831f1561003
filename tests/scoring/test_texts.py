import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bookemo
from bookemo.errors import InputError
from bookemo.limits import TEXT_LIMIT
from bookemo.scoring import texts as scoring
from bookemo.scoring.texts import score_texts
from bookemo.tables.catalog import REVIEW_SCORES

SPANISH = "La novela me aburrió muchísimo y los personajes no tienen ninguna gracia ni profundidad."
LOVED = "I loved every page of this wonderful book, and it made me laugh out loud on the train."


def test_each_text_gets_a_row_and_only_english_gets_scores():
    frame = bookemo.score(pd.Series([LOVED, None, SPANISH, " ", float("nan")], index=list("abcde")))
    assert list(frame.columns) == REVIEW_SCORES.schema.names
    assert list(frame.index[frame["sentiment"].notna()]) == ["a"]
    assert frame.loc["c", "language"] == "es"
    assert frame.loc["c"].drop("language").isna().all()


def test_one_text_and_none():
    assert len(bookemo.score(LOVED)) == 1
    assert bookemo.score([]).shape == (0, len(REVIEW_SCORES.schema))


@pytest.mark.parametrize(
    "text", [f"{SPANISH} {SPANISH}\n{LOVED}", f"<blockquote>I hate it all.</blockquote>{LOVED}"]
)
def test_foreign_passages_and_quotations_are_left_out(text):
    assert score_texts([text]).equals(score_texts([LOVED]))


def test_the_end_of_a_long_review_is_read():
    row = score_texts(["The ship sails north. " * 3000 + "I laughed out loud, it is hilarious."])
    assert row["feeling_amusement"][0].as_py() >= 0.5


def test_half_an_emoji_is_read_as_in_a_file():
    cut, mended = (bookemo.score(f"I loved every page of it {end}") for end in ("\ud83d", "?"))
    assert cut["feeling_delight"][0] > 0.5
    pd.testing.assert_frame_equal(cut, mended)


def test_a_text_past_the_limit_is_refused():
    with pytest.raises(InputError, match="Text 2 is over the limit"):
        score_texts(["Fine.", "a" * (TEXT_LIMIT + 1)])


def test_processes_give_the_same_rows_in_order(monkeypatch):
    monkeypatch.setattr(scoring, "_BATCH_TEXTS", 2)
    texts = [f"{LOVED} {'Dull. ' * number}" for number in range(11)]
    assert score_texts(texts, workers=2).equals(score_texts(texts))


@settings(max_examples=25)
@given(st.lists(st.one_of(st.text(), st.sampled_from([LOVED, SPANISH, "<b>", "Bad"])), max_size=6))
def test_scores_do_not_depend_on_the_batch(texts):
    assert score_texts(texts).to_pylist() == [score_texts([t]).to_pylist()[0] for t in texts]
