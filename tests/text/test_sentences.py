import pytest
from hypothesis import given
from hypothesis import strategies as st

from bookemo.text.sentences import MAX_SENTENCE_LENGTH, sentence_spans


def sentences(text):
    return [text[start:end] for start, end in sentence_spans(text)]


@pytest.mark.parametrize(
    "expected",
    [
        ["It rained.", "Did it stop?", "Never!"],
        ["Mr. Darcy met Dr. Watson on p. 12 of vol. 2.", "Odd."],
        ["J. R. R. Tolkien and J.M. Barrie wrote them.", "So did I.", "Really."],
        ["I give it 3.5 stars, as example.com does."],
        ["Well... maybe not.", "Hm...", "Maybe."],
        ['"Run!" she said.', '"Where?"', "Nobody knew."],
        ["loved it.", "no notes!", "read it"],
        ['He said "stop.', "It never closes.", "(Nor does this.", "Or this."],
        ["📚 Ünïcode first.", "Then more."],
    ],
    ids=lambda expected: expected[0],
)
def test_splits_between_sentences_only(expected):
    assert sentences(" ".join(expected)) == expected


def test_splits_glued_sentences():
    assert sentences("So they said.WELL then!Off we went.") == [
        "So they said.", "WELL then!", "Off we went.",
    ]  # fmt: skip


def test_lines_and_bullets_end_sentences():
    assert sentences(" Good:\r\nthe maps \n\n• the dog • the cat\n***\nby Mr.\nNobody ") == [
        "Good:", "the maps", "the dog", "the cat", "by Mr.", "Nobody",
    ]  # fmt: skip


def test_only_a_blank_text_has_no_sentence():
    assert sentences(" \n ") == []
    assert sentences(" ★★★ ") == ["★★★"]


def test_a_long_sentence_is_cut_at_its_strongest_pause():
    first, second = "on and on, " * 20 + "it went;", "and on, " * 30 + "to the end."
    assert sentences(f"{first} {second}") == [first, second]


@pytest.mark.parametrize("unit", ["a", ".", '"a ', ". ", "A.", "\n", "(", "a \t"])
def test_a_huge_run_is_covered_in_capped_pieces(unit):
    found = sentences(f"x{unit * 100_000}x")
    assert max(map(len, found)) <= MAX_SENTENCE_LENGTH
    assert "".join(found).count("x") == 2


@given(st.text() | st.lists(st.sampled_from([*"aB .!?\n\"')•…", "Mr", "word " * 50])).map("".join))
def test_spans_are_ordered_trimmed_and_lose_no_letter(text):
    spans, found = sentence_spans(text), sentences(text)
    offsets = [offset for span in spans for offset in span]
    assert offsets == sorted(offsets)
    assert bool(spans) == bool(text.strip())
    assert all(0 < len(each) <= MAX_SENTENCE_LENGTH and each == each.strip() for each in found)
    assert list(filter(str.isalnum, "".join(found))) == list(filter(str.isalnum, text))
