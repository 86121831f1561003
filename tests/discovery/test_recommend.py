"""Two circles of readers, whom only their stars tell apart: A reviews, B only rates."""

import pytest

from bookemo import Lake
from bookemo.discovery import recommend
from bookemo.discovery.index import publish_similar
from bookemo.errors import InputError
from bookemo.tables.catalog import REVIEW_SCORES, REVIEWS
from bookemo.tables.reactions import FEELINGS
from tests.discovery.shelves import add_rows, lake_of, titles

A, B = ["Ash", "Alder", "Aspen", "Apple"], ["Bay", "Birch", "Beech", "Box"]


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    books = [{"title": title, "genres": "trees"} for title in [*A, *B, "Bridge", "Cedar"]]
    books += [{"title": title, "genres": "sailing"} for title in ("Sloop", "Yawl", "Ketch")]
    store = lake_of(tmp_path_factory.mktemp("circles"), books)
    rows = [
        {"title": title, "user": f"{name}-{n}", "rating": 5, "review": text}
        for name, circle, text in (("a", A, "Synthetic."), ("b", B, ""))
        for n in range(20)
        for title in [*circle, "Bridge"]
        if title != circle[n % 4]
    ]
    rows += [{"title": title, "user": "critic", "rating": 1} for title in A[1:]]
    rows += [
        {"title": title, "user": f"c-{n}", "rating": 4}
        for n in range(9)
        for title in ("Sloop", "Yawl")
    ]
    add_rows(store, "club", rows)
    (shard,) = store.shards(REVIEWS)
    reviews = store.read(REVIEWS).to_pylist()
    readers = list(dict.fromkeys(review["reader_id"] for review in reviews))
    weepers = {readers[0], readers[4]}
    scores = (
        review
        | dict.fromkeys(FEELINGS, 0.0)
        | {"feeling_sadness" if review["reader_id"] in weepers else "feeling_delight": 0.9}
        for review in reviews
    )
    store.write(REVIEW_SCORES, REVIEW_SCORES.from_dicts(scores), shard)
    publish_similar(store)
    return Lake(store.location)


@pytest.mark.parametrize("circle", [A, B], ids=["reviews", "ratings"])
def test_a_like_brings_its_circle(lake, circle):
    answers = lake.recommend(like=circle[0], top=4)
    assert set(titles(answers)) == {*circle[1:], "Bridge"}
    reasons = {answer["title"]: answer["reasons"][0] for answer in answers}
    assert reasons[circle[1]] == f"10 readers liked both this and {circle[0]}"


@pytest.mark.parametrize(("disliked", "other"), [(A, B), (B, A)])
def test_a_dislike_turns_away_from_its_circle(lake, disliked, other):
    assert set(titles(lake.recommend(like="Bridge", dislike=disliked[0], top=4))) == set(other)


def test_a_reader_gets_the_one_book_that_they_lack_and_none_that_they_have(lake):
    found = titles(lake.recommend(reader="b-2", top=20))
    assert found[0] == "Beech"
    assert not {"Bay", "Birch", "Box", "Bridge"} & set(found)


def test_an_unrated_book_is_recommended_and_recommends(lake):
    assert set(titles(lake.recommend(like="Sloop", top=2))) == {"Yawl", "Ketch"}
    assert set(titles(lake.recommend(like="Ketch", top=2))) == {"Sloop", "Yawl"}


def test_a_lake_too_large_to_solve_whole_keeps_the_nearest_books(lake, monkeypatch):
    monkeypatch.setattr(recommend, "SOLVED_BOOKS", 5)
    assert set(titles(lake.recommend(like="Bay", top=4))) == {*B[1:], "Bridge"}


def test_like_minded_readers_agree_in_feeling_as_well_as_stars(lake):
    answers = lake.recommend(reader="a-0", like_minded=True, top=100)
    assert answers[0]["reasons"][0] == "in the reviews of both: saddened"
    assert answers[0]["score"] > 1.5 * answers[1]["score"]
    assert len(answers) == 21  # and circle B; not those who gave five stars for another feeling
    twin = lake.recommend(reader=answers[0]["reader_id"], like_minded=True, top=1)
    assert twin[0]["score"] == answers[0]["score"]


def test_likes_alone_find_like_minded_readers(lake):
    answers = lake.recommend(dislike=A[1:], like_minded=True)
    assert [answer["shared_book_count"] for answer in answers] == [3]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({}, "Say what you like"),
        ({"reader": "nobody-9"}, "no such reader"),
        ({"like": "Ash", "dislike": "ash"}, "both liked and disliked"),
    ],
)
def test_a_question_that_cannot_be_answered_says_why(lake, asked, message):
    with pytest.raises(InputError, match=message):
        lake.recommend(**asked)
