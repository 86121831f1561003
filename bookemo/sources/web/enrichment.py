"""Fill in what the lake's books lack from Open Library and, given a key, Google Books."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import partial, reduce
from operator import or_
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from bookemo.lake.store import Store
from bookemo.settings import Settings
from bookemo.sources.records import Mention
from bookemo.sources.spool import Spool
from bookemo.sources.web.catalogues import ask_google_books, ask_open_library
from bookemo.sources.web.errors import BudgetSpentError, ForbiddenError, SiteError
from bookemo.sources.web.progress import Progress
from bookemo.sources.web.site import Budget, Site
from bookemo.tables.catalog import BOOKS

ASK_AGAIN_AFTER = timedelta(days=90)  # catalogues gain records slowly
# Details are optional, so a catalogue gets less patience than Goodreads.
MAX_TIMEOUT_SECONDS = 10
ATTEMPTS = MAX_FAILURES_IN_A_ROW = 2

_STATE = "enrichment"
_FAILED = ""  # in place of the time of an answer
_NAMES = ("title", "authors", "isbn13", "asin", "goodreads_work_id", "goodreads_book_id")
_WANTED = ("description", "genres", "pages", "first_published_year")
_WELCOME = ("title", "authors", "published_year", "publisher")  # taken, but worth no request


@dataclass
class EnrichReport:
    books_asked: int = 0
    books_filled: int = 0
    requests: int = 0
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Catalogue:
    source: str
    site: Site
    ask: Callable[[Site, Mention], Iterator[Mention]]


def enrich(store: Store, settings: Settings) -> EnrichReport:
    """Spool the details found, for the next landing. Trouble with a site is only a warning."""
    report, budget = EnrichReport(), Budget(settings.enrich_budget)
    catalogues = _open_catalogues(settings, budget)
    answered: dict[str, dict[str, str]] = store.read_state(_STATE, {})
    now = datetime.now(UTC)
    cutoff = (now - ASK_AGAIN_AFTER).isoformat()
    forbidden: dict[str, ForbiddenError] = {}
    with suppress(BudgetSpentError):
        for row in _incomplete_books(store, answered):
            if all(catalogue.site.closed for catalogue in catalogues):
                break
            spent, gaps = budget.spent, _gaps(row, _WANTED + _WELCOME)
            for catalogue in catalogues:
                last = answered.get(row["book_id"], {}).get(catalogue.source, _FAILED)
                if catalogue.site.closed or last > cutoff or not _gaps(row, _WANTED):
                    continue
                outcome, spent_before = now.isoformat(), budget.spent
                try:
                    _fill(store, catalogue, row)
                except ForbiddenError as error:
                    forbidden[catalogue.site.name] = error
                except SiteError as error:
                    outcome = _FAILED
                    subject = f"Details of {row['title'] or row['isbn13']!r}"
                    report.warnings.append(f"{subject} from {catalogue.site.name}: {error}")
                if budget.spent > spent_before:
                    answered.setdefault(row["book_id"], {})[catalogue.source] = outcome
                    store.write_state(_STATE, answered)
            report.books_asked += budget.spent > spent
            report.books_filled += _gaps(row, _WANTED + _WELCOME) != gaps
    report.warnings += [f"{name} was not asked: {error}." for name, error in forbidden.items()]
    report.requests = budget.spent
    return report


def _open_catalogues(settings: Settings, budget: Budget) -> list[_Catalogue]:
    timeout = min(settings.request_timeout, MAX_TIMEOUT_SECONDS)
    connect = partial(
        Site,
        settings=settings.model_copy(update={"request_timeout": timeout}),
        budget=budget,
        attempts=ATTEMPTS,
        max_failures=MAX_FAILURES_IN_A_ROW,
    )
    site = connect("Open Library", settings.open_library_url)
    catalogues = [_Catalogue("open_library", site, ask_open_library)]
    if settings.google_books_key:
        ask = partial(ask_google_books, key=settings.google_books_key.get_secret_value().strip())
        site = connect("Google Books", settings.google_books_url)
        catalogues.append(_Catalogue("google_books", site, ask))
    return catalogues


def _incomplete_books(
    store: Store, answered: dict[str, dict[str, str]]
) -> Iterator[dict[str, Any]]:
    """Those that a catalogue could confirm: listed books first, and past failures last."""

    def is_missing(name: str) -> pc.Expression:
        if name in ("genres", "authors"):
            return pc.coalesce(pc.list_value_length(pc.field(name)), 0) == 0
        return pc.field(name).is_null()

    is_named = ~is_missing("isbn13") | ~(is_missing("title") | is_missing("authors"))
    has_gaps = reduce(or_, map(is_missing, _WANTED), pc.field("is_genre_predicted"))
    books = store.read(BOOKS, filter=is_named & has_gaps)
    progress = Progress(store)
    listed = [progress.book(id).work_id for line in progress.lines.values() for id in line.book_ids]
    failed = [book_id for book_id, outcomes in answered.items() if _FAILED in outcomes.values()]
    ranks = pa.table(
        {
            "failed": pc.is_in(books["book_id"], pa.array(failed, pa.string())),
            "listed": pc.is_in(
                books["goodreads_work_id"], pa.array(listed, pa.string()), skip_nulls=True
            ),
            "ratings": books["site_rating_count"],
        }
    )
    order = [("failed", "ascending"), ("listed", "descending"), ("ratings", "descending")]
    for batch in books.take(pc.sort_indices(ranks, order)).to_batches(max_chunksize=1000):
        for row in batch.to_pylist():
            yield row | {"genres": None} if row["is_genre_predicted"] else row


def _gaps(row: dict[str, Any], names: tuple[str, ...]) -> list[str]:
    return [name for name in names if not row[name]]


def _fill(store: Store, catalogue: _Catalogue, row: dict[str, Any]) -> None:
    # The mention carries the lake's own names for the book, not the catalogue's, so it can
    # land on no other.
    names: dict[str, Any] = {name: row[name] for name in _NAMES}
    book = replace(Mention(**names), authors=tuple(row["authors"] or ()))
    found: dict[str, Any] = {}
    try:
        for details in catalogue.ask(catalogue.site, book):
            for name in _gaps(row, _WANTED + _WELCOME):
                if value := getattr(details, name):
                    row[name] = found[name] = value
            if not _gaps(row, _WANTED):
                break
    finally:
        if found:
            Spool(store).add(catalogue.source, replace(book, **found), [], catalogue.site.name)
