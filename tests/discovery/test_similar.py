import pytest

from bookemo import Lake
from bookemo.errors import InputError
from tests.discovery.shelves import lake_of, set_shares, titles


def test_the_blend_gives_each_kind_of_reason(shelf):
    first, second = shelf.similar("crypt", top=2)
    assert titles([first, second]) == ["Fangs", "Ghoul Gags"]
    feelings, genres, words = first["reasons"]
    assert "frightened or unsettled (50% here, 60% there)" in feelings
    assert "gothic" in genres
    assert words.endswith("vampire, castle")


def test_a_book_with_no_reviews_has_neighbours(shelf):
    assert titles(shelf.similar("Unread", top=1)) == ["Punting"]


def test_a_book_with_only_a_title_is_told_that_little_is_known(shelf):
    answers = shelf.similar("Bare", top=20)
    assert len(answers) == 7
    assert all("little is known" in answer["reasons"][0] for answer in answers)


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ("genres", [("Fangs", 1), ("Ghoul Gags", 0.6667)]),
        ("Lexicon", [("Widow", 1), ("Fangs", 0.96)]),
    ],
)
def test_the_papers_measures_give_the_papers_numbers(shelf, by, expected):
    assert [(a["title"], a["score"]) for a in shelf.similar("Crypt", by=by)] == expected


@pytest.mark.parametrize(
    ("book", "by", "nearest"),
    [
        ("Widow", "feelings", "Fangs"),
        ("Punting", "description", "Unread"),
        ("Crypt", "metadata", "Tea Time"),
    ],
)
def test_one_measure_ignores_the_others(shelf, book, by, nearest):
    assert titles(shelf.similar(book, by=by, top=1)) == [nearest]


@pytest.mark.parametrize("by", ["feelings", "lexicon", "genres", "description", "metadata"])
def test_a_measure_that_the_book_lacks_is_refused(shelf, by):
    with pytest.raises(InputError, match="Leave out --by"):
        shelf.similar("Bare", by=by)


def test_an_unknown_measure_lists_the_known(shelf):
    with pytest.raises(InputError, match="feelings, lexicon"):
        shelf.similar("Crypt", by="colour")


@pytest.mark.parametrize(("votes", "named"), [(100, 3), (15, 1)])
def test_a_reaction_of_a_reader_or_two_is_no_reason(tmp_path, votes, named):
    store = lake_of(tmp_path, [{"title": "Crypt"}, {"title": "Fangs"}])
    shares = {"fear": 0.6, "disgust": 0.14, "awe": 0.14}
    set_shares(store, {"Crypt": shares, "Fangs": shares}, votes={"Fangs": votes})
    (answer,) = Lake(store.location).similar("Crypt", by="feelings")
    assert "frightened" in answer["reasons"][0]
    assert answer["reasons"][0].count("% here") == named
