"""The flows behind `bookemo undo` and `bookemo forget`."""

from prefect import flow

from bookemo.flows.analysis import analyse
from bookemo.flows.running import running
from bookemo.lake.runs import Run
from bookemo.settings import load_settings
from bookemo.tasks.landing import erase_forgotten, land_fetched, undo_run
from bookemo.tasks.publishing import rewrite_reports


@flow(name="undo")
def undo(run_id: str, lake: str | None = None) -> Run:
    """Take back what one run landed."""
    settings = load_settings(lake=lake)
    with running("undo", settings, keeps_lexicon=True) as (run, checker):
        undo_run(run, run_id)
        analyse(run, checker, settings)
        rewrite_reports(run, settings.report)
    return run


@flow(name="forget")
def forget(lake: str | None = None) -> Run:
    """Erase all that the lake lists as forgotten. Who that is never passes through Prefect."""
    settings = load_settings(lake=lake)
    with running("forget", settings, keeps_lexicon=True) as (run, checker):
        land_fetched(run, checker)  # empties the spool, which may hold them too
        erase_forgotten(run)
        analyse(run, checker, settings)
        rewrite_reports(run, settings.report)
    return run
