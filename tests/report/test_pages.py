"""The report as a reader meets it, opened from disk in headless Chromium."""

import re
import shutil
from dataclasses import replace

import pytest

from bookemo.lake.runs import Run, recording
from bookemo.lake.store import Store
from bookemo.lake.writer import writing
from bookemo.profiles.comparison import _differences, compare_books
from bookemo.profiles.marks import marks_of
from bookemo.profiles.reading import read_profiles
from bookemo.profiles.words import WORDS
from bookemo.report import catalogue
from bookemo.report.comparison import write_comparison
from bookemo.report.site import write_report
from bookemo.tables.catalog import BOOK_REACTIONS, BOOKS, REVIEW_SCORES, REVIEWS, SIMILAR_BOOKS
from bookemo.tables.reactions import FEELINGS, REACTIONS
from tests.report.awkward import LONG_TITLE, MARKUP_TITLE

PHONE = {"width": 340, "height": 700}
VIEWS = ("", "books", "map", "compare", "figures", "quality")


def visit(page, index, view):
    page.goto(f"{index.as_uri()}#/{view}")
    settle(page)


def settle(page):
    """Wait for the page to notice a new address, and then to draw it."""
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    page.wait_for_selector("main:not([aria-busy]) h1")


def ids_by_title(store):
    return {row["title"]: row["book_id"] for row in store.read(BOOKS).to_pylist()}


def card(page, title):
    return page.locator(".card", has=page.get_by_role("heading", name=title, exact=True))


def titles(place):
    return place.locator(".book-list .title").all_text_contents()


def reactions(store, book_id):
    rows = store.read(BOOK_REACTIONS).to_pylist()
    return {row["reaction"]: row for row in rows if row["book_id"] == book_id}


def test_a_book_is_found_by_keyboard_alone(page, demo_site):
    visit(page, demo_site, "")
    page.keyboard.press("/")
    page.keyboard.type("durbervilles TESS")
    page.keyboard.press("Enter")
    page.get_by_role("heading", name="Tess of the d'Urbervilles").wait_for()
    assert page.evaluate("document.activeElement.tagName") == "MAIN"
    page.go_back()
    page.get_by_role("heading", name="Books by mood").wait_for()


def test_a_books_page_shows_the_lakes_own_numbers(page, demo_lake, tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "CHUNK_BOOKS", 4)
    ids = ids_by_title(demo_lake)
    book_id = ids["Treasure Island"]
    visit(page, write_report(demo_lake, tmp_path), f"book?id={book_id}")
    rows = card(page, "What its readers felt").locator("tbody tr").all()
    hints = {row.locator("th").inner_text().lower(): row.get_attribute("title") for row in rows}
    stored = reactions(demo_lake, book_id)
    for name in FEELINGS:
        row = stored[name]
        assert hints[WORDS[name]].startswith(f"{row['reader_count']} of {row['out_of']} readers")
        assert f"to {int(row['share_high'] * 100 + 0.5)}%" in hints[WORDS[name]]
    pairs = demo_lake.read(SIMILAR_BOOKS).sort_by("rank").to_pylist()
    similar = [pair["similar_book_id"] for pair in pairs if pair["book_id"] == book_id]
    assert [ids[title] for title in titles(card(page, "Similar books"))] == similar[:6]


def test_quotations_are_the_books_own_reviews(page, demo_lake, demo_site):
    book_id = ids_by_title(demo_lake)["Dracula"]
    visit(page, demo_site, f"book?id={book_id}")
    texts = [
        row["text"] for row in demo_lake.read(REVIEWS).to_pylist() if row["book_id"] == book_id
    ]
    quotations = page.locator("blockquote q").all_text_contents()
    assert quotations
    assert all(any(quotation in text for text in texts) for quotation in quotations)


def test_sliders_and_filters_narrow_the_books_and_survive_a_reload(page, demo_lake, demo_site):
    visit(page, demo_site, "books")
    assert len(titles(page)) == 14
    page.get_by_label("Genre").select_option("Horror")
    assert titles(page) == ["Dracula", "The Turn of the Screw"]
    page.get_by_label("Genre").select_option("")
    page.get_by_role("slider", name="Funny").press("ArrowRight")
    lifts = {
        title: reactions(demo_lake, book_id)["feeling_amusement"]["lift"]
        for title, book_id in ids_by_title(demo_lake).items()
    }
    shown = titles(page)
    assert lifts[shown[0]] == pytest.approx(max(lifts.values()), rel=0.03)
    assert all(lifts[title] > 1 for title in shown)
    page.reload()
    settle(page)
    assert titles(page) == shown


