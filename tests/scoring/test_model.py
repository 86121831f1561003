import random
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bookemo.scoring import model
from bookemo.tables.reactions import REACTION_THRESHOLD, REACTIONS

PLOT = "The captain sails north with his brother and a cargo of salt."
PRAISE = ["I adored every page.", "The ending was perfect and I will read it again."]
COMPLAINT = ["What a tedious mess.", "I gave up halfway and want my money back."]


def read(reviews):
    sentences = [sentence for review in reviews for sentence in review]
    return model.read(sentences, [len(review) for review in reviews])


def reactions(sentence):
    scores = read([[sentence]]).sentence_scores[0]
    return {name for name, x in zip(REACTIONS, scores, strict=True) if x >= REACTION_THRESHOLD}


def assert_same_alone_as_together(reviews):
    alone = [read([review]) for review in reviews]
    for together, parts in zip(read(reviews), zip(*alone, strict=True), strict=True):
        assert together.tobytes() == np.concatenate(parts).tobytes()


@pytest.mark.parametrize(
    ("sentence", "reaction"),
    [
        ("I was terrified.", "feeling_fear"),
        ("I sobbed through the last three chapters.", "feeling_sadness"),
        ("It had me giggling on the bus.", "feeling_amusement"),
        ("I LOOOOVED THIS BOOK", "feeling_delight"),
        ("I couldn’t put it down.", "absorption_attention"),
        ("I never cared about any of these people.", "absorption_engagement_absent"),
        ("Her prose is gorgeous.", "aspect_writing_praised"),
        ("The ending felt rushed and lazy.", "aspect_ending_criticised"),
    ],
)
def test_finds_what_the_reader_felt(sentence, reaction):
    assert reaction in reactions(sentence)


@pytest.mark.parametrize(
    "sentence",
    [
        PLOT,
        "She is terrified of her father.",
        "He grows bored of the farm and angry with his wife.",
        "I borrowed Misery from the library.",
        "We were assigned Pride and Prejudice at school.",
        "Next on my shelf is The Hate U Give.",
        "Harry moves in with Joy and her sister Hope.",
    ],
)
def test_characters_titles_and_names_are_no_reactions(sentence):
    assert reactions(sentence) == set()


def test_a_denied_feeling_is_not_found():
    assert "feeling_boredom" in reactions("I was bored.")
    assert "feeling_boredom" not in reactions("I was never bored.")


def test_sentiment_and_stars_follow_the_verdict():
    _, sentiment, stars = read([PRAISE, ["It was okay, nothing special."], COMPLAINT])
    assert sentiment[0] > 0 > sentiment[2]
    assert stars[0] > 4 > stars[1] > 2 > stars[2]


def test_the_end_of_a_long_review_is_read():
    happy, unhappy = (read([[PLOT] * 60 + verdict]) for verdict in (PRAISE, COMPLAINT))
    assert happy.sentiment[0] > 0 > unhappy.sentiment[0]
    assert "feeling_sadness" in reactions(f"{PLOT} " * 300 + "This book made me cry so hard.")


def test_scores_are_identical_in_any_batch(monkeypatch):
    chance, words = random.Random(0), " ".join([PLOT, *PRAISE, *COMPLAINT]).split()
    reviews = [
        [" ".join(chance.choices(words, k=chance.randint(1, 70))) for _ in range(count)]
        for count in chance.choices([1, 2, 9, 40], k=150)
    ]
    assert_same_alone_as_together(reviews)
    monkeypatch.setattr(model, "_SENTENCES_PER_PASS", 37)
    assert_same_alone_as_together(reviews)


@given(st.lists(st.lists(st.text(), min_size=1, max_size=4), min_size=1, max_size=4))
def test_any_text_gets_scores_in_range(reviews):
    scores, sentiment, stars = read(reviews)
    assert scores.shape == (sum(map(len, reviews)), len(REACTIONS))
    assert scores.dtype == sentiment.dtype == stars.dtype == np.float32
    assert ((scores >= 0) & (scores <= 1)).all()
    assert (abs(sentiment) <= 1).all()
    assert (abs(stars - 3) <= 2).all()
    assert_same_alone_as_together(reviews)


@pytest.mark.parametrize("sentence", ["", " ", "zzqxjk", "書評", "\ud83d"], ids=ascii)
def test_no_known_word_means_no_reaction(sentence):
    assert reactions(sentence) == set()


def test_no_reviews():
    assert [part.shape for part in read([])] == [(0, len(REACTIONS)), (0,), (0,)]


@pytest.mark.parametrize("counts", [[1], [2, 0], [3]])
def test_counts_must_match_the_sentences(counts):
    with pytest.raises(ValueError, match="add up to 2 sentences"):
        model.read(PRAISE, counts)


def test_tokens_keep_case_and_forgive_spelling(monkeypatch):
    monkeypatch.setattr(model, "_REMEMBERED_CHUNKS", 2)
    tokenizer = model.Tokenizer(["?", "good", "didn't", "thrill", "!"])
    tokens, lengths = tokenizer.encode(["Good GOOOOD", "didn’t thrillingly! xyz"])
    assert list(lengths) == [2, 4]
    assert [divmod(token, model.CASES) for token in tokens] == [
        (1, 1), (1, 2), (2, 0), (3, 0), (4, 0), (model.UNKNOWN_WORD, 0),
    ]  # fmt: skip
    assert len(tokenizer) <= 2


def test_a_blank_sentence_is_one_unknown_word_among_others():
    tokens, lengths = model.Tokenizer(["?", "good"]).encode(["", "good\xa0good", " ", " ", "good"])
    assert list(lengths) == [1, 2, 1, 1, 1]
    assert list(tokens // model.CASES) == [0, 1, 1, 0, 0, 1]


def test_version_follows_the_weights(tmp_path, monkeypatch):
    shipped = model.model_version()
    monkeypatch.setattr(model, "WEIGHTS", shutil.copytree(model.WEIGHTS, tmp_path / "weights"))
    assert model.model_version.__wrapped__() == shipped
    (model.WEIGHTS / model.NETWORK_FILE).write_bytes(b"another network")
    assert model.model_version.__wrapped__() != shipped


def test_version_loads_no_runtime():
    code = "import sys, bookemo.scoring.model as m; m.model_version(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "bookemo.scoring.model" in loaded
    assert not {"onnxruntime", "tokenizers", "pandas", "torch"} & set(loaded)
