"""Turn the lines of the list into Goodreads ids, asking the site once and remembering."""

from collections.abc import Callable
from datetime import datetime, timedelta
from urllib.parse import urlencode

from bookemo.sources.web.book_list import Kind, Line
from bookemo.sources.web.errors import ForbiddenError, NotFoundError
from bookemo.sources.web.listings import parse_first_listing, parse_listing
from bookemo.sources.web.matching import (
    Candidate,
    NoMatchError,
    choose_by_isbn,
    choose_by_title,
    parse_candidates,
)
from bookemo.sources.web.progress import LineProgress, Progress
from bookemo.sources.web.site import Site

# Lists change slowly, and a book that search lacks today is seldom there tomorrow.
REREAD_LIST_AFTER = timedelta(days=30)
RETRY_UNMATCHED_AFTER = timedelta(days=7)


def adopt_lines(progress: Progress, lines: list[Line]) -> None:
    """Make `progress` follow the list as it is now, keeping what is known of each line."""
    progress.lines = {
        line.key: progress.lines.get(line.key) or LineProgress(line.text, line.kind)
        for line in lines
    }
    for line in lines:
        entry = progress.lines[line.key]
        entry.text = line.text
        if line.kind is Kind.ID:
            entry.book_ids = [line.value]
        elif line.kind is Kind.UNUSABLE:
            entry.problem = line.value


def needs_lookup(entry: LineProgress, now: datetime, *, force: bool) -> bool:
    if entry.kind in (Kind.ID, Kind.UNUSABLE):
        return False
    if not entry.resolved_at:
        return True
    age = now - datetime.fromisoformat(entry.resolved_at)
    if entry.problem:
        return force or age >= RETRY_UNMATCHED_AFTER
    return entry.kind in (Kind.LIST, Kind.SHELF) and age >= REREAD_LIST_AFTER


def look_up(site: Site, line: Line, progress: Progress, *, max_books: int, now: datetime) -> None:
    """Record the line's books, or why it has none. Trouble with the site is raised."""
    entry = progress.lines[line.key]
    try:
        if line.kind in (Kind.LIST, Kind.SHELF):
            _read_listing(site, line, entry, max_books)
        else:
            choose = choose_by_isbn if line.kind is Kind.ISBN else choose_by_title
            match = choose(line.value, _searcher(site))
            book = progress.book(match.book_id)
            book.work_id, book.title = book.work_id or match.work_id, book.title or match.title
            entry.book_ids = [match.book_id]
        entry.problem = None
    except NoMatchError as error:
        entry.problem = str(error)
    except (NotFoundError, ForbiddenError) as error:
        entry.problem = f"it could not be looked up: {error}"
    entry.resolved_at, entry.error = now.isoformat(), None


def _searcher(site: Site) -> Callable[[str], list[Candidate]]:
    return lambda words: site.ask(
        f"/book/auto_complete?{urlencode({'format': 'json', 'q': words})}", parse_candidates
    )


def _read_listing(site: Site, line: Line, entry: LineProgress, max_books: int) -> None:
    path = f"/{line.kind}/show/{line.value}"
    if entry.next_page == 1:
        entry.book_ids = site.ask(path, parse_first_listing)[:max_books]
        entry.next_page, entry.resolved_at = 2, None
    # Signed out, a shelf has one page. Past its end, a list repeats its last page.
    while line.kind is Kind.LIST and len(entry.book_ids) < max_books:
        try:
            found = site.ask(f"{path}?page={entry.next_page}", parse_listing)
        except NotFoundError:
            break
        merged = list(dict.fromkeys(entry.book_ids + found))[:max_books]
        if merged == entry.book_ids:
            break
        entry.book_ids, entry.next_page = merged, entry.next_page + 1
    entry.next_page = 1
