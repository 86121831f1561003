from collections import Counter
from itertools import count

import pytest

from bookemo.lake.writer import writing
from bookemo.profiles import lake_tally
from bookemo.profiles.aggregate import profiles_are_current, publish_profiles
from bookemo.tables import catalog
from tests.profiles.made_lakes import (
    BORED,
    FUNNY,
    LOVED,
    NOW,
    SAD,
    SCARY,
    make_lake,
    profiles,
    publish,
    reactions,
    readers,
    review,
    write_reviews,
)

DERIVED = (catalog.READERS, catalog.BOOK_PROFILES, catalog.BOOK_REACTIONS)
FIRST = readers("emma", 30, {FUNNY: 0.2}) + readers("tess", 30, {SAD: 0.5})
SECOND = readers("emma", 30, {FUNNY: 0.9}) + readers("kim", 3, {LOVED: 1})


def history(store):
    return store.read(catalog.PROFILE_HISTORY).to_pylist()


def test_a_reader_or_a_copied_text_is_one_vote_but_sums_count_every_review(tmp_path):
    shop = [
        review("emma", FUNNY, reader_id="u1", stars=5, lexicon_happy=2),
        review("emma", SAD, reader_id="u1", stars=1, lexicon_happy=1),
        review("emma", FUNNY, reader_id="u2", copy_key=7, stars=3),
        review("emma", FUNNY, stars=None),
        review("emma", stars=None),
        review("emma", reader_id="u4", stars=3, is_scored=False),
        review("tess", FUNNY, reader_id="u1", copy_key=7),
    ]
    club = [review("emma", FUNNY, reader_id="u3", copy_key=7, stars=3)]
    store = make_lake(tmp_path, shop, club=club)
    emma, found = profiles(store)["emma"], reactions(store)
    assert (emma["review_count"], emma["scored_count"], emma["out_of"]) == (7, 6, 4)
    assert (emma["mean_stars"], emma["lexicon_happy"], emma["ekman_joy"]) == (3, 3, 0.75)
    assert emma["mean_sentiment"] == pytest.approx(0.3)
    keys = [("emma", FUNNY), ("emma", SAD), ("tess", FUNNY)]
    assert [found[key]["reader_count"] for key in keys] == [3, 1, 1]
    counts = store.read(catalog.READERS).to_pydict()
    assert counts == {"reader_id": ["u1", "u2", "u3", "u4"], "review_count": [3, 1, 1, 1]}


def test_books_without_scores_and_empty_lakes(tmp_path):
    store = make_lake(tmp_path / "a", [review("emma", is_scored=False)])
    assert profiles(store)["emma"]["mean_sentiment"] is None
    assert not reactions(store)
    assert history(store)[0][FUNNY] is None
    assert profiles_are_current(empty := make_lake(tmp_path / "b"))
    assert not profiles(empty)


def test_few_reviews_are_shrunk_and_have_wide_intervals(tmp_path):
    found = reactions(
        make_lake(tmp_path, readers("few", 2, {SCARY: 1}) + readers("many", 400, {SAD: 0.5}))
    )
    few, many = found["few", SCARY], found["many", SAD]
    assert few["share"] < 0.3 and few["share_high"] == 1
    assert many["share"] == pytest.approx(0.5, abs=0.02)
    assert (many["share_low"], many["share_high"]) == pytest.approx((0.451, 0.549), abs=0.001)
    assert all(0 <= r["share_low"] <= r["share"] <= r["share_high"] <= 1 for r in found.values())


@pytest.mark.parametrize("cause", ["length", "source"])
def test_lift_allows_for_length_and_source(tmp_path, cause):
    long = {"sentence_count": 30} if cause == "length" else {}
    plain = [row for n in range(8) for row in readers(f"plain{n}", 100, {FUNNY: 0.1})]
    plain += readers("comic", 100, {FUNNY: 0.5})
    chatty = [row for n in range(8) for row in readers(f"chatty{n}", 100, {FUNNY: 0.5}, **long)]
    found = reactions(
        make_lake(tmp_path, plain, blog=chatty)
        if cause == "source"
        else make_lake(tmp_path, plain + chatty)
    )
    assert found["chatty0", FUNNY]["lift"] == pytest.approx(1, abs=0.1)
    assert found["comic", FUNNY]["lift"] > 4


def test_a_book_alone_in_its_lake_still_has_a_lift_and_a_mood(tmp_path):
    store = make_lake(tmp_path, readers("emma", 40, {FUNNY: 0.5, LOVED: 0.6}))
    assert reactions(store)["emma", FUNNY]["lift"] > 3
    assert (profiles(store)["emma"]["mood"], profiles(store)["emma"]["cluster"]) == ("funny", None)


def test_moods_start_at_twenty_reviews_and_are_true(tmp_path):
    books = {
        "nineteen": readers("nineteen", 19, {FUNNY: 1}),
        "silent": readers("silent", 20, {}),
        "liked": readers("liked", 100, {LOVED: 0.5, BORED: 0.11}),
        **{f"comic{n}": readers(f"comic{n}", 30, {FUNNY: 0.6, LOVED: 0.5}) for n in range(10)},
    }
    found = profiles(make_lake(tmp_path, [row for rows in books.values() for row in rows]))
    moods = {book: row["mood"] for book, row in found.items()}
    assert [moods.pop(book) for book in list(books)[:3]] == [None, "understated", "crowd-pleasing"]
    assert set(moods.values()) == {"funny"}


