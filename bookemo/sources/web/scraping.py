"""One night's scraping: resolve the list, fetch the books that are due, and spool them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from bookemo.lake.store import Store
from bookemo.settings import Settings
from bookemo.sources.records import Review
from bookemo.sources.spool import Spool
from bookemo.sources.web.book_list import Kind, Line, read_book_list
from bookemo.sources.web.book_page import SOURCE, BookPage, parse_book_page
from bookemo.sources.web.errors import BudgetSpentError, LayoutError, SiteClosedError, SiteError
from bookemo.sources.web.lookup import adopt_lines, look_up, needs_lookup
from bookemo.sources.web.paging import Bookmark, Pager
from bookemo.sources.web.progress import Progress
from bookemo.sources.web.redaction import redact
from bookemo.sources.web.schedule import is_due, listed_books, stalest_first
from bookemo.sources.web.site import Budget, Site
from bookemo.sources.web.word_lists import load_words

KEPT_PAGES = "_state/pages"


@dataclass
class ScrapeReport:
    """Each listed book is counted once: fetched, not due, deferred or failed."""

    books_fetched: int = 0
    books_not_due: int = 0
    books_deferred: int = 0  # by the budget or by a block
    books_failed: int = 0
    reviews_seen: int = 0
    requests: int = 0
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # these fail the run


def scrape(
    store: Store,
    settings: Settings,
    *,
    force: bool = False,
    on_progress: Callable[[int, int], None] | None = None,
) -> ScrapeReport:
    """Trouble with a site is reported, not raised. The next landing takes what was spooled."""
    night = _Night(store, settings, force, on_progress or (lambda done, total: None))
    return night.run(read_book_list(settings.books))


class _Night:
    def __init__(
        self, store: Store, settings: Settings, force: bool, on_progress: Callable[[int, int], None]
    ) -> None:
        self._store, self._settings = store, settings
        self._force, self._on_progress = force, on_progress
        self._now = datetime.now(UTC)
        self._report = ScrapeReport()
        self._progress = Progress(store)
        self._spool = Spool(store)
        self._budget = Budget(settings.request_budget)
        self._site = Site("Goodreads", settings.goodreads_url, settings, self._budget)
        self._endpoint = (
            Site("The paging endpoint", settings.paging_url, settings, self._budget)
            if settings.paging_url
            else None
        )
        self._tried: set[str] = set()
        self._looked_up: set[str] = set()

    def run(self, lines: list[Line]) -> ScrapeReport:
        adopt_lines(self._progress, lines)
        # Neither a long new list nor a search that always fails may keep known books waiting. So
        # look-ups first get half the budget, and those that failed last time go last.
        untroubled = [line for line in lines if not self._progress.lines[line.key].error]
        try:
            with suppress(BudgetSpentError, SiteClosedError):
                self._look_up(untroubled, until=(self._budget.limit + 1) // 2)
                self._fetch_due()
                self._look_up(lines, until=self._budget.limit)
                self._fetch_due()
        finally:
            self._progress.save()
        return self._summarise(lines)

    def _look_up(self, lines: list[Line], *, until: int) -> None:
        for line in lines:
            entry = self._progress.lines[line.key]
            if self._budget.spent >= until:
                return
            if line.key in self._looked_up or not needs_lookup(entry, self._now, force=self._force):
                continue
            self._looked_up.add(line.key)
            max_books = self._settings.max_books_per_list
            try:
                look_up(self._site, line, self._progress, max_books=max_books, now=self._now)
            except SiteError as error:
                entry.error = self._fail(self._name_line(line), error, f"line-{line.number}")
                if self._site.closed:
                    raise
            self._progress.save()

    def _waiting(self) -> list[str]:
        book_ids = [
            book_id
            for book_id in listed_books(self._progress, force=self._force)
            if book_id not in self._tried
            and (self._force or is_due(self._progress.book(book_id), self._settings, self._now))
        ]
        return stalest_first(book_ids, self._progress)

    def _fetch_due(self) -> None:
        waiting = self._waiting()
        total = len(self._tried) + len(waiting)
        for book_id in waiting:
            self._on_progress(len(self._tried), total)
            self._fetch(book_id)
            self._progress.save()
        if waiting:
            self._on_progress(total, total)

    def _fetch(self, book_id: str) -> None:
        book, path = self._progress.book(book_id), f"/book/show/{book_id}"
        try:
            page = self._site.ask(path, parse_book_page)
        except SiteError as error:
            self._tried.add(book_id)
            self._report.books_failed += 1
            book.last_attempt = datetime.now(UTC).isoformat()
            book.last_error = self._fail(self._name_book(book_id), error, f"book-{book_id}")
            if self._site.closed:
                raise
            return
        book.work_id, book.title = page.mention.goodreads_work_id, page.mention.title
        book.last_error = None
        with self._page_reviews(book_id, page) as paged:
            reviews = {review.source_review_id: review for review in [*page.reviews, *paged]}
            # Dated, so that two fetches that land together are versions, not a clash of ids.
            origin = f"{path} at {self._now.isoformat()}"
            self._spool.add(SOURCE, page.mention, reviews.values(), origin)
        self._tried.add(book_id)
        self._report.books_fetched += 1
        self._report.reviews_seen += len(reviews)
        book.last_attempt = book.last_success = datetime.now(UTC).isoformat()
        book.lacks_reviews = page.lacks_reviews
        if page.lacks_reviews and not paged:
            self._report.warnings.append(
                f"{self._name_book(book_id)}: the site counts {page.mention.site_review_count:,} "
                "reviews but sent the page without them. Only the book's details were taken."
            )

    @contextmanager
    def _page_reviews(self, book_id: str, page: BookPage) -> Iterator[list[Review]]:
        """Gives the paged reviews, and moves the bookmark only once the caller has saved them."""
        book, limit = self._progress.book(book_id), self._settings.max_reviews_per_book
        book.paged_to = 0
        if not self._endpoint or self._endpoint.closed:
            yield []
            return
        state = f"paging-{book.work_id}"
        bookmark = Bookmark(**self._store.read_state(state, {}))
        pager = Pager(self._endpoint, page, bookmark, limit)
        try:
            pager.run()
            book.paged_to = limit
        except BudgetSpentError:
            pass
        except SiteError as error:
            subject = f"{self._name_book(book_id)}, while paging"
            book.last_error = self._fail(subject, error, f"paging-{book_id}")
        yield pager.reviews
        self._store.write_state(state, vars(bookmark))

    def _fail(self, subject: str, error: SiteError, file_name: str) -> str:
        message = str(error).removesuffix(".") + "."
        if isinstance(error, LayoutError) and error.page:
            path = f"{KEPT_PAGES}/{file_name}.html"
            self._store.storage.write(path, redact(error.page).encode(errors="replace"))
            message += f" Its layout is kept in the lake as {path}."
        self._report.errors.append(f"{subject}: {message}")
        return message

    def _name_line(self, line: Line) -> str:
        return f"{self._settings.books.name}, line {line.number} ({line.text})"

    def _name_book(self, book_id: str) -> str:
        title = self._progress.book(book_id).title
        return f"Goodreads book {book_id}" + (f" ({title!r})" if title else "")

    def _summarise(self, lines: list[Line]) -> ScrapeReport:
        report = self._report
        report.requests = self._budget.spent
        report.books_deferred = len(self._waiting())
        listed = listed_books(self._progress, force=True)
        report.books_not_due = len(set(listed) - self._tried) - report.books_deferred
        report.warnings[:0] = [
            f"{self._name_line(line)}: {doubt}." for line in lines if (doubt := self._doubt(line))
        ]
        if not lines:
            report.warnings.append(f"{self._settings.books} lists no books. Write one a line.")
        return report

    def _doubt(self, line: Line) -> str | None:
        entry = self._progress.lines[line.key]
        if line.kind is Kind.ID:
            is_title = line.text in load_words("numeric_titles")
            advice = f'read as a Goodreads id. If you mean the title, write "{line.text}" in quotes'
            return advice if is_title else None
        if entry.problem or entry.error:
            return entry.problem
        if not entry.resolved_at:
            return "still to be looked up, in the next run"
        if line.kind in (Kind.LIST, Kind.SHELF) and (
            len(entry.book_ids) == self._settings.max_books_per_list
        ):
            return f"only its first {len(entry.book_ids)} books are taken (max_books_per_list)"
        return None
