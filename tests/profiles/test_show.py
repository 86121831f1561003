import json
import subprocess
import sys
from datetime import UTC, date, datetime

import pytest
from typer.testing import CliRunner

from bookemo.api import Lake
from bookemo.cli import app
from bookemo.errors import InputError
from bookemo.profiles.selection import select
from bookemo.profiles.voices import read_voices
from tests.profiles.made_lakes import (
    BORED,
    FUNNY,
    LOVED,
    SAD,
    make_lake,
    readers,
    review,
    write_reviews,
)

BEST = "I laughed so hard on the bus that the driver asked what I was reading."
SECRET = "I laughed aloud when the vicar turned out to be the one who had done it."


def day(year, month, number, hour=0):
    return datetime(year, month, number, hour, tzinfo=UTC)


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    shop = [
        *readers("emma", 30, {FUNNY: 0.6, LOVED: 0.5}, stars=5, written_at=day(2023, 12, 31, 23)),
        *readers("emma", 10, {BORED: 0.5}, stars=1, written_at=day(2024, 1, 1)),
        *readers("tess", 40, {SAD: 0.5, LOVED: 0.4}),
        *readers("kim", 2, {LOVED: 1}),
        review("nana", is_scored=False),
    ]
    club = [
        review("emma", FUNNY, text=BEST, score=0.95, is_advance_copy=True),
        review("emma", FUNNY, text="Ha!", score=1),
    ]
    folder = tmp_path_factory.mktemp("lake")
    make_lake(folder, shop, club=club, titles={"unread": "Unread"})
    return Lake(folder)


def run(lake, *arguments):
    result = CliRunner().invoke(app, [*arguments, "--lake", lake.store.location])
    assert result.exit_code == 0, result.exception
    return result.stdout


def test_show_tells_marks_quotations_and_camps(lake):
    view = lake.show("emma")
    assert (view["mood"], view["out_of"], view["note"]) == ("funny", 42, None)
    assert view["marks"][0]["reaction"] == FUNNY
    assert view["marks"][0]["quotation"]["text"] == BEST
    assert (view["fans"]["out_of"], view["critics"]["out_of"]) == (32, 10)
    assert [point["reaction"] for point in view["fans"]["points"]] == [FUNNY, LOVED]
    [bored] = view["critics"]["points"]
    assert (bored["reaction"], bored["reader_count"], bored["quotation"]["stars"]) == (BORED, 5, 1)
    assert json.loads(run(lake, "show", "EMMA", "--json")) == view
    assert BEST in " ".join(run(lake, "show", "emma").split())


@pytest.mark.parametrize(
    ("book", "note"), [("kim", "Too few"), ("unread", "no reviews"), ("nana", "English")]
)
def test_show_says_when_reviews_are_too_few(lake, book, note):
    assert note in run(lake, "show", book)
    assert not lake.show(book)["marks"]


@pytest.mark.parametrize(
    ("options", "reviews"),
    [
        ({"until": "2023"}, 30),
        ({"until": "2023-12-31"}, 30),
        ({"since": "2024-1"}, 10),
        ({"since": "Dec 31, 2023", "until": date(2024, 1, 1)}, 40),
        ({"since": "2030"}, 0),
        ({"source": "Club"}, 2),
        ({"advance_copies": False}, 41),
    ],
)
def test_a_selection_counts_and_quotes_only_its_reviews(lake, options, reviews):
    view = lake.show("emma", **options)
    assert view["review_count"] == view["fans"]["out_of"] + view["critics"]["out_of"] == reviews
    assert (BEST in json.dumps(view)) == ("source" in options)


def test_a_selection_of_everything_gives_the_published_figures(lake):
    assert lake.show("emma", source=["shop", "club"])["reactions"] == lake.show("emma")["reactions"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"since": "01/02/2024"}, "day or month"),
        ({"until": "soon"}, "is no date"),
        ({"since": "2024-13"}, "is no date"),
        ({"since": "2024", "until": "2023"}, "is after"),
        ({"source": "blog"}, "club, shop"),
    ],
)
def test_a_bad_selection_is_explained(lake, options, message):
    with pytest.raises(InputError, match=message):
        select(lake.store, **options)


