import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bookemo.errors import BookemoError
from bookemo.sources.web.book_page import parse_book_page
from bookemo.sources.web.errors import EmptyPageError, FlakyReplyError, LayoutError
from bookemo.sources.web.listings import parse_listing
from bookemo.sources.web.redaction import redact
from tests.sites import CHALLENGE, PAGE_KEY, SIGN_IN, Book, render_page


def emma(reviews=5, **details):
    book = Book(11, "Emma", "Jane Austen", 77, isbn13="9780141439587", **details)
    book.add_reviews(reviews)
    return book


def test_reads_the_requested_edition_and_its_reviews():
    page = parse_book_page(emma().page())
    book, first = page.mention, page.reviews[0]
    assert (book.goodreads_book_id, book.goodreads_work_id, book.title) == ("11", "77", "Emma")
    assert list(book.authors) == ["Jane Austen"]
    assert (book.first_published_year, book.published_year) == (1815, 2001)
    assert book.site_review_count == 5
    assert [review.stars for review in page.reviews] == [5, 2, 5, 4, None]
    assert (first.reader, first.sampling) == ("77000", "popular")
    assert first.written_at == datetime(2023, 11, 14, 22, 13, 20, tzinfo=UTC)
    assert PAGE_KEY not in repr(page)


@pytest.mark.parametrize(("reviews", "lacks"), [(0, False), (5, True)])
def test_page_without_reviews_is_still_a_book(reviews, lacks):
    page = parse_book_page(emma(reviews, loads_reviews_later=True).page())
    assert (page.mention.title, page.reviews, page.lacks_reviews) == ("Emma", [], lacks)


def test_years_before_the_common_era():
    data = emma().page_data()
    data["Work:this"]["details"]["publicationTime"] = -84_241_000_000_000
    assert parse_book_page(render_page(data)).mention.first_published_year == -700


def test_reviews_may_say_anything():
    book = emma()
    book.reviews[0]["text"] = "</script><title>Sign in</title> challenge-container \ud83d"
    assert parse_book_page(book.page()).reviews[0].text.encode().startswith(b"</script><title>")


@pytest.mark.parametrize(
    "field", ["apolloState", "getBookByLegacyId", "getReviews", "edges", '"text"', '"rating"']
)
def test_a_moved_field_is_an_error_never_zero_reviews(field):
    moved = field[:2] + "Moved" + field[2:]
    with pytest.raises(LayoutError, match="layout has changed"):
        parse_book_page(emma().page().replace(field, moved))


@pytest.mark.parametrize(
    ("html", "error", "message"),
    [
        (CHALLENGE, BookemoError, "firewall challenge"),
        (SIGN_IN, BookemoError, "sign-in page"),
        ("", EmptyPageError, "empty"),
        (render_page({"ROOT_QUERY": {}}), EmptyPageError, "holds no book"),
        (emma().page()[:-300], FlakyReplyError, "cut off"),
        ("<html><body><p>A recipe for soup</p></body></html>", LayoutError, "not a book page"),
        (render_page(json.loads("[" * 70 + "]" * 70)), LayoutError, "limit of 64"),
        (render_page(0).replace(" 0,", "[" * 10**5), LayoutError, "limit of 64"),
    ],
    ids=["challenge", "sign-in", "blank", "shell", "cut", "other", "deep", "bottomless"],
)
def test_other_pages_are_errors(html, error, message):
    with pytest.raises(error, match=message):
        parse_book_page(html)


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["__ref", "node", "name"]), inner, max_size=2)
    ),
    max_leaves=4,
)


@given(st.data(), json_values)
def test_any_odd_field_gives_a_book_or_a_clear_error(data, value):
    state = emma(2).page_data()
    entry = state[data.draw(st.sampled_from(sorted(state)))]
    entry[data.draw(st.sampled_from(sorted(entry)))] = value
    try:
        assert parse_book_page(render_page(state)).mention.goodreads_work_id.isdigit()
    except BookemoError as error:
        assert "not a book page" in str(error)


def test_redaction_keeps_layout_and_nothing_else():
    extras = f"<!-- reader-9 --><script>key='{PAGE_KEY}'</script><img alt='reader-9' id='u77001'>"
    kept = redact(emma().page().replace("<h1>", f"{extras}<h1>"))
    for secret in ("reader-", "7700", PAGE_KEY, "/user/show", "loved"):
        assert secret not in kept
    for layout in ('class="Reviewer"', "__NEXT_DATA__", "getBookByLegacyId(", '"likeCount"'):
        assert layout in kept


def test_saved_refusals_are_errors(data):
    for path in (data / "sites/goodreads/errors").iterdir():
        expected = {"waf": "challenge", "sig": "sign-in", "boo": "no book", "not": "not a book"}
        with pytest.raises(BookemoError, match=expected[path.name[:3]]):
            parse_book_page(path.read_text(encoding="utf-8"))


def test_saved_page_loses_its_readers_when_redacted(data):
    html = next(data.glob("sites/goodreads/book_page/1885_*2026*")).read_text(encoding="utf-8")
    kept = redact(html)
    assert "Reader " in html
    assert "Reader " not in kept
    assert not [review for review in parse_book_page(html).reviews if review.reader in kept]


def test_saved_lists(data):
    paths = sorted((data / "sites/goodreads/lists").iterdir())
    listings = [parse_listing(path.read_text(encoding="utf-8")) for path in paths]
    assert [(len(ids), ids[0]) for ids in listings] == [(100, "2767052"), (50, "44767458")]