def test_the_map_is_walked_by_keyboard(page, demo_site):
    visit(page, demo_site, "map")
    settle(page)
    page.locator("canvas").focus()
    seen = set(titles(page))
    for key in ("ArrowRight", "ArrowUp", "ArrowLeft", "ArrowDown"):
        page.keyboard.press(key)
        seen.update(last := titles(page))
    assert len(seen) > 1
    page.keyboard.press("Enter")
    page.get_by_role("heading", name=last[0], level=1).wait_for()


def test_two_books_are_set_side_by_side(page, demo_lake, demo_site):
    visit(page, demo_site, f"book?id={ids_by_title(demo_lake)['Dracula']}")
    page.get_by_role("link", name="Compare with another book").click()
    page.get_by_role("combobox", name="Second book").fill("earnest")
    page.keyboard.press("Enter")
    page.get_by_role("heading", name="Feelings").wait_for()
    assert titles(page) == ["Dracula", "The Importance of Being Earnest"]
    assert card(page, "Feelings").locator("tbody circle").count() == 2 * len(FEELINGS)


@pytest.mark.parametrize("copies", [1, 12])
def test_the_pages_verdicts_are_those_of_the_command(page, demo_lake, demo_site, copies):
    """Multiplied counts make real differences, and unequal expectations ones of length."""
    book, *others = read_profiles(demo_lake, list(ids_by_title(demo_lake).values()))
    book, *others = (grown(own, copies, 1 + at % 4) for at, own in enumerate([book, *others]))
    visit(page, demo_site, "")
    for other in others:
        sides = [
            [
                {"hits": row.reader_count, "votes": own.out_of, "expected": row.expected_share}
                for row in own.reactions
            ]
            for own in (book, other)
        ]
        verdicts = page.evaluate("sides => verdictsOn(...sides)", sides)
        expected = {row.reaction: row.verdict for row in _differences(book, other)}
        assert dict(zip(REACTIONS, verdicts, strict=True)) == expected


def grown(profile, copies, length):
    rows = [
        replace(
            row,
            reader_count=row.reader_count * copies,
            expected_share=min(0.9, row.expected_share * length),
        )
        for row in profile.reactions
    ]
    return replace(profile, reactions=rows, out_of=profile.out_of * copies)


def test_the_pages_marks_are_those_of_show(page, demo_lake, demo_site):
    visit(page, demo_site, "")
    shown = page.evaluate(
        "catalogue().then(({books}) => books.map(b => [b.id, marksOf(b).map(mark => mark.name)]))"
    )
    profiles = read_profiles(demo_lake, [book_id for book_id, _ in shown])
    expected = [[row.reaction for row in marks_of(own.reactions)] for own in profiles]
    assert any(expected)
    assert [marks for _, marks in shown] == expected


def test_a_books_years_add_up_to_its_readers(page, demo_lake, demo_site):
    book_id = ids_by_title(demo_lake)["Moby-Dick"]
    visit(page, demo_site, f"book?id={book_id}")
    trend = card(page, "Over time")
    stored = reactions(demo_lake, book_id)[REACTIONS[int(trend.locator("select").input_value())]]
    counts = re.findall(r"(\d+) of (\d+)", trend.get_by_role("img").get_attribute("aria-label"))
    assert len(counts) > 1
    totals = [sum(map(int, side)) for side in zip(*counts, strict=True)]
    assert totals == [stored["reader_count"], stored["out_of"]]


def test_the_comparison_page_stands_alone(page, awkward_lake, tmp_path):
    ids = ids_by_title(awkward_lake)
    order = [ids[title] for title in (MARKUP_TITLE, "Persuasion", LONG_TITLE, None)]
    write_comparison(compare_books(awkward_lake, order), path := tmp_path / "new" / "page.html")
    page.set_viewport_size(PHONE)
    page.goto(path.as_uri())
    assert page.locator("h1").inner_text() == f"{MARKUP_TITLE} against 3 competitors"
    assert page.locator("img, script").count() == 0
    assert card(page, "Feelings").locator("circle").count() == 3 * len(FEELINGS)
    assert "All 35 differences are noise" in card(page, "Against Persuasion").inner_text()
    assert "cannot be compared" in card(page, f"Against {LONG_TITLE}").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert list(path.parent.iterdir()) == [path]


