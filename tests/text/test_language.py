import pytest
from hypothesis import given
from hypothesis import strategies as st

from bookemo.text.language import detect_language

GERMAN = "Die Figuren blieben mir fremd, und die Handlung zog sich über dreihundert Seiten hin."
ENGLISH = "I was bored from the first page to the last, and I would not lend it to a friend."


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Loved it!", "en"),
        ("Meh", "en"),
        ("Unreadable", "en"),
        ("5 stars", "en"),
        (ENGLISH, "en"),
        (f"{ENGLISH}\x07\ufffe", "en"),
        (GERMAN, "de"),
        ("Muy bueno", "es"),
        ("Me encantó este libro.", "es"),
        ("Excelente libro", "es"),
        ("Era un libro maravilloso y me encantó de principio a fin.", "es"),
        ("Très bon livre", "fr"),
        ("Un très beau roman, je le recommande.", "fr"),
        ("Better than Les Miserables", "en"),
        ("Очень хорошая книга", "ru"),
        ("这本书让我非常感动，我读了两遍。", "zh"),
        ("הספר הזה ריגש אותי מאוד", "he"),
        ("👍👍", None),
    ],
)
def test_language(text, code):
    assert detect_language(text) == (code, None)


def test_the_english_part_of_a_mixed_review_is_found():
    text = f"{GERMAN} {GERMAN}\n\n{ENGLISH}"
    code, spans = detect_language(text)
    assert (code, [text[start:end] for start, end in spans]) == ("en", [ENGLISH])


def test_an_english_title_does_not_make_a_review_english():
    assert detect_language(f"The Time Machine. {GERMAN} {GERMAN}").code == "de"


@given(st.lists(st.one_of(st.text(), st.sampled_from([GERMAN, ENGLISH]))).map(" ".join))
def test_any_text_gets_a_code_and_spans_inside_it(text):
    code, spans = detect_language(text)
    assert code is None or len(code) == 2
    assert all(text[start:end].strip() and end <= len(text) for start, end in spans or ())


def test_few_foreign_sentences_pass_for_english(data):
    lines = (data / "benchmarks" / "languages.tsv").read_text(encoding="utf-8").split("\n")[1:-1]
    found = [(line[:2], detect_language(line[3:]).code) for line in lines]
    assert sum(true == "en" != code for true, code in found) <= 2
    assert sum(true != "en" == code for true, code in found) < 0.02 * len(found)
