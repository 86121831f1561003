import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from bookemo.sources.web.progress import Progress, list_status
from bookemo.tables.catalog import BOOKS, QUARANTINE, RATINGS, REVIEWS
from tests.sites import PAGE_KEY


@pytest.fixture
def three(sites, nights):
    sites.add_book(1, "Emma", "Jane Austen", reviews=3, isbn13="9780141439587")
    sites.add_book(2, "Dracula", "Bram Stoker", reviews=4)
    sites.add_book(3, "Kim", "Rudyard Kipling", reviews=5)
    nights.list(1, 2, 3)


def fetched(sites):
    book_ids = [int(path.rpartition("/")[2]) for path in sites.paths("/book/show/")]
    sites.requests.clear()
    return book_ids


def test_every_kind_of_line_is_resolved_once(sites, nights, three):
    for number in range(10, 19):
        sites.add_book(number, f"Volume {number}", "Anonymous", reviews=1)
    sites.listings = {"/list/show/7": list(range(10, 17)), "/shelf/show/gothic": [17, 18, 2]}
    nights.list(
        "0-14-143958-0",
        "Dracula by Bram Stoker",
        "https://elsewhere.invalid/book/show/3-kim",
        "goodreads.com/list/show/7.Best",
        "goodreads.com/shelf/show/gothic",
    )
    steps = []
    report = nights.scrape(on_progress=lambda done, total: steps.append((done, total)))
    assert (report.books_fetched, report.reviews_seen, report.warnings) == (12, 21, [])
    assert (report.requests, report.errors) == (len(sites.requests), [])
    assert steps == [(done, 12) for done in range(13)]
    assert (len(nights.rows(BOOKS)), len(nights.rows(REVIEWS))) == (12, 21)
    matches = [row["match"] for row in list_status(nights.store)]
    assert matches == ["Emma", "Dracula", "Kim", "7 books", "3 books"]

    sites.requests.clear()
    assert nights.scrape().books_not_due == 12
    assert sites.requests == []
    nights.scrape(force=True)
    assert len(sites.paths("/book/show")) == len(sites.requests) - 1 == 12


def test_a_long_list_resumes_and_stops_at_its_limit(sites, nights):
    for number in range(1, 31):
        sites.add_book(number, f"Volume {number}", "Anonymous")
    sites.listings["/list/show/7"] = list(sites.books)
    nights.list("goodreads.com/list/show/7")
    assert "still to be looked up" in nights.scrape(request_budget=3).warnings[0]
    assert "first 10 books" in nights.scrape(max_books_per_list=10).warnings[0]
    assert len(sites.paths("/list")) == 4
    assert fetched(sites) == list(range(1, 11))


def test_unresolved_lines_warn_every_night_and_fail_none(sites, nights, three):
    sites.add_book(8, "Poems", "Emily Dickinson")
    sites.add_book(9, "Poems", "Wilfred Owen")
    sites.add_book(1984, "Ivanhoe", "Walter Scott")
    nights.list("Poems", "No Such Book", 1984, "goodreads.com/list/show/404", "Kim")
    first, second = nights.scrape(), nights.scrape()
    assert (first.books_fetched, first.errors, second.requests) == (2, [], 0)
    assert first.warnings == second.warnings
    expected = ["Wilfred Owen", "no book matches", 'write "1984" in quotes', "HTTP 404"]
    for number, (warning, words) in enumerate(zip(first.warnings, expected, strict=True), 1):
        assert warning.startswith(f"books.txt, line {number} ")
        assert words in warning


def test_an_empty_list_is_pointed_out(sites, nights):
    nights.list("# nothing yet")
    assert "lists no books" in nights.scrape().warnings[0]
    assert sites.requests == []


def test_budget_goes_to_the_stalest(sites, nights, three):
    report = nights.scrape(request_budget=3, refresh_days=0)
    assert (report.books_fetched, report.books_deferred, report.errors) == (2, 1, [])
    assert fetched(sites) == [1, 2]
    nights.scrape(request_budget=3, refresh_days=0)
    assert fetched(sites) == [3, 1]


def test_a_book_is_due_on_its_night_even_if_the_run_comes_early(sites, nights, three):
    nights.scrape()
    progress = Progress(nights.store)
    for book_id, days in (("1", 6), ("2", 6.9), ("3", 30)):
        book, then = progress.book(book_id), datetime.now(UTC) - timedelta(days=days)
        book.last_attempt = book.last_success = then.isoformat()
    progress.save()
    sites.requests.clear()
    assert nights.scrape(refresh_days=7).books_not_due == 1
    assert fetched(sites) == [3, 2]


