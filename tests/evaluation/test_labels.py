import pytest
from hypothesis import given
from hypothesis import strategies as st

from bookemo.errors import InputError
from bookemo.evaluation.examples import Examples
from bookemo.evaluation.label_files import read_labelled_texts
from bookemo.evaluation.labels import Kind, interpret, label_key, split_labels
from bookemo.tables.reactions import REACTIONS


def examples(path):
    return Examples.from_judgements(read_labelled_texts([path]))


@pytest.mark.parametrize(
    ("names", "kind", "meanings"),
    [
        (["ｐｏｓ", "NEG."], Kind.POLARITY, "positive negative"),
        (["Negative", "Neutral", "Positive"], Kind.POLARITY, "negative none positive"),
        (["0,0", "1E+00"], Kind.POLARITY, "negative positive"),
        (["-1", "0", "+1"], Kind.POLARITY, "negative none positive"),
        (["1 star", "3/5", "★★★★☆", "5.0"], Kind.STARS, "1 3 4 5"),
        (["Happiness", "sad", "No emotion"], Kind.EKMAN, "joy sadness none"),
        (["boredom", "Plot praised"], Kind.REACTIONS, "feeling_boredom aspect_plot_praised"),
        (["0", "1", "2"], Kind.OTHER, "0 1 2"),
        (["1", "2"], Kind.OTHER, "1 2"),
        (["yes", "no"], Kind.OTHER, "yes no"),
        (["joy", "love"], Kind.OTHER, "joy love"),
    ],
)
def test_labels_as_people_write_them(names, kind, meanings):
    labels = interpret(names)
    assert (labels.kind, labels.meanings) == (kind, tuple(meanings.split()))


@pytest.mark.parametrize("names", [["funny", "not funny"], ["TRUE", "FALSE"], ["cosy", "other"]])
def test_a_yes_or_no_problem_looks_for_yes(names):
    assert interpret(names).target == 0


@pytest.mark.parametrize(
    ("cell", "keys"),
    [
        ("delight; attention absent", {"delight", "attention_absent"}),
        ("Feeling_awe, plot criticized,", {"awe", "plot_criticised"}),
        ("feeling_awe absorption_imagery", {"awe", "imagery"}),
        ("Body, Mind & Spirit", {"body, mind & spirit"}),
        ("None", {"none"}),
        ("none; fear", {"fear"}),
        ("NaN", set()),
    ],
)
def test_a_cell_is_split_only_between_labels(cell, keys):
    assert set(split_labels(cell)) == keys


@given(st.text())
def test_any_cell_gives_keys_that_its_spellings_give_again(cell):
    for key, spelling in split_labels(cell).items():
        assert key and label_key(spelling) == key


@given(st.sets(st.sampled_from(REACTIONS), min_size=1), st.sampled_from([";", ", ", " ", " | "]))
def test_any_reactions_can_share_a_cell(reactions, separator):
    assert sorted(split_labels(separator.join(reactions)).values()) == sorted(reactions)


def test_a_repeated_text_is_one_example_with_its_majority_label(remarks, write_csv):
    rows = [(text, kind) for kind in ("positive", "negative") for text in remarks[kind]]
    disputed, tied = remarks["positive"][:2]
    found = examples(write_csv([*rows, (disputed, "neg"), (disputed, "neg"), (tied, "neg")]))
    problem = found.problem()
    assert problem.counts.tolist() == [19, 16]
    assert tied not in problem.corpus.texts
    assert "1 texts with no single majority label were left out." in found.notes


def test_a_slip_in_one_label_is_set_aside_and_named(remarks, write_csv):
    rows = [(text, kind) for kind in ("positive", "negative") for text in remarks[kind]]
    found = examples(write_csv([*rows, ("Lovely.", "positve")]))
    assert found.problem().labels.kind is Kind.POLARITY
    assert "'positve' (1)" in found.notes[-1]


@pytest.mark.parametrize(
    ("rows", "header", "message"),
    [
        ([("Fine.", "a"), ("Poor.", "b")], ("text", "label"), "too few examples"),
        ([(f"Text {n}", "a") for n in range(30)], ("text", "label"), "only one label, 'a'"),
        ([(f"Text {n}", n) for n in range(200)], ("text", "label"), "200 different labels"),
        ([("Fine.", "a")], ("text", "verdict"), "no column 'label', only 'text', 'verdict'"),
        ([("Fine.", "")], ("text", "label"), "no row with both text and label"),
        ([("Fine", "really", "a")], ("text", "label"), "line 2"),
    ],
)
def test_unusable_files_say_why(write_csv, rows, header, message):
    with pytest.raises(InputError, match=message):
        examples(write_csv(rows, header)).problem()
