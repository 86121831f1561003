"""What the scraper remembers between runs: each line's match, and each book's last fetch."""

from dataclasses import dataclass, field
from typing import Any

from bookemo.lake.store import Store

_STATE = "scraping"


@dataclass
class LineProgress:
    text: str
    kind: str
    book_ids: list[str] = field(default_factory=list)
    resolved_at: str | None = None
    next_page: int = 1  # of a list that is still being read
    problem: str | None = None  # why it has no match
    error: str | None = None  # why the site could not be asked


@dataclass
class BookProgress:
    """One Goodreads edition."""

    work_id: str | None = None
    title: str | None = None
    last_attempt: str | None = None
    last_success: str | None = None
    last_error: str | None = None  # cleared by a success
    lacks_reviews: bool = False
    paged_to: int = 0  # the max_reviews_per_book that paging last satisfied; 0 while unfinished


class Progress:
    def __init__(self, store: Store) -> None:
        self._store = store
        state = store.read_state(_STATE, {"lines": {}, "books": {}})
        self.lines = {key: LineProgress(**line) for key, line in state["lines"].items()}
        self.books = {key: BookProgress(**book) for key, book in state["books"].items()}

    def book(self, book_id: str) -> BookProgress:
        return self.books.setdefault(book_id, BookProgress())

    def save(self) -> None:
        lines = {key: vars(line) for key, line in self.lines.items()}
        books = {key: vars(book) for key, book in self.books.items()}
        self._store.write_state(_STATE, {"lines": lines, "books": books})


def list_status(store: Store) -> list[dict[str, Any]]:
    """Each line of the list as the last refresh saw it. Times are ISO 8601, in UTC."""
    progress = Progress(store)
    work_successes: dict[str | None, str] = {}
    for book in sorted(progress.books.values(), key=lambda book: book.last_success or ""):
        if book.last_success:
            work_successes[book.work_id] = book.last_success
    rows = []
    for line in progress.lines.values():
        books = [progress.book(book_id) for book_id in line.book_ids]
        successes = [work_successes.get(book.work_id) for book in books]
        errors = [line.error, line.problem, *(book.last_error for book in books)]
        match = books[0].title if len(books) == 1 else f"{len(books)} books"
        rows.append(
            {
                "line": line.text,
                "match": match if books else None,
                "goodreads_book_ids": line.book_ids,
                "last_success": max(filter(None, successes), default=None),
                "last_error": next(filter(None, errors), None),
            }
        )
    return rows
