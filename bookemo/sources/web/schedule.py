"""Decide which books a run fetches, and in what order."""

from collections import defaultdict
from datetime import datetime, timedelta

from bookemo.settings import Settings
from bookemo.sources.web.progress import BookProgress, Progress

# Tonight's run reaches a book a little earlier or later than the last one did. Without slack,
# a daily book would be fetched every second night.
DUE_SLACK = timedelta(hours=6)


def listed_books(progress: Progress, *, force: bool) -> list[str]:
    """The listed ids: all of them if `force`, else one edition of each work."""
    book_ids = list(dict.fromkeys(id for line in progress.lines.values() for id in line.book_ids))
    if force:
        return book_ids
    editions = defaultdict(list)
    for book_id in book_ids:
        editions[progress.book(book_id).work_id or f"edition {book_id}"].append(book_id)
    return [min(ids, key=lambda id: _drawbacks(progress.book(id))) for ids in editions.values()]


def _drawbacks(book: BookProgress) -> tuple[bool, ...]:
    return bool(book.last_error), book.lacks_reviews, not book.last_success


def is_due(book: BookProgress, settings: Settings, now: datetime) -> bool:
    if book.last_error or not book.last_success:
        return True
    if settings.paging_url and book.paged_to < settings.max_reviews_per_book:
        return True
    period = timedelta(days=settings.refresh_days)
    return now - datetime.fromisoformat(book.last_success) >= period - min(DUE_SLACK, period / 2)


def stalest_first(book_ids: list[str], progress: Progress) -> list[str]:
    # By attempt, not success: a book that always fails, or always meets a block, would otherwise
    # head the queue for ever and keep the rest waiting.
    return sorted(book_ids, key=lambda book_id: progress.book(book_id).last_attempt or "")
