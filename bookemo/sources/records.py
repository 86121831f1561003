"""What any source hands over: mentions of books, and reviews."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Mention:
    """What one source says of a book. Any one id, or the title, is enough to name it."""

    title: str | None = None
    authors: tuple[str, ...] = ()
    goodreads_work_id: str | None = None
    goodreads_book_id: str | None = None
    open_library_work_id: str | None = None
    isbn13: str | None = None
    asin: str | None = None
    #: An id or address that means something only within its source.
    source_book_id: str | None = None
    author_ids: tuple[str, ...] = ()

    genres: tuple[str, ...] = ()
    #: HTML is fine.
    description: str | None = None
    series: str | None = None
    series_position: str | None = None
    first_published_year: int | None = None
    published_year: int | None = None
    publisher: str | None = None
    pages: int | None = None
    site_rating: float | None = None
    site_rating_count: int | None = None
    site_review_count: int | None = None

    @property
    def own_id(self) -> str | None:
        """The id by which the source itself knows the book."""
        return self.source_book_id or self.goodreads_book_id or self.asin or self.isbn13

    @property
    def names_a_book(self) -> bool:
        return bool(
            self.title or self.own_id or self.goodreads_work_id or self.open_library_work_id
        )


@dataclass(slots=True)
class Review:
    """One reader's text, stars or both. Stars without text land as a rating."""

    #: HTML is fine.
    text: str | None = None
    source_review_id: str | None = None
    #: The source's id or name of the reader, which is hashed before anything is stored.
    reader: str | None = None
    stars: float | None = None
    written_at: datetime | None = None
    revised_at: datetime | None = None
    like_count: int | None = None
    is_spoiler: bool | None = None
    is_advance_copy: bool | None = None
    #: "file", "popular" (from a book's page) or "newest" (from paging).
    sampling: str = "file"
