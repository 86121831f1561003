"""Decide whether a scheduled night runs, and close the records of nights that never will.

All of it rests on the lake's lock, which dies with its process. Prefect's concurrency slots are not
used: a killed run would keep its slot, and every later night would be cancelled.
"""

import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from uuid import UUID

from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
from prefect.client.schemas.objects import FlowRun, State
from prefect.client.schemas.sorting import FlowRunSort
from prefect.context import FlowRunContext
from prefect.states import Cancelled, Crashed, Failed
from prefect.utilities.urls import url_for

from bookemo.errors import BookemoError, InputError, LockedError
from bookemo.flows.webhook import notify
from bookemo.lake.store import Store
from bookemo.lake.writer import writing

_UNFINISHED = {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}
#: A live run without the lock, about to be refused or just done, has ended by then.
_ENDING_SECONDS = 15
#: Far longer than a worker takes to start a flow's process.
_LONGEST_START = timedelta(minutes=15)
_SUPERSEDED = "A later night is already due, and does this one's work."
_KILLED = "It was killed, or its machine stopped. The next run resumes its work."


class _SkippedError(BookemoError):
    """Another run does this one's work."""


@contextmanager
def taking_turn(lake: str) -> Iterator[None]:
    """Hold the lake's lock for a deployment's run, or raise what `final_state` ends it with."""
    context = FlowRunContext.get()
    run = context.flow_run if context else None
    if run is None or run.deployment_id is None:
        yield
        return
    _refuse_temporary_folder()
    newest = skip_missed(run.deployment_id)
    if run.auto_scheduled and newest and _due_at(newest) > _due_at(run):
        raise _SkippedError(_SUPERSEDED)
    with ExitStack() as stack:
        try:
            stack.enter_context(writing(Store(lake), "bookemo refresh"))
        except LockedError as error:
            notify(run.name, "skipped", str(error), url_for(run))
            raise _SkippedError(str(error)) from None
        close_killed(_found_dead(run, run.deployment_id))
        yield


def final_state(error: BookemoError) -> State[Any]:
    """An expected failure in its own words. Raised, it would fill the page with a traceback."""
    if isinstance(error, _SkippedError):
        return _skipped(str(error))
    return Failed(message=str(error))


def report_lost_night(flow: object, flow_run: FlowRun, state: State[Any]) -> None:
    """The nightly flow's hook for failures and crashes."""
    reason = (state.message or "").removeprefix("Flow run encountered an exception: ")
    link = url_for(flow_run) if flow_run.deployment_id else None
    notify(flow_run.name, state.type.value.lower(), reason, link)


def skip_missed(deployment_id: UUID) -> FlowRun | None:
    """Cancel every night that is still waiting but for the newest one due, which is returned."""
    due = _runs(deployment_id, expected_start_time={"before_": datetime.now(UTC)})
    nights = [run for run in due if run.auto_scheduled]
    for run in nights[1:]:
        skip_if_waiting(run, _SUPERSEDED)
    return nights[0] if nights else None


def skip_if_waiting(run: FlowRun, reason: str) -> None:
    if run.state and run.state.is_scheduled():
        with get_client(sync_client=True) as client:
            client.set_flow_run_state(run.id, _skipped(reason))


def unfinished(deployment_id: UUID) -> list[FlowRun]:
    return _runs(deployment_id, state=_UNFINISHED)


def close_killed(runs: list[FlowRun]) -> None:
    with get_client(sync_client=True) as client:
        for run in runs:
            for task in client.read_task_runs(
                flow_run_filter=FlowRunFilter.model_validate({"id": {"any_": [run.id]}}),
                task_run_filter=TaskRunFilter.model_validate({"state": _UNFINISHED}),
            ):
                client.set_task_run_state(task.id, Crashed(), force=True)
            state: State[Any] = Crashed(message=_KILLED)
            client.set_flow_run_state(run.id, state, force=True)
            report_lost_night(None, run, state)


def _found_dead(holder: FlowRun, deployment_id: UUID) -> list[FlowRun]:
    """Runs on the holder's lake that claim to be at work, though they cannot have its lock."""
    started_by = datetime.now(UTC) - _LONGEST_START
    suspects = [
        run
        for run in unfinished(deployment_id)
        if run.id != holder.id
        and run.parameters.get("lake") == holder.parameters.get("lake")
        and run.state
        and (not run.state.is_pending() or run.state.timestamp < started_by)
    ]
    deadline = time.monotonic() + _ENDING_SECONDS
    while suspects and time.monotonic() < deadline:
        time.sleep(1)
        still = {run.id for run in unfinished(deployment_id)}
        suspects = [run for run in suspects if run.id in still]
    return suspects


def _runs(deployment_id: UUID, **conditions: object) -> list[FlowRun]:
    """Newest first."""
    wanted = FlowRunFilter.model_validate({"deployment_id": {"any_": [deployment_id]}} | conditions)
    with get_client(sync_client=True) as client:
        return client.read_flow_runs(
            flow_run_filter=wanted, sort=FlowRunSort.EXPECTED_START_TIME_DESC
        )


def _due_at(run: FlowRun) -> datetime:
    return run.expected_start_time or datetime.now(UTC)


def _skipped(reason: str) -> State[Any]:
    return Cancelled(name="Skipped", message=reason)


def _refuse_temporary_folder() -> None:
    """A worker runs each flow in a folder that it then deletes, unless it is told of another."""
    folder = Path.cwd()
    is_temporary = folder.parent == Path(tempfile.gettempdir()).resolve()
    if is_temporary and folder.match("tmp*prefect"):
        raise InputError(
            f"The worker runs this flow in its temporary folder {folder}, where relative paths "
            "would be lost. Give the deployment a working directory, as prefect.yaml does."
        )
