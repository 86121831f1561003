import logging

import pytest

from bookemo.sources.records import Mention
from bookemo.sources.spool import Spool
from bookemo.tables.catalog import BOOKS
from tests.sites import GOOGLE_KEY

ISBN = "9780141439587"
EDITION, WORK = f"/open-library/isbn/{ISBN}.json", "/open-library/works/OL1W.json"
SEARCH, VOLUMES = "/open-library/search.json", "/google/books/v1/volumes"
EMMA = Mention("Emma", ("Jane Austen",), isbn13=ISBN)


def stock(nights, *mentions):
    for mention in mentions:
        Spool(nights.store).add("shelf", mention, [], "a test")
    nights.land()


def details(nights):
    (book,) = nights.rows(BOOKS)
    return [
        book[name] or None for name in ("description", "genres", "pages", "first_published_year")
    ]


def hit(title, author, **fields):
    return {"key": "/works/OL1W", "title": title, "author_name": [author], **fields}


def volume(isbn, title, **fields):
    identifiers = [{"type": "ISBN_13", "identifier": isbn}]
    return {"volumeInfo": {"title": title, "industryIdentifiers": identifiers, **fields}}


@pytest.fixture
def library(sites):
    sites.replies[EDITION] = {
        "title": "Emma",
        "isbn_10": ["0141439580"],
        "number_of_pages": 474,
        "publish_date": "May 6, 2003",
        "works": [{"key": "/works/OL1W"}],
    }
    sites.replies[WORK] = {
        "description": {"value": "A matchmaker errs."},
        "subjects": ["Fiction, romance, general", "Surrey", "Accessible book"],
    }
    sites.replies[SEARCH] = {"docs": [hit("Emma", "Jane Austen", first_publish_year=1815)]}


def test_fills_gaps_once_and_overwrites_nothing(sites, nights, library):
    stock(nights, Mention("Emma", ("Jane Austen",), isbn13=ISBN, pages=300))
    report = nights.enrich()
    assert (report.books_asked, report.books_filled, report.warnings) == (1, 1, [])
    assert details(nights) == ["A matchmaker errs.", ["Fiction", "Romance"], 300, 1815]
    assert nights.enrich().requests == 0


def test_finds_by_title_and_author_past_other_books(sites, nights, library):
    stock(nights, Mention("Emma", ("Jane Austen",)))
    sites.replies[SEARCH]["docs"][:0] = [
        hit("Emma", "Charlotte Brontë", first_publish_year=1860),
        hit("Emma: The Graphic Novel", "Jane Austen", first_publish_year=2011),
    ]
    nights.enrich()
    assert details(nights) == ["A matchmaker errs.", ["Fiction", "Romance"], None, 1815]


def test_another_book_is_a_remembered_miss(sites, nights, library):
    stock(nights, EMMA)
    sites.replies[EDITION]["title"] = "Kim"
    sites.replies[SEARCH] = {"docs": []}
    sites.replies[VOLUMES] = {"items": [volume("9780141439846", "Dracula", description="Bats.")]}
    assert nights.enrich(google_books_key=GOOGLE_KEY).books_filled == 0
    assert details(nights) == [None] * 4
    assert nights.enrich(google_books_key=GOOGLE_KEY).requests == 0


def test_google_is_asked_only_with_a_key_which_stays_secret(sites, nights, caplog):
    caplog.set_level(logging.DEBUG)
    stock(nights, EMMA)
    found = volume(ISBN, "Emma", description="Matchmaking.", publishedDate="2003", pageCount=474)
    sites.replies[VOLUMES] = {"items": [found]}
    nights.enrich()
    assert sites.paths("/google") == []
    sites.break_path(VOLUMES, (403, {"error": f"Quota spent for {GOOGLE_KEY}"}), times=1)
    refused = nights.enrich(google_books_key=GOOGLE_KEY)
    assert "Google Books refused" in refused.warnings[0]
    nights.enrich(google_books_key=GOOGLE_KEY)
    assert details(nights) == ["Matchmaking.", None, 474, None]
    assert all(VOLUMES in request.path for request in sites.requests if GOOGLE_KEY in str(request))
    assert GOOGLE_KEY not in f"{refused} {caplog.text} {nights.stored_bytes()}"


def test_listed_books_come_first_within_the_budget(sites, nights):
    stock(nights, *(Mention(f"Tale {n}", ("Anonymous",), site_rating_count=10**6) for n in "abc"))
    sites.add_book(1, "Kim", "Rudyard Kipling")
    nights.list(1)
    nights.scrape()
    assert nights.enrich(enrich_budget=2).requests == 2
    assert ["q=Kim+Rudyard" in path for path in sites.paths("/open-library")] == [True]


def test_a_failing_site_is_soon_left_and_asked_again_next_time(sites, nights, library):
    stock(nights, *(Mention(f"Tale {n}", ("Anonymous",)) for n in range(20)))
    sites.break_path(SEARCH, "500")
    report = nights.enrich()
    assert (report.requests, len(report.warnings)) == (5, 2)
    sites.mend()
    assert nights.enrich().books_asked == 20


def test_robots_binds_catalogues_too(sites, nights, library):
    stock(nights, EMMA, Mention("Kim", ("Rudyard Kipling",)))
    sites.replies["/robots.txt"] = "User-agent: *\nDisallow: /open-library/search"
    report = nights.enrich()
    assert (report.books_filled, len(report.warnings), sites.paths(SEARCH)) == (1, 1, [])


def test_saved_replies(sites, nights, data):
    def serve(path, name):
        sites.replies[path] = (data / "sites" / name).read_bytes()

    serve("/open-library/isbn/9780140328721.json", "open_library/isbn-9780140328721.json")
    serve("/open-library/works/OL45804W.json", "open_library/work_OL45804W.json")
    serve(SEARCH, "open_library/search_2026-08-11.json")
    serve(VOLUMES, "google_books/search_isbn_9780374104092.json")
    stock(
        nights,
        Mention("Fantastic Mr. Fox", ("Roald Dahl",), isbn13="9780140328721"),
        Mention("Children of Dune (Dune, #3)", ("Frank Herbert",)),
        Mention(isbn13="9780374104092"),
    )
    nights.enrich(google_books_key=GOOGLE_KEY)
    books = {row["pages"]: row for row in nights.rows(BOOKS)}
    assert len(nights.rows(BOOKS)) == 3
    assert "Childrens" in books[96]["genres"]
    assert books[504]["first_published_year"] == 1976
    assert (books[209]["title"], books[209]["published_year"]) == ("Annihilation", 2014)
