"""Tasks that bring rows into the lake, or take them out."""

from dataclasses import asdict
from pathlib import Path

from prefect import task

from bookemo.lake.memory import release_memory
from bookemo.lake.runs import Run
from bookemo.lake.store import Store
from bookemo.quality.checker import Checker
from bookemo.settings import Settings
from bookemo.sources import removal
from bookemo.sources.inbox import Inbox
from bookemo.sources.landing import Landed, land, new_staging
from bookemo.sources.mapping import ImportOptions
from bookemo.sources.reading import InputFile, Reading, find_files, read_files
from bookemo.summary import taken_back
from bookemo.tasks.options import named
from bookemo.tasks.progress import progress


@task(**named("Land files"))
def land_files(run: Run, checker: Checker, paths: list[Path], options: ImportOptions) -> None:
    reading = Reading()
    _land(run, checker, list(find_files(paths, reading)), options, reading)


@task(**named("Land fetched books and the inbox"))
def land_inbox(run: Run, checker: Checker, folder: Path) -> None:
    inbox, reading = Inbox(Store(run.lake), folder), Reading()
    _land(run, checker, inbox.new_files(reading), ImportOptions(), reading)
    inbox.mark_imported(reading.read)


@task(**named("Land fetched books"))
def land_fetched(run: Run, checker: Checker) -> None:
    _land(run, checker, [], ImportOptions(), Reading())


def _read_and_land(
    run: Run, checker: Checker, files: list[InputFile], options: ImportOptions, reading: Reading
) -> Landed:
    store = Store(run.lake)
    with new_staging(store) as staging, progress("Reading rows") as update:
        read_files(files, options, staging, reading, lambda: update(staging.review_count, None))
        return land(store, staging, run.run_id, checker)


def _land(
    run: Run, checker: Checker, files: list[InputFile], options: ImportOptions, reading: Reading
) -> None:
    with run.timing("land"):
        landed = _read_and_land(run, checker, files, options, reading)
    release_memory()
    run.count(
        "land",
        kept=landed.kept,
        rejected=landed.quarantined + landed.forgotten,
        duplicate=landed.duplicates,
        details=asdict(landed) | {"unreadable_values": reading.unreadable.total()},
    )
    run.notes += reading.in_words()
    run.warnings += [
        f"{count:,} values of {name} could not be read, and are null."
        for name, count in reading.unreadable.items()
    ]
    run.fail("land", *reading.refusals)


@task(**named("Scrape the listed books"))
def scrape_books(run: Run, settings: Settings, force: bool) -> None:
    from bookemo.sources.web.scraping import scrape

    with run.timing("scrape"), progress("Fetching books") as update:
        report = scrape(Store(run.lake), settings, force=force, on_progress=update)
    counts = {name: count for name, count in vars(report).items() if isinstance(count, int)}
    run.count("scrape", kept=report.books_fetched, rejected=report.books_failed, details=counts)
    run.warnings += report.warnings
    run.fail("scrape", *report.errors)


@task(**named("Fill in book details"))
def enrich_books(run: Run, settings: Settings) -> bool:
    """Whether any details were found."""
    from bookemo.sources.web.enrichment import enrich

    with run.timing("enrich"):
        report = enrich(Store(run.lake), settings)
    run.count("enrich", kept=report.books_filled, details={"requests": report.requests})
    run.warnings += report.warnings
    return bool(report.books_filled)


@task(**named("Take back a run"))
def undo_run(run: Run, run_id: str) -> None:
    with run.timing("undo"):
        counts = removal.undo_run(Store(run.lake), run_id)
    run.notes.append(taken_back(run_id, counts))


@task(**named("Erase what is to be forgotten"))
def erase_forgotten(run: Run) -> None:
    with run.timing("forget"):
        count = removal.erase_forgotten(Store(run.lake))
    run.notes.append(f"Erased {count:,} reviews and ratings. They will not be imported again.")