def test_close_calls_leave_a_crowded_mood(tmp_path):
    shares = [{SAD: 0.8}] * 3 + [{SAD: 0.5, SCARY: 0.3}] * 2 + [{FUNNY: 0.5}] * 3 + [{LOVED: 1}] * 2
    rows = [row for n, own in enumerate(shares) for row in readers(f"b{n}", 40, own)]
    found = profiles(make_lake(tmp_path, rows))
    assert max(Counter(row["mood"] for row in found.values()).values()) == 3
    assert {found[f"b{n}"]["mood"] for n in range(3)} == {"heartbreaking"}


@pytest.mark.parametrize("kinds", [2, 3])
def test_clusters_are_as_many_as_the_data_has_and_named_by_their_marks(tmp_path, kinds):
    moods = dict([(FUNNY, "funny"), (SAD, "heartbreaking"), (SCARY, "unsettling")][:kinds])
    rows = [
        row
        for name in moods
        for n in range(7)
        for row in readers(f"{name}{n}", 30, {name: 0.5 + n % 3 / 20, LOVED: 0.4 + n / 50})
    ]
    found = profiles(make_lake(tmp_path, rows))
    assert {(book[:-1], row["cluster"]) for book, row in found.items()} == set(moods.items())


def test_an_unchanged_lake_changes_no_file(tmp_path):
    store = make_lake(tmp_path, FIRST, is_published=False)
    assert not profiles_are_current(store)
    assert publish(store).changed == 2
    before = store.storage.stamps()
    again = publish_profiles(store, "later", NOW)
    assert (again.books, again.changed, store.storage.stamps()) == (2, 0, before)


def test_a_night_recounts_its_books_alone_and_equals_a_fresh_build(tmp_path, monkeypatch):
    store = make_lake(tmp_path / "nightly", FIRST, titles={"kim": "Kim"})
    write_reviews(store, SECOND, number=1)
    counted, tally_books = [], lake_tally.tally_books
    monkeypatch.setattr(
        lake_tally,
        "tally_books",
        lambda *args: counted.extend(args[1].to_pylist()) or tally_books(*args),
    )
    night = publish(store, "night")
    assert (counted, night.books, night.changed) == (["emma", "kim"], 3, 2)
    assert [(move.title, move.reaction) for move in night.moved] == [("Emma", FUNNY)]
    assert [row["book_id"] for row in history(store) if row["run_id"] == "night"] == ["emma", "kim"]

    monkeypatch.setattr(lake_tally, "BATCH_REVIEWS", 10)
    fresh = make_lake(tmp_path / "fresh", SECOND, FIRST[::-1])
    assert all(store.read(table).equals(fresh.read(table)) for table in DERIVED)


def test_removed_reviews_leave_the_profiles(tmp_path):
    store = make_lake(tmp_path, FIRST, SECOND)
    write_reviews(store, FIRST[:5])
    publish(store, "later")
    assert {b: row["review_count"] for b, row in profiles(store).items()} == {"emma": 35, "kim": 3}


def test_scores_that_lag_behind_their_shard_are_never_misaligned(tmp_path):
    old = [review("emma", FUNNY, review_id="r1"), review("tess", SAD, review_id="r2")]
    store = make_lake(tmp_path, old)
    write_reviews(store, [review("tess", review_id="r3"), *old[::-1]], with_scores=False)
    write_reviews(store, [review("kim")], number=1, with_scores=False)
    publish(store, "later")
    felt = {key for key, row in reactions(store).items() if row["reader_count"]}
    assert felt == {("emma", FUNNY), ("tess", SAD)}
    assert [row["scored_count"] for row in profiles(store).values()] == [1, 0, 1]


def test_a_crash_between_any_two_writes_loses_and_doubles_nothing(tmp_path):
    for survived in count():
        store = make_lake(tmp_path / str(survived), FIRST, titles={"kim": "Kim"})
        write_reviews(store, SECOND, number=1)
        write, budget = store.write, iter(range(survived))

        def dying(*args, write=write, budget=budget, **options):
            if next(budget, None) is None:
                raise KeyboardInterrupt
            write(*args, **options)

        with writing(store, "a test"):
            store.write = dying
            try:
                publish_profiles(store, "crashed", NOW)
                break
            except KeyboardInterrupt:
                store.write = write
        publish(store, "next")
        assert [row["book_id"] for row in history(store)] == ["emma", "tess", "emma", "kim"]
        assert reactions(store)["emma", FUNNY]["reader_count"] == 33
        assert profiles_are_current(store)
    assert survived == 5


def test_a_damaged_tally_is_rebuilt_without_adding_history(tmp_path):
    store = make_lake(tmp_path, FIRST)
    tally = store.read(lake_tally.BOOK_TALLIES)
    (tmp_path / store.path(lake_tally.BOOK_TALLIES)).write_bytes(b"broken")
    assert publish(store, "later").changed == 0
    assert store.read(lake_tally.BOOK_TALLIES).equals(tally)