def test_one_edition_stands_for_its_work(sites, nights):
    sites.add_book(1, "Emma", "Jane Austen", reviews=3, work_id=50, loads_reviews_later=True)
    sites.add_book(2, "Emma", "Jane Austen", reviews=3, work_id=50)
    nights.list(1, 2)
    report = nights.scrape()
    assert (fetched(sites), report.errors) == ([1, 2], [])
    assert "without them" in report.warnings[0]
    nights.scrape(refresh_days=0)
    assert fetched(sites) == [2]
    nights.scrape(force=True)
    assert sorted(fetched(sites)) == [1, 2]
    assert (len(nights.rows(BOOKS)), len(nights.rows(REVIEWS))) == (1, 3)


def test_a_block_keeps_what_came_and_the_next_run_resumes(sites, nights, three):
    sites.break_path("/book/show/2", "202")
    report = nights.scrape()
    assert (fetched(sites), report.books_deferred, len(nights.rows(REVIEWS))) == ([1, 2], 1, 3)
    assert ["firewall challenge" in error for error in report.errors] == [True]
    emma, dracula, _ = list_status(nights.store)
    assert emma["last_success"]
    assert (emma["last_error"], dracula["last_success"]) == (None, None)
    assert "challenge" in dracula["last_error"]
    sites.mend()
    assert nights.scrape().errors == []
    assert (fetched(sites), len(nights.rows(REVIEWS))) == ([3, 2], 12)
    assert not any(row["last_error"] for row in list_status(nights.store))


def test_a_search_that_is_always_blocked_starves_no_book(sites, nights, three):
    nights.list("Kim", 1, 2)
    sites.break_path("/book/auto_complete", "202")
    assert [nights.scrape().books_fetched for _ in range(2)] == [0, 2]


def test_a_stopped_run_loses_no_book(sites, nights, three):
    def stop(done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        nights.scrape(on_progress=stop)
    sites.books[1].reviews[0]["text"] = "Edited since."
    nights.scrape(refresh_days=0, request_budget=3)
    assert (fetched(sites), len(nights.rows(REVIEWS))) == ([1, 2, 3, 1], 12)
    assert (nights.review_texts()[0][1], nights.rows(QUARANTINE)) == ("Edited since.", [])


def test_a_redesign_keeps_a_page_without_names_or_keys(sites, nights, three):
    sites.break_path("/book/show/1", "redesign")
    report = nights.scrape()
    assert (report.books_fetched, report.books_failed) == (2, 1)
    assert "_state/pages/book-1.html" in report.errors[0]
    assert b"relayStore" in nights.store.storage.read("_state/pages/book-1.html")
    for secret in (PAGE_KEY, "reader-", "/user/show"):
        assert secret.encode() not in nights.stored_bytes()


def test_a_review_that_leaves_stays_and_stars_alone_are_a_rating(sites, nights, three):
    sites.books[2].reviews[0]["text"] = " "
    nights.scrape()
    before = nights.review_texts()
    del sites.books[1].reviews[0]
    nights.scrape(force=True)
    assert nights.review_texts() == before
    assert (len(before), len(nights.rows(RATINGS))) == (11, 1)


def test_status_needs_no_scraping_library():
    code = "import sys, bookemo.sources.web.progress; print({'requests', 'bs4'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_saved_pages_give_their_works_and_reviews(sites, nights, data):
    paths = sorted((data / "sites/goodreads/book_page").iterdir())
    sites.replies["/robots.txt"] = next(data.glob("sites/goodreads/robots/*")).read_bytes()
    nights.list(*{path.name.partition("_")[0] for path in paths})
    for copies in (reversed(paths), paths):  # the last one of a book is served: the older first
        for path in copies:
            sites.replies[f"/book/show/{path.name.partition('_')[0]}"] = path.read_bytes()
        assert nights.scrape(force=True).errors == []
    counts = [len(nights.rows(table)) for table in (BOOKS, REVIEWS, RATINGS, QUARANTINE)]
    assert (len(paths), counts) == (24, [20, 514, 2, 0])  # 2 of the 516 have no words
