"""Page through a book's reviews, newest first, at the endpoint that the user has set."""

from dataclasses import dataclass, field

from bookemo.sources.records import Review
from bookemo.sources.web.book_page import BookPage, read_reviews
from bookemo.sources.web.errors import LayoutError, SiteError
from bookemo.sources.web.replies import read_json
from bookemo.sources.web.site import Site

PAGE_SIZE = 100  # the most that the endpoint is known to give
# NEWEST may sort on the time of an edit, which lifts a known review above new ones. So one known
# review proves nothing, and we stop only when a page ends in this many.
OVERLAP = 10

_QUERY = """
query getReviews($filters: BookReviewsFilterInput!, $pagination: PaginationInput) {
  getReviews(filters: $filters, pagination: $pagination) {
    totalCount
    pageInfo { nextPageToken }
    edges { node {
      id text rating createdAt lastRevisionAt spoilerStatus likeCount
      creator { legacyId }
    } }
  }
}
"""


class RejectedQueryError(SiteError):
    """The endpoint answered with errors and no data."""


@dataclass
class Bookmark:
    """How far one work has been paged."""

    known: list[str] = field(default_factory=list)  # ids met while paging, newest first
    cursor: str | None = None  # where older reviews start; None once the oldest has been read
    depth: int = 0  # how many reviews come before the cursor


def _read_reply(text: str) -> tuple[list[Review], str | None]:
    reply = read_json(text)
    connection = reply["data"]["getReviews"]
    if not connection and "errors" in reply:
        # Its messages are left out, since they may quote the key.
        raise RejectedQueryError("the paging endpoint rejected the query")
    try:
        if not isinstance(connection["edges"].value, list) or "pageInfo" not in connection:
            raise LayoutError("it has no getReviews.edges or pageInfo")
        reviews = read_reviews(connection, sampling="newest")
    except LayoutError as error:
        raise LayoutError(f"the layout of paged reviews has changed: {error}", text) from None
    return reviews, connection["pageInfo"]["nextPageToken"].text()


class Pager:
    """Reads one book. Wherever an error stops it, `bookmark` is true to what is in `reviews`."""

    def __init__(self, site: Site, page: BookPage, bookmark: Bookmark, limit: int) -> None:
        self.reviews: list[Review] = []
        self._site, self._page, self._bookmark, self._limit = site, page, bookmark, limit
        self._cursors_used: set[str | None] = set()

    def run(self) -> None:
        if not (self._page.paging_key and self._page.paging_id):
            raise SiteError("the page holds no key for the paging endpoint")
        self._read_new()
        self._backfill()

    def _read_new(self) -> None:
        bookmark = self._bookmark
        before = Bookmark(**vars(bookmark))
        known = set(before.known)
        fresh: list[str] = []
        cursor, depth = None, 0
        while True:
            ids, cursor = self._ask(cursor, depth)
            depth += len(ids)
            fresh += [review_id for review_id in ids if review_id not in known]
            bookmark.known = (fresh + before.known)[: self._limit]
            if cursor and ids and known.issuperset(ids[-OVERLAP:]):
                bookmark.cursor, bookmark.depth = before.cursor, before.depth + len(fresh)
                return
            # Until the known reviews are reached, all that follows counts as unread.
            bookmark.cursor, bookmark.depth = cursor, depth
            if not cursor or depth >= self._limit or not known:
                return

    def _backfill(self) -> None:
        bookmark = self._bookmark
        while bookmark.cursor and bookmark.depth < self._limit:
            try:
                ids, bookmark.cursor = self._ask(bookmark.cursor, bookmark.depth)
            except RejectedQueryError:
                bookmark.known = []  # the cursor may have expired: start from the top next time
                raise
            bookmark.depth += len(ids)
            bookmark.known = (bookmark.known + ids)[: self._limit]

    def _ask(self, cursor: str | None, depth: int) -> tuple[list[str], str | None]:
        size = min(PAGE_SIZE, self._limit - depth)
        variables = {
            "filters": {
                "resourceType": "WORK",
                "resourceId": self._page.paging_id,
                "sort": "NEWEST",
            },
            "pagination": {"limit": size, **({"after": cursor} if cursor else {})},
        }
        reviews, following = self._site.ask(
            "",
            _read_reply,
            headers={"x-api-key": self._page.paging_key or ""},
            body={"operationName": "getReviews", "query": _QUERY, "variables": variables},
        )
        self._cursors_used.add(cursor)
        self.reviews += reviews
        ids = [review.source_review_id for review in reviews if review.source_review_id]
        return ids, None if following in self._cursors_used else following
