"""Show how far long work has come, in the terminal and in the Prefect UI."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import cast
from uuid import UUID

from prefect.artifacts import create_progress_artifact, update_progress_artifact
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

#: How often the UI, and a log that is not a terminal, hear of it.
_REPORT_SECONDS = 10


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int | None], None]]:
    """Gives a function to call with how much is done, and of how much if that is known."""
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    artifact: UUID | None = None
    reported = time.monotonic()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        line = bar.add_task(label, total=None)

        def update(done: int, total: int | None) -> None:
            nonlocal artifact, reported
            bar.update(line, completed=done, total=total)
            is_due = time.monotonic() - reported >= _REPORT_SECONDS
            if is_due and not console.is_terminal:
                console.print(f"{label}: {done:,}" + (f" of {total:,}" if total else ""))
            if total and artifact is None:
                key = label.lower().replace(" ", "-")  # the UI's heading for it
                # It gives a coroutine only in an async flow.
                artifact = cast("UUID", create_progress_artifact(100 * done / total, key, label))
            elif total and artifact and (is_due or done == total):
                update_progress_artifact(artifact, 100 * done / total)
            reported = time.monotonic() if is_due else reported

        yield update
