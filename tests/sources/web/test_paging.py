import logging
from collections import Counter

import pytest

from bookemo.sources.web.book_page import read_reviews
from bookemo.sources.web.replies import read_json
from bookemo.tables.catalog import BOOKS, REVIEWS
from tests.sites import PAGE_KEY


@pytest.fixture
def emma(sites, nights):
    nights.list(1)
    return sites.add_book(1, "Emma", "Jane Austen", reviews=350)


@pytest.fixture
def page(sites, nights):
    """Runs a night with paging, and gives the number of paging requests that it made."""

    def page(*, fails=False, **changes):
        sites.requests.clear()
        settings = {"paging_url": sites.paging_url, "max_reviews_per_book": 1000} | changes
        assert bool(nights.scrape(**settings).errors) == fails
        return len(sites.paths("/graphql"))

    return page


def test_only_the_page_is_read_by_default(sites, nights, emma):
    nights.scrape()
    assert sites.paths() == ["/robots.txt", "/book/show/1"]
    assert [row["sampling"] for row in nights.rows(REVIEWS)] == ["popular"] * 30
    assert nights.rows(BOOKS)[0]["site_review_count"] == 350


def test_stops_at_the_limit_and_goes_on_when_it_is_raised(nights, emma, page):
    assert page(max_reviews_per_book=150) == 2
    samplings = Counter(row["sampling"] for row in nights.rows(REVIEWS))
    assert samplings == {"newest": 150, "popular": 30}
    assert page(max_reviews_per_book=150) == 0
    assert page() == 3
    assert len(nights.rows(REVIEWS)) == 350


def test_stops_at_known_reviews(nights, emma, page):
    assert page() == 4
    assert page(force=True) == 1
    emma.add_reviews(120)
    assert page(force=True) == 2
    assert len(nights.rows(REVIEWS)) == 470


def test_backfill_carries_over_while_new_reviews_arrive(nights, emma, page):
    counts = []
    for _ in range(3):
        assert page(request_budget=5) == 2
        counts.append(len(nights.rows(REVIEWS)))
        emma.add_reviews(5)
    assert counts == [230, 335, 360]


def test_an_interruption_among_new_reviews_leaves_no_gap(sites, nights, emma, page):
    page()
    emma.add_reviews(250)
    sites.break_path("/graphql", "500", after=1)
    page(force=True, fails=True)
    assert len(nights.rows(REVIEWS)) == 450
    sites.mend()
    page()
    assert len(nights.rows(REVIEWS)) == 600


def test_a_rejected_cursor_restarts_from_the_top(sites, nights, emma, page):
    sites.break_path("/graphql", (200, {"data": None, "errors": [{}]}), after=1, times=1)
    page(fails=True)
    assert page() == 4
    assert len(nights.rows(REVIEWS)) == 350


def test_a_refused_key_stops_paging_but_not_pages(sites, nights, emma, page):
    sites.add_book(2, "Kim", "Rudyard Kipling", reviews=2)
    nights.list(1, 2)
    sites.break_path("/graphql", "401")
    assert page(fails=True) == 1
    assert len(nights.rows(REVIEWS)) == 32


def test_the_key_goes_to_the_endpoint_alone(sites, nights, emma, caplog):
    caplog.set_level(logging.DEBUG)
    sites.break_path("/graphql", (200, {"data": {"echo": PAGE_KEY}}), after=1)
    report = nights.scrape(paging_url=sites.paging_url)
    assert "layout" in report.errors[0]
    assert {request.path for request in sites.requests if PAGE_KEY in str(request)} == {"/graphql"}
    assert PAGE_KEY not in f"{report} {caplog.text} {nights.stored_bytes()}"


def test_saved_replies(data):
    text = (data / "sites/goodreads/graphql/getReviews_last_page.json").read_text(encoding="utf-8")
    reviews = read_reviews(read_json(text)["data"]["getReviews"], sampling="newest")
    assert [(review.stars, review.written_at.year) for review in reviews] == [
        (1, 2025),
        (1, 2024),
        (1, 2025),
    ]
