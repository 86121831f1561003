import pytest
from hypothesis import given
from hypothesis import strategies as st

from bookemo.text.cleaning import clean, stop_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I loooove it", "love"),
        ("good, GOOOOD, coooool", "good good cool"),
        ("1000 pages", "1000 pages"),
        ("It isn’t good; I can't, cannot, won't and dont", "not good not not not not"),
        ("Never bad", "never bad"),
        ("*spoiler alert* Fine (though (a bit) long)", "fine though long"),
        ("**Finally** over", "over"),
        ('She says "I hate you" and “I am sad” twice', "says twice"),
        ('A 6" paperback, lovely', "6 paperback lovely"),
        ("See https://example.org/sad or www.example.org, mail sad@example.org", "see mail"),
        ("Dark\tand\n\nheart-warming", "dark heart warming"),
        ("Austen's wit", "austen wit"),
        ("", ""),
    ],
)
def test_algorithm_1(text, words):
    assert clean([text]) == [[word for word in words.split() if word not in stop_words()]]


def test_negations_are_no_stop_words():
    assert not {"no", "not", "never"} & stop_words()
    assert {"the", "i", "it"} <= stop_words()


@given(st.lists(st.text(), max_size=5))
def test_words_are_bare_and_do_not_depend_on_the_batch(texts):
    cleaned = clean(texts)
    assert cleaned == [clean([text])[0] for text in texts]
    assert all(word.isalnum() and word not in stop_words() for words in cleaned for word in words)
