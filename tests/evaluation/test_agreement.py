from collections import Counter

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from nltk.metrics.agreement import AnnotationTask
from sklearn.metrics import cohen_kappa_score

from bookemo.errors import InputError
from bookemo.evaluation.agreement import cohen_kappa, krippendorff_alpha, measure_agreement
from bookemo.evaluation.label_files import read_ratings

HEADER = ("item", "rater", "label")


@pytest.fixture
def measure(write_csv):
    def run(**raters):
        rows = [
            (f"item-{at}", rater, label)
            for rater, labels in raters.items()
            for at, label in enumerate(labels)
        ]
        return measure_agreement(read_ratings([write_csv(rows, HEADER)]))

    return run


def test_kappa_worked_by_hand():
    # They agree on 70%, and would on 50% by chance.
    table = {("y", "y"): 20, ("y", "n"): 5, ("n", "y"): 10, ("n", "n"): 15}
    assert cohen_kappa(table) == pytest.approx(0.4)


def test_alpha_worked_by_hand():
    # 7 values can be paired: 4 a and 3 b. The third item adds 4 unlike pairs at half weight.
    assert krippendorff_alpha(["aa", "bb", "aab", "b"]) == pytest.approx(1 - 6 * 2 / 24)


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abc")), min_size=2))
def test_kappa_equals_scikit_learns(pairs):
    assume(len({label for pair in pairs for label in pair}) > 1)
    expected = cohen_kappa_score(*zip(*pairs, strict=True))
    assert cohen_kappa(Counter(pairs)) == pytest.approx(expected)


@given(st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=4), min_size=2))
def test_alpha_equals_nltks_where_raters_skip_items(items):
    assume(len({label for item in items if len(item) > 1 for label in item}) > 1)
    triples = [(r, at, label) for at, item in enumerate(items) for r, label in enumerate(item)]
    assert krippendorff_alpha(items) == pytest.approx(AnnotationTask(triples).alpha())


def test_breakdown_by_rater_and_label(measure):
    one, two, three = "aabbccab", "aabbccba", "abbcccaa"
    agreement = measure(one=one, two=two, three=three)
    kappas = [
        cohen_kappa_score(list(x), list(y)) for x, y in ((one, two), (one, three), (two, three))
    ]
    assert agreement.cohen_kappa == pytest.approx(sum(kappas) / 3)
    assert agreement.by_rater[0] == {
        "rater": "one", "item_count": 8, "cohen_kappa": pytest.approx(sum(kappas[:2]) / 2),
    }  # fmt: skip
    on_c = next(row for row in agreement.by_label if row["label"] == "c")
    assert on_c["cohen_kappa"] == pytest.approx((1 + 2 * 5 / 7) / 3)
    assert [item["label"] for item in agreement.majority] == list("aabbccaa")


def test_a_tie_has_no_majority_and_a_blank_is_no_vote(measure):
    agreement = measure(one=["a", "a", "b"], two=["b", "", "b"])
    assert [item["label"] for item in agreement.majority] == [None, "a", "b"]
    assert agreement.by_pair[0]["item_count"] == 2


def test_spellings_of_one_label_agree(measure):
    agreement = measure(
        one=["pos", "NEG", "delight; awe"], two=["Positive", "negative", "Awe, delight"]
    )
    assert (agreement.cohen_kappa, agreement.krippendorff_alpha) == (1, 1)


def test_sets_of_labels_are_broken_down_label_by_label(measure):
    agreement = measure(one=["delight; awe", "none", "fear"], two=["delight", "none", "boredom"])
    by_label = {row["label"]: row["cohen_kappa"] for row in agreement.by_label}
    assert (by_label["delight"], by_label["awe"]) == (1, 0)
    assert agreement.any_label["krippendorff_alpha"] == 1


def test_one_label_throughout_is_undefined_rather_than_perfect(measure):
    agreement = measure(one="aaa", two="aaa")
    assert (agreement.cohen_kappa, agreement.krippendorff_alpha) == (None, None)


def test_one_rater_is_refused(measure):
    with pytest.raises(InputError, match="no item was labelled by two raters"):
        measure(one="abab")


def test_a_rater_who_contradicts_themselves_is_refused_with_the_line(write_csv):
    path = write_csv([("x", "one", "a"), ("x", "two", "a"), ("x", "One", "b")], HEADER)
    with pytest.raises(InputError, match="line 4"):
        measure_agreement(read_ratings([path]))


def test_files_stand_for_raters_who_left_their_name_out(write_csv):
    paths = [
        write_csv([("x", "", "a"), ("y", "", "b")], HEADER, f"{n}.csv") for n in ("one", "two")
    ]
    assert measure_agreement(read_ratings(paths)).by_pair == [
        {"raters": ["one", "two"], "item_count": 2, "cohen_kappa": 1}
    ]
