"""The flow behind `bookemo import` and `bookemo demo`."""

from pathlib import Path

from prefect import flow

from bookemo.flows.analysis import analyse
from bookemo.flows.running import running
from bookemo.lake.runs import Run
from bookemo.settings import load_settings
from bookemo.sources.mapping import ImportOptions
from bookemo.tasks.landing import land_files
from bookemo.tasks.publishing import publish_report


@flow(name="import", validate_parameters=False)
def import_files(
    paths: list[Path],
    options: ImportOptions | None = None,
    lake: str | None = None,
    lexicon: Path | None = None,
    overrides: Path | None = None,
    with_report: bool = False,
) -> Run:
    """Land files of reviews or books, then analyse, check and aggregate."""
    settings = load_settings(lake=lake, lexicon=lexicon, overrides=overrides)
    with running("import", settings) as (run, checker):
        land_files(run, checker, list(map(Path, paths)), options or ImportOptions())
        analyse(run, checker, settings)
        if with_report:
            publish_report(run, None)
    return run
