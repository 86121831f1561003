from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.naive_bayes import BernoulliNB

from bookemo.errors import InputError
from bookemo.evaluation.comparison import compare, cross_validation, fold_numbers
from bookemo.evaluation.corpus import Corpus, Grams, tokenise
from bookemo.evaluation.examples import Problem
from bookemo.evaluation.labels import interpret
from bookemo.evaluation.methods import choose_methods, selected_words
from bookemo.evaluation.methods.sentiwordnet import SentiWordNet, WordScores

ORIGINAL = (
    "# POS\tID\tPosScore\tNegScore\tSynsetTerms\tGloss\n"
    "a\t1\t0.75\t0\tgood#1 fine#2\tpleasing\n"
    "a\t2\t0.25\t0\tgood#2\tenough\n"
    "a\t3\t0\t0.125\tdull#1\tnot sharp\n"
    "n\t4\t0\t0.5\tgood#1\ta made-up sense\n"
    "v\t5\t0\t0.25\tannoy#1\tto vex\n"
    "\t\t\t\t#\t\n"
)


def problem(texts, answers, names, scores=None):
    corpus = Corpus(texts, scores and pa.table(scores))
    return Problem(corpus, np.arange(len(texts)), np.array(answers), interpret(names))


def answers_of(name, problem):
    (method,) = choose_methods([name])
    return method.fit(problem, 0).margins(problem.corpus, problem.rows).argmax(axis=1).tolist()


@pytest.fixture(scope="module")
def words(tmp_path_factory):
    path = tmp_path_factory.mktemp("words") / "SentiWordNet.txt"
    path.write_text(ORIGINAL)
    return WordScores(path)


def test_tokens_split_negations_and_shorten_runs_of_marks():
    assert tokenise("It ISN’T Ann's best!!!!") == ["it", "is", "n't", "ann's", "best", "!!"]


@given(st.lists(st.text("ab !", max_size=12), min_size=1, max_size=5), st.integers(1, 3))
def test_hashed_terms_count_the_runs_within_each_text(texts, longest):
    matrix = Corpus(texts).term_counts(Grams(longest)).matrix
    for row, tokens in enumerate(map(tokenise, texts)):
        sizes = range(1, longest + 1)
        runs = Counter(
            tuple(tokens[at : at + n]) for n in sizes for at in range(len(tokens) - n + 1)
        )
        assert sorted(matrix[row].data) == sorted(runs.values())


def test_counted_features():
    counts = Corpus(["I did NOT like it, sooo dull!! Never again? :("]).counted
    assert counts.tolist() == [[2, 1, 1, 1, 0, 1, 0, 0, 2]]


@given(st.lists(st.integers(0, 3), min_size=10), st.integers(2, 5))
def test_folds_share_each_label_evenly(labels, fold_count):
    labels = np.array(labels)
    folds = fold_numbers(labels, fold_count, seed=0)
    for label in set(labels):
        assert np.ptp(np.bincount(folds[labels == label], minlength=fold_count)) <= 1


def test_nothing_is_learnt_from_random_labels(monkeypatch):
    # Choosing words before the folds are cut would score far above chance here.
    monkeypatch.setattr(selected_words, "SELECTED_TERM_COUNT", 100)
    random = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" for n in random.integers(1000, size=30)) for _ in range(300)]
    noise = problem(texts, random.permutation(300) % 2, ["a", "b"])
    methods = choose_methods(["vote-chi2", "words", "naive-bayes-2gram"])
    results = compare(cross_validation(noise, 5, 0), methods, 0).results
    assert [result.accuracy.value for result in results] == pytest.approx([0.5] * 3, abs=0.09)


def test_word_pairs_tell_apart_what_single_words_cannot():
    pairs = problem(["good not bad", "bad not good"] * 3, [0, 1] * 3, ["a", "b"])
    assert answers_of("naive-bayes-2gram", pairs) == [0, 1] * 3
    assert len(set(answers_of("naive-bayes-1gram", pairs))) == 1


def test_stop_words_can_be_left_out():
    pronouns = problem(["she reads", "they reads"] * 3, [0, 1] * 3, ["a", "b"])
    assert answers_of("naive-bayes-1gram", pronouns) == [0, 1] * 3
    assert len(set(answers_of("naive-bayes-1gram-nostop", pronouns))) == 1


def test_bernoulli_bayes_as_weights_equals_scikit_learns(remarks):
    texts = [text for kind in remarks.values() for text in kind]
    mixed = problem(texts, np.random.default_rng(0).integers(3, size=len(texts)), ["a", "b", "c"])
    model = choose_methods(["bernoulli-bayes-chi2"])[0].fit(mixed, 0)
    matrix = model.features.matrix(mixed.corpus, mixed.rows)
    expected = BernoulliNB().fit(matrix, mixed.answers).predict_proba(matrix)
    assert model.probabilities(mixed.corpus, mixed.rows) == pytest.approx(expected)


def test_two_voters_outvote_the_first_and_the_first_settles_a_split():
    class Voter(list):
        def margins(self, corpus, rows):
            return 50 * np.eye(3)[self]

    ballot = selected_words.Ballot([Voter([0, 2]), Voter([1, 0]), Voter([1, 1])])
    assert ballot.margins(None, None).argmax(axis=1).tolist() == [1, 2]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["neg", "pos"], [0, 1, 1, 1]),
        (["neg", "pos", "neutral"], [0, 2, 1, 2]),
        (["1", "3", "5"], [0, 1, 1, 1]),
    ],
)
def test_a_polarity_is_held_to_the_labels_and_silence_to_the_commonest(names, expected):
    scores = {"polarity": [-0.9, 0, 0.1, None]}
    assert answers_of("textblob", problem(list("abcd"), [0, 1, 1, 1], names, scores)) == expected


def test_the_model_answers_none_below_its_threshold():
    scores = {"ekman_joy": [0.9, 0.49, 0.5, 0.6], "ekman_fear": [0.1, 0.2, 0.1, 0.7]}
    emotions = problem(list("abcd"), [2, 2, 2, 2], ["happiness", "fear", "neutral"], scores)
    assert answers_of("bookemo", emotions) == [0, 2, 0, 1]


@pytest.mark.parametrize(
    ("sentence", "score"),
    [
        ("A good book", 0.5),
        ("It annoys me", -0.25),
        ("It isn't good", -0.5),
        ("Not at all so good", -0.5),
        ("Not at all so very good", 0.5),
        ("Good it is not", -0.5),
    ],
)
def test_sentiwordnet_uses_parts_of_speech_and_a_four_word_window(words, sentence, score):
    assert words.sentence(sentence) == score


def test_sentences_vote_while_words_add_up(words):
    corpus, rows = Corpus(["It is dull. So dull, but no. No. Good. It is dull. It is dull."]), [0]
    assert SentiWordNet(words, per_sentence=True).read(corpus, rows) < 0
    assert SentiWordNet(words, per_sentence=False).read(corpus, rows) > 0


def test_the_flattened_sentiwordnet_is_read_and_another_file_refused(tmp_path):
    path = tmp_path / "words.tsv"
    path.write_text("term\tvalence\tscore\tPOS\ndull\tnegative\t-0.5\ta\n")
    assert WordScores(path).sentence("so dull") == -0.5
    path.write_text("text,label\n")
    with pytest.raises(InputError, match="line 1 is not a SentiWordNet entry"):
        WordScores(path)
