"""Run a flow from the command line: quietly, and ending in a short summary."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING

import typer

from bookemo.cli.output import print_error, print_line
from bookemo.errors import TransientError

if TYPE_CHECKING:
    from bookemo.lake.runs import Run

_LINES_SHOWN = 10


@contextmanager
def as_writer(lake: str, command: str) -> Iterator[None]:
    """The lock comes before Prefect starts, so that a second writer is refused at once."""
    from bookemo.lake.store import Store
    from bookemo.lake.writer import writing

    with writing(Store(lake), f"bookemo {command}"):
        yield


def run_flow(start: Callable[[], "Run"], then: Callable[[], None] = lambda: None) -> None:
    """`start` imports its flow and calls it, which lets the server start meanwhile."""
    # Logs still reach the Prefect UI.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    os.environ.setdefault("PREFECT_LOGGING_TO_API_BATCH_INTERVAL", "0.2")  # the exit waits for it
    from bookemo.flows.temporary_server import prefect_api
    from bookemo.lake.runs import RunFailedError

    with prefect_api(meanwhile=lambda: import_module("great_expectations")):
        try:
            run = start()
        except RunFailedError as failure:
            run = failure.run
        except RuntimeError as error:
            if "Failed to reach API" not in str(error):  # Prefect has no class for it
                raise
            raise TransientError(
                f"{error}. Start that Prefect server, or unset PREFECT_API_URL to run without one."
            ) from None
    _summarise(run)
    if not run.errors:
        then()
    if run.report:
        print_line(f"Report: {run.report}")
    if run.errors:
        raise typer.Exit(1)


def _summarise(run: "Run") -> None:
    from bookemo.summary import headlines

    for line in [*run.notes, *headlines(run)]:
        print_line(line)
    for label, lines in (("Warning", run.warnings), ("Error", run.errors)):
        for line in lines[:_LINES_SHOWN]:
            print_error(line, label)
        if len(lines) > _LINES_SHOWN:
            print_error(f"{len(lines) - _LINES_SHOWN:,} more are in the Prefect UI.", label)
    print_line(f"Run {run.run_id} {'failed' if run.errors else 'completed'}. Lake: {run.lake}")
