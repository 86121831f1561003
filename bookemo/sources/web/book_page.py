"""Read a book and its most popular reviews from a Goodreads book page."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from bs4 import BeautifulSoup

from bookemo.sources.records import Mention, Review
from bookemo.sources.web.errors import EmptyPageError, FlakyReplyError, LayoutError, SiteError
from bookemo.sources.web.refusals import find_refusal
from bookemo.sources.web.replies import Node, read_json

SOURCE = "goodreads"
_DATA_SCRIPT = re.compile(r"<script\s[^<>]{0,200}__NEXT_DATA__")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DAY_MS = 86_400_000
_CALENDAR_CYCLE_MS = 146_097 * _DAY_MS  # 400 years, after which the calendar repeats
_REVIEW_FIELDS = ("id", "text", "rating")


@dataclass(frozen=True)
class BookPage:
    mention: Mention
    reviews: list[Review]
    paging_id: str | None = None
    paging_key: str | None = field(default=None, repr=False)

    @property
    def lacks_reviews(self) -> bool:
        """Whether the book has reviews that this page leaves for its script to load."""
        return not self.reviews and bool(self.mention.site_review_count)


def parse_book_page(html: str) -> BookPage:
    """Raises a `SiteError`, saying what the page is instead, unless it is a book page."""
    if refusal := find_refusal(html):
        raise SiteError(f"not a book page but {refusal}")
    try:
        properties = read_json(_find_data(html))["props"]["pageProps"]
        return _read_page(properties)
    except LayoutError as error:
        raise LayoutError(f"not a book page, or the layout has changed: {error}", html) from None


def _find_data(html: str) -> str:
    # The data stands last. Skipping the 600 KB of markup before it is most of the speed.
    start = _DATA_SCRIPT.search(html)
    soup = BeautifulSoup(html[start.start() :] if start else html, "lxml")
    if start and "</script" not in html[start.end() :]:
        raise FlakyReplyError("the page was cut off")
    if script := soup.find("script", id="__NEXT_DATA__"):
        return script.get_text()
    if not (soup.body and soup.body.get_text(strip=True)) and not soup.select("script[type*=json]"):
        raise EmptyPageError("not a book page: it is empty")
    if "</html" not in html.lower() and html.lstrip()[:9].lower() == "<!doctype":
        raise FlakyReplyError("not a book page, or one that was cut off")
    raise LayoutError("it has no __NEXT_DATA__ script")


def _read_page(properties: Node) -> BookPage:
    entries = properties["apolloState"].value
    if not isinstance(entries, dict):
        raise LayoutError("its data has no apolloState")
    root = Node(entries, entries)["ROOT_QUERY"]
    book = root.query("getBookByLegacyId")
    if not book:
        if any(key.startswith(("Book:", "Review:")) for key in entries):
            raise LayoutError("its data has no getBookByLegacyId")
        raise EmptyPageError("not a book page: it holds no book, so the id may be wrong")
    connection = root.query("getReviews")
    reviews = read_reviews(connection, sampling="popular")
    has_reviews = connection["totalCount"].count() or any(
        key.startswith("Review:") for key in entries
    )
    if has_reviews and not reviews:
        raise LayoutError("it has reviews, but not at getReviews.edges")
    return BookPage(
        _read_mention(book), reviews, book["work"]["id"].text(), properties["apiKey"].text()
    )


def _read_mention(book: Node) -> Mention:
    work, details = book["work"], book["details"]
    if not (book["title"].text() and book["legacyId"].id() and work["legacyId"].id()):
        raise LayoutError("its book lacks a title, a legacyId or a work")
    coauthors = [
        edge for edge in book["secondaryContributorEdges"].rows() if edge["role"].text() == "Author"
    ]
    names = (edge["node"]["name"].text() for edge in [book["primaryContributorEdge"], *coauthors])
    genres = (row["genre"]["name"].text() for row in book["bookGenres"].rows())
    series = next(iter(book["bookSeries"].rows()), Node(None))
    stats = work["stats"]
    return Mention(
        goodreads_work_id=work["legacyId"].id(),
        goodreads_book_id=book["legacyId"].id(),
        isbn13=details["isbn13"].isbn() or details["isbn"].isbn(),
        title=book["title"].text(),
        authors=tuple(" ".join(name.split()) for name in names if name),
        description=book["description"].text(),
        genres=tuple(genre for genre in genres if genre),
        series=series["series"]["title"].text(),
        series_position=series["userPosition"].text(),
        first_published_year=_read_year(work["details"]["publicationTime"]),
        published_year=_read_year(details["publicationTime"]),
        publisher=details["publisher"].text(),
        pages=details["numPages"].count() or None,
        site_rating=stats["averageRating"].number() or None,
        site_rating_count=stats["ratingsCount"].count(),
        site_review_count=stats["textReviewsCount"].count(),
    )


def read_reviews(connection: Node, *, sampling: str) -> list[Review]:
    """The reviews of a `getReviews` value, whether from a page or from the paging endpoint."""
    nodes = [edge["node"] for edge in connection["edges"].rows() if edge["node"]]
    # One review can lack a field. When all do, the field has moved.
    for name in _REVIEW_FIELDS:
        if nodes and not any(name in node for node in nodes):
            raise LayoutError(f"its reviews have no field {name!r}")
    if any(
        not isinstance(node["text"].value, str | None)
        or not isinstance(node["rating"].value, int | float | None)
        for node in nodes
    ):
        raise LayoutError("its reviews' text or rating is of a new type")
    return [
        Review(
            source_review_id=node["id"].text() or node["id"].id(),
            reader=node["creator"]["legacyId"].id() or node["creator"]["id"].id(),
            text=node["text"].text(),
            stars=node["rating"].number() or None,
            written_at=_read_time(node["createdAt"]),
            revised_at=_read_time(node["lastRevisionAt"]),
            like_count=node["likeCount"].count(),
            is_spoiler=node["spoilerStatus"].value is True,
            sampling=sampling,
        )
        for node in nodes
    ]


def _read_time(milliseconds: Node) -> datetime | None:
    number = milliseconds.number()
    if number is None or not 0 < number < _CALENDAR_CYCLE_MS:
        return None
    return _EPOCH + timedelta(milliseconds=number)


def _read_year(milliseconds: Node) -> int | None:
    number = milliseconds.number()
    if number is None:
        return None
    # Dates are midnights in some time zone, hence the half day; datetime has no years before 1.
    cycles, rest = divmod(number + _DAY_MS / 2, _CALENDAR_CYCLE_MS)
    return (_EPOCH + timedelta(milliseconds=rest)).year + 400 * int(cycles)
