"""The paper's two scorers: TextBlob's polarity, and the lexicon's emotions."""

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from textblob import TextBlob

from bookemo.scoring.lexicon import own_lexicon, read_lexicon
from bookemo.scoring.polarity import score_polarity
from bookemo.scoring.texts import score_texts
from bookemo.tables.reactions import EMOTIONS, LEXICON_COLUMNS
from bookemo.text.words import Words

WORDS = [
    "good",
    "bad",
    "really",
    "very",
    "not",
    "never",
    "no",
    "book",
    "x",
    "ox",
    "7",
    "1984",
    "sadly",
]
LEXICON = (
    ("average", "average"), ("down", "sad"), ("let down", "hated"), ("loved", "attached"),
    ("loved", "loved"), ("loving", "loved"), ("pained", "sad"), ("in pain", "sad"),
)  # fmt: skip


def emotions(text, lexicon=LEXICON):
    row = score_texts([text], lexicon).to_pylist()[0]
    return {name.removeprefix("lexicon_"): row[name] for name in LEXICON_COLUMNS if row[name]}


@given(st.lists(st.lists(st.sampled_from(WORDS)), min_size=1, max_size=4))
def test_polarity_is_exactly_textblobs(texts):
    scores = score_polarity(Words.from_lists(pa.array(texts, pa.list_(pa.string()))))
    for words, row in zip(texts, scores.to_pylist(), strict=True):
        expected = TextBlob(" ".join(words)).sentiment
        assert (row["polarity"], row["subjectivity"]) == pytest.approx(expected, abs=1e-9)


def test_the_three_classes_and_negation():
    scores = score_texts(["It is good.", "It isn't good.", "It is a book."])
    assert scores["polarity_class"].to_pylist() == ["positive", "negative", "neutral"]


def test_every_occurrence_counts_once_for_each_emotion_of_its_stem():
    assert emotions("I love it, and she loves it too.") == {"attached": 2, "loved": 2}


def test_a_phrase_counts_in_place_of_its_words_and_not_across_texts():
    assert emotions("It let down a reader in pain.") == {"hated": 1, "sad": 1}
    assert score_texts(["This is to let", "down the hall"], LEXICON)[
        "lexicon_hated"
    ].to_pylist() == [0, 0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I love it despite the pain.", "positive"),
        ("All of it was pain.", "negative"),
        ("It was average.", "neutral"),
        ("It has pages.", "neutral"),
    ],
)
def test_lexicon_class(text, expected):
    assert score_texts([text], LEXICON)["lexicon_class"].to_pylist() == [expected]


def test_our_lexicon_covers_every_emotion():
    assert len(own_lexicon()) >= 1500
    assert {emotion for _, emotion in own_lexicon()} == set(EMOTIONS)


def test_the_papers_example_with_its_lexicon(data):
    lexicon = read_lexicon(data / "lexicons" / "emotions.txt")
    text = "I love this book. I appreciate the vision of the author."
    assert set(emotions(text, lexicon)) == {"loved", "attached", "esteemed"}