def test_the_figures_count_the_lakes_reviews(page, demo_lake, demo_site):
    visit(page, demo_site, "figures")
    reviews = demo_lake.read(REVIEWS, ["review_id", "stars"])
    scores = demo_lake.read(REVIEW_SCORES, ["review_id", "polarity_class"])
    rows = reviews.join(scores, "review_id").to_pylist()
    classes = [row["polarity_class"] for row in rows if row["stars"] == 5 and row["polarity_class"]]
    row = card(page, "TextBlob's polarity against stars").locator("tbody tr").first
    assert row.locator(".value").inner_text() == str(len(classes))
    share = classes.count("positive") / len(classes)
    assert row.get_attribute("title").endswith(f"{int(share * 100 + 0.5)}% positive")


def test_runs_checks_and_quarantine_are_shown_without_their_messages(page, awkward_lake, tmp_path):
    store = Store(shutil.copytree(awkward_lake.location, tmp_path / "lake"))
    run = Run("refresh", store.location)
    with recording(store, run):
        run.count("land", kept=7, rejected=1)
        run.count("check", details={"passed": 40, "failed": 1, "reviews: stars up to 5": 1})
        run.fail("scrape", "A Private Title could not be fetched.")
    index = write_report(store)
    visit(page, index, "quality")
    assert "met 40 expectations and failed 1" in card(page, "Checks").inner_text()
    assert "8 rows in, 7 kept, 1 rejected" in card(page, "Run history").inner_text()
    assert "neither text nor stars" in card(page, "Quarantine").inner_text()
    assert "Private Title" not in (index.parent / "data" / "runs.js").read_text()


def test_titles_and_reviews_stay_text(page, awkward_lake, awkward_site):
    visit(page, awkward_site, f"book?id={ids_by_title(awkward_lake)[MARKUP_TITLE]}")
    assert page.locator("h1").inner_text() == MARKUP_TITLE
    assert "<img src=x onerror=alert(1)>" in page.locator("blockquote").first.inner_text()
    assert page.locator("img, main i").count() == 0


@pytest.mark.parametrize("name", ["demo", "awkward"])
def test_every_page_fits_a_phone(page, request, name):
    store, index = (request.getfixturevalue(f"{name}_{kind}") for kind in ("lake", "site"))
    ids = ids_by_title(store)
    pair = [ids.get(MARKUP_TITLE) or ids["Dracula"], ids.get(LONG_TITLE) or ids["Moby-Dick"]]
    books = [f"book?id={book_id}" for book_id in list(ids.values())[:5]]
    page.set_viewport_size(PHONE)
    for view in (*VIEWS, *books, "compare?a={}&b={}".format(*pair)):
        visit(page, index, view)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], view
        text = page.locator("main").inner_text()
        assert not [word for word in ("NaN", "undefined", "null", "[object") if word in text], view


def test_an_empty_lake_has_every_page(page, tmp_path):
    store = Store(tmp_path)
    with writing(store, "a test"):
        index = write_report(store)
    for view in reversed(VIEWS):
        visit(page, index, view)
    assert page.locator("h1").inner_text() == "This lake is empty"
    visit(page, index, "book?id=gone")
    assert "no such book" in page.locator("h1").inner_text()


def test_a_missing_file_is_named(page, awkward_lake, tmp_path):
    index = write_report(awkward_lake, tmp_path)
    (tmp_path / "data" / "catalogue.js").unlink()
    visit(page, index, "books")
    assert "data/catalogue.js is missing" in page.locator("main").inner_text()
    page.faults.clear()


def test_colours_follow_the_system_and_the_button(page, demo_site):
    background = "getComputedStyle(document.body).backgroundColor"
    page.emulate_media(color_scheme="dark")
    visit(page, demo_site, "map")
    dark = page.evaluate(background)
    page.get_by_role("button", name="Dark colours").click()
    assert (dark, page.evaluate(background)) == ("rgb(22, 24, 28)", "rgb(250, 248, 244)")