def test_no_spoiler_is_quoted_however_it_is_marked(tmp_path):
    spoilers = [
        review("emma", FUNNY, text=SECRET, score=1, is_spoiler=True, copy_key=1),
        review("emma", FUNNY, text=SECRET, score=1, is_marked=True, copy_key=2),
    ]
    bare_copies = [review("emma", FUNNY, text=SECRET, score=1, copy_key=key) for key in (1, 2)]
    make_lake(tmp_path, [*spoilers, review("emma", FUNNY, text=BEST)], club=bare_copies)
    shown = json.dumps(Lake(tmp_path).show("emma"))
    assert "vicar" not in shown and shown.count(BEST) == 1


def test_an_edited_review_is_not_quoted_by_its_old_offsets(tmp_path):
    store = make_lake(tmp_path, [review("emma", FUNNY, text=BEST)])
    write_reviews(store, [review("emma", FUNNY, text=SECRET)], with_scores=False)
    assert not read_voices(store, ["emma"])["emma"].quotations


def test_voices_of_many_books_across_row_groups(tmp_path):
    rows = [review("kim") for _ in range(2_001)]
    rows += [review("emma", FUNNY, text=BEST), review("tess", SAD, stars=None, predicted_stars=1)]
    voices = read_voices(make_lake(tmp_path, rows), ["tess", "unread", "emma"])
    assert voices["emma"].quotations[FUNNY].text == BEST
    assert (voices["tess"].critics.out_of, voices["unread"].quotations) == (1, {})


def test_text_and_titles_stay_text_in_the_terminal(tmp_path):
    hostile = "[/bold][red]Ha\x1b[2J\x07 :smile: \u202e"
    rows = [*readers("emma", 5, {FUNNY: 1}, text=hostile), review("kim")]
    make_lake(tmp_path, rows, titles={"emma": hostile})
    for arguments in (("show", "emma"), ("compare", "emma", "kim")):
        drawn = run(Lake(tmp_path), *arguments)
        assert "[/bold][red]Ha" in drawn and ":smile:" in drawn
        assert not set(drawn) & set("\x1b\x07\u202e")


def test_show_loads_no_heavy_library(lake):
    code = (
        "import sys; from bookemo.cli import app; app(sys.argv[1:], standalone_mode=False);"
        "assert not {'pandas', 'scipy', 'duckdb', 'prefect'} & set(sys.modules)"
    )
    options = ["--since", "2020", "--lake", lake.store.location]
    subprocess.run([sys.executable, "-c", code, "show", "emma", *options], check=True)


def verdicts(comparison):
    return {row["reaction"]: row["verdict"] for row in comparison["differences"]}


def test_compare_tells_real_differences_from_noise(lake):
    comparison = lake.compare("emma", "tess")
    found = verdicts(comparison)
    assert (found[FUNNY], found[SAD], found[LOVED]) == ("more", "fewer", "noise")
    [funny] = [row for row in comparison["differences"] if row["reaction"] == FUNNY]
    assert 0 < funny["difference_low"] < funny["difference"] == round(20 / 42, 4)
    assert set(verdicts(lake.compare(["emma", "kim"])).values()) == {"noise"}
    assert "2 real differences; 33 within noise" in run(lake, "compare", "emma", "tess", "unread")
    with pytest.raises(InputError, match="different books"):
        lake.compare("emma", "Emma")


def test_compare_does_not_credit_a_book_with_its_reviews_length(tmp_path):
    rows = [row for n in range(5) for row in readers(f"short{n}", 100, {FUNNY: 0.1})]
    for n in range(5):
        rows += readers(f"long{n}", 100, {FUNNY: 0.5}, sentence_count=30)
    make_lake(tmp_path, rows)
    assert verdicts(Lake(tmp_path).compare("long0", "short0"))[FUNNY] == "length"
