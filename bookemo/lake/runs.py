"""The record of one run: its rows in `runs`, and what it has to tell the user."""

import json
import secrets
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from bookemo import __version__
from bookemo.errors import BookemoError
from bookemo.lake.store import Store
from bookemo.tables.catalog import RUNS


@dataclass
class StepCounts:
    rows_in: int = 0
    rows_kept: int = 0
    rows_rejected: int = 0
    rows_duplicate: int = 0
    seconds: float = 0
    details: Counter[str] = field(default_factory=Counter)
    has_failed: bool = False


@dataclass
class Run:
    command: str
    lake: str
    started_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    run_id: str = ""
    steps: dict[str, StepCounts] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    #: Things worth knowing, things to look into, and what was asked for but not done.
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    #: The books whose profile moved most, in words.
    moved: list[str] = field(default_factory=list)
    #: The report's first page, if the run wrote one.
    report: Path | None = None

    def __post_init__(self) -> None:
        self.run_id = self.run_id or f"{self.started_at:%Y%m%dT%H%M%S}-{secrets.token_hex(2)}"

    def count(
        self,
        step: str,
        *,
        kept: int = 0,
        rejected: int = 0,
        duplicate: int = 0,
        seconds: float = 0,
        details: Mapping[str, int] | None = None,
    ) -> None:
        counts = self.steps.setdefault(step, StepCounts())
        counts.rows_in += kept + rejected + duplicate
        counts.rows_kept += kept
        counts.rows_rejected += rejected
        counts.rows_duplicate += duplicate
        counts.seconds += seconds
        counts.details.update(details or {})

    def fail(self, step: str, *errors: str) -> None:
        self.count(step)
        self.steps[step].has_failed |= bool(errors)
        self.errors.extend(error for error in errors if error not in self.errors)

    @contextmanager
    def timing(self, step: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.count(step, seconds=time.perf_counter() - started)


class RunFailedError(BookemoError):
    """A run that did what it could, but not all that was asked."""

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.run = run

    def __str__(self) -> str:
        return " ".join(self.run.errors[:5])


@contextmanager
def recording(store: Store, run: Run) -> Iterator[None]:
    """Note the run at once, so that one that is killed can still be found and undone."""
    _save(store, run, "started")
    try:
        yield
    except BaseException as error:
        run.errors.append(str(error) or type(error).__name__)
        with suppress(OSError, BookemoError):  # the first error is the one to tell
            _save(store, run, "failed")
        raise
    _save(store, run, "failed" if run.errors else "completed")


def _save(store: Store, run: Run, status: str) -> None:
    # There is one writer, so an earlier run that never ended was killed.
    rows = [
        row | {"status": "failed"} if row["status"] == "started" else row
        for row in store.read(RUNS).to_pylist()
        if row["run_id"] != run.run_id
    ]
    shared = {"run_id": run.run_id, "command": run.command, "started_at": run.started_at}
    shared |= {"code_version": __version__, **run.versions}
    landed = run.steps.get("land", StepCounts())
    whole = {
        "step": "run",
        "status": status,
        "seconds": (datetime.now(UTC) - run.started_at).total_seconds(),
        "detail": json.dumps({"errors": run.errors[:20], "warnings": run.warnings[:20]}),
    }
    rows.append(shared | _step_row(landed) | whole)
    rows += [shared | _step_row(counts) | {"step": step} for step, counts in run.steps.items()]
    store.write(RUNS, RUNS.from_dicts(rows))


def _step_row(counts: StepCounts) -> dict[str, Any]:
    status = "failed" if counts.has_failed else "completed"
    return vars(counts) | {"status": status, "detail": json.dumps(counts.details)}
