"""What surrounds every flow: the lock, the record in `runs`, the artifacts and the verdict."""

from collections.abc import Iterator
from contextlib import contextmanager

from prefect import get_run_logger

from bookemo.lake.runs import Run, RunFailedError, recording
from bookemo.lake.store import Store, fingerprint
from bookemo.lake.writer import writing
from bookemo.quality.checker import Checker
from bookemo.scoring.model import model_version
from bookemo.scoring.shards import choose_lexicon, lake_lexicon
from bookemo.settings import Settings
from bookemo.sources.overrides import save_overrides
from bookemo.summary import headlines
from bookemo.tasks.artifacts import publish_artifacts
from bookemo.tasks.publishing import add_run_to_report


@contextmanager
def running(
    command: str, settings: Settings, *, keeps_lexicon: bool = False
) -> Iterator[tuple[Run, Checker]]:
    """Raises RunFailedError at the end if any step could not do all of its work."""
    store = Store(settings.lake)
    run, checker = Run(command, settings.lake), Checker(store)
    with writing(store, f"bookemo {command}"):
        with recording(store, run):
            _apply_settings(store, run, settings, keeps_lexicon=keeps_lexicon)
            try:
                yield run, checker
            finally:
                _count_checks(run, checker)
        if run.report:
            add_run_to_report(run.lake, run.report.parent)
    publish_artifacts(run, checker)
    get_run_logger().info(" ".join(headlines(run)))
    if run.errors:
        raise RunFailedError(run)


def _apply_settings(store: Store, run: Run, settings: Settings, *, keeps_lexicon: bool) -> None:
    if settings.lexicon or not keeps_lexicon:
        choose_lexicon(store, settings.lexicon)
    if settings.overrides:
        save_overrides(store, settings.overrides)
    lexicon = fingerprint(lake_lexicon(store))[:12]
    run.versions = {"model_version": model_version(), "lexicon_version": lexicon}


def _count_checks(run: Run, checker: Checker) -> None:
    bad = checker.bad_rows.total()
    totals = {"passed": checker.passed.total(), "failed": checker.failed.total()}
    run.count(
        "check",
        kept=checker.rows.total() - bad,
        rejected=bad,
        seconds=checker.seconds,
        details=totals | dict(checker.failed),
    )
