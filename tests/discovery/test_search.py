import pytest

from bookemo import Lake
from bookemo.discovery.qualities import quality_names
from bookemo.errors import InputError
from bookemo.tables.reactions import REACTIONS
from tests.discovery.shelves import lake_of, titles


def test_more_and_less_both_count(shelf):
    answers = shelf.find(more="amusement", less="sadness")
    assert titles(answers)[:3] == ["Punting", "Ghoul Gags", "Tea Time"]
    assert answers[0]["reasons"][0] == "laughed: 70% of readers (of 100), usually 10%"
    assert "Unread" not in titles(answers)


def test_like_this_but_less_bleak(shelf):
    answers = shelf.find(like="Crypt", less="bleak")
    assert titles(answers) == ["Ghoul Gags", "Punting"]
    assert answers[0]["reasons"][0].endswith("against 30% for Crypt")


def test_a_liked_book_without_reviews_still_guides(shelf):
    assert titles(shelf.find(like="Unread", more="funny", top=1)) == ["Punting"]


def test_genres_narrow_it_in_any_spelling(shelf):
    assert titles(shelf.find(more="funny", genre=["HORROR", "humour"])) == ["Ghoul Gags"]


def test_absorption_is_what_readers_had_less_what_they_missed(shelf):
    answers = shelf.find(more="absorption")
    assert (answers[0]["title"], answers[-1]["title"]) == ("Crypt", "Tea Time")
    assert answers[0]["reasons"][0].startswith("absorption: +0.10")


def test_tone_is_the_descriptions_polarity(shelf):
    assert titles(shelf.find(more="tone", top=2)) == ["Punting", "Tea Time"]
    assert shelf.find(less="tone")[0]["reasons"][0].startswith("tone of the description: -1.00")


def test_genres_are_ranked_from_three_books_up(shelf):
    answers = shelf.find(less="absorption", rank="genres")
    assert [answer["book_count"] for answer in answers] == [3, 3, 3]
    assert answers[0]["genre"].startswith("humo")


def test_reactions_are_named_as_people_would():
    words = ["Amusement", "feeling_amusement", "FUNNY, laughed", "thought provoking", "plot"]
    assert quality_names(words) == [
        "feeling_amusement",
        "feeling_reflection",
        "aspect_plot_praised",
    ]
    assert quality_names(REACTIONS) == list(REACTIONS)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({}, "Say what to find"),
        ({"more": "amusment"}, "Did you mean feeling_amusement"),
        ({"more": "sad", "less": "bleak"}, "both --more and --less"),
        ({"more": "sad", "genre": "horor"}, "Did you mean horror"),
        ({"more": "sad", "genre": "nope"}, 'has the genre "nope". Its genres include .*gothic'),
        ({"more": "sad", "top": 0}, "at least 1"),
        ({"more": "sad", "rank": "authors"}, "choose books"),
    ],
)
def test_a_question_that_cannot_be_answered_says_why(shelf, asked, message):
    with pytest.raises(InputError, match=message):
        shelf.find(**asked)


@pytest.mark.parametrize(("more", "message"), [("sad", "scored reviews"), ("tone", "description")])
def test_a_lake_without_the_quality_says_so(tmp_path, more, message):
    with pytest.raises(InputError, match=message):
        Lake(lake_of(tmp_path, [{"title": "Kim"}]).location).find(more=more)
