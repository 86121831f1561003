"""The nightly flow, behind `bookemo refresh` and `bookemo serve`."""

from pathlib import Path

from prefect import flow
from prefect.runtime import deployment, flow_run

from bookemo.errors import BookemoError, InputError
from bookemo.flows.analysis import analyse
from bookemo.flows.running import running
from bookemo.flows.turns import final_state, report_lost_night, taking_turn
from bookemo.lake.runs import Run
from bookemo.lake.store import Store
from bookemo.quality.drift import find_drift
from bookemo.settings import Settings, load_settings
from bookemo.tasks.landing import enrich_books, land_fetched, land_inbox, scrape_books
from bookemo.tasks.publishing import publish_report


def _run_name() -> str:
    return f"refresh {flow_run.scheduled_start_time:%Y-%m-%d %H:%M} UTC"


@flow(
    name="refresh",
    flow_run_name=_run_name,
    on_failure=[report_lost_night],
    on_crashed=[report_lost_night],
)
def refresh(
    lake: str | None = None,
    books: Path | None = None,
    inbox: Path | None = None,
    lexicon: Path | None = None,
    force: bool = False,
) -> Run:
    """Scrape the books that are due, import the inbox, enrich, analyse, check and report."""
    try:
        settings = load_settings(lake=lake, books=books, inbox=inbox, lexicon=lexicon)
        with taking_turn(settings.lake):
            return _refresh(settings, force, needs_list=bool(books))
    except BookemoError as error:
        if not deployment.id:
            raise
        return final_state(error)  # type: ignore[return-value]  # only Prefect sees this


def _refresh(settings: Settings, force: bool, *, needs_list: bool) -> Run:
    with running("refresh", settings) as (run, checker):
        if settings.books.exists():
            try:
                scrape_books(run, settings, force)
            except InputError as error:
                run.fail("scrape", str(error))
        elif needs_list or not settings.inbox.exists():
            run.fail("scrape", f"There is no list of books at {settings.books}. See --books.")
        land_inbox(run, checker, settings.inbox)
        if enrich_books(run, settings):
            land_fetched(run, checker)
        analyse(run, checker, settings)
        run.warnings += find_drift(Store(run.lake), run)
        publish_report(run, settings.report)
    return run
