"""Prefect's server, its UI and the nightly schedule, all in one process.

Only a night's run is a child process, and it ends with this one.
"""

import asyncio
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn
from filelock import FileLock, Timeout
from prefect.client.schemas.schedules import CronSchedule
from prefect.runner import Runner
from prefect.settings import get_current_settings, temporary_settings
from prefect.types.entrypoint import EntrypointType

from bookemo.errors import BookemoError, InputError
from bookemo.flows.nightly import refresh
from bookemo.flows.runners import end_with_parent
from bookemo.flows.same_origin import same_origin_only
from bookemo.flows.temporary_server import send_what_is_queued
from bookemo.flows.turns import close_killed, skip_if_waiting, skip_missed, unfinished

#: One at work, and one to find that the first still holds the lock a night later.
_RUNS_AT_ONCE = 2
_STOP_SECONDS = 20


def serve(
    listener: socket.socket,
    schedule: CronSchedule,
    parameters: dict[str, str],
    on_ready: Callable[[], None],
) -> None:
    """Returns after SIGINT or SIGTERM. PREFECT_API_URL must already name `listener`."""
    with _owning_database(), _server(listener):
        # Left unpaused, the schedule makes up for the last night that it was not there for.
        runner = Runner(name="bookemo", limit=_RUNS_AT_ONCE, pause_on_shutdown=False)
        deployment_id = asyncio.run(
            runner.aadd_flow(
                refresh.with_options(on_running=[_follow_parent]),
                name="nightly",
                schedules=[schedule],
                parameters=parameters,
                entrypoint_type=EntrypointType.MODULE_PATH,
            )
        )
        close_killed(unfinished(deployment_id))  # they ended with the process that began them
        if (missed := skip_missed(deployment_id)) and missed.parameters != parameters:
            skip_if_waiting(missed, "It was scheduled for another lake, or with other options.")
        on_ready()
        signal.signal(signal.SIGINT, runner.handle_sigterm)
        asyncio.run(runner.start())


def _follow_parent(flow: object, flow_run: object, state: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the parent cancels this run
    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def _owning_database() -> Iterator[None]:
    """Two schedules in one database would take each other's runs."""
    home = get_current_settings().home
    home.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(home / "bookemo-serve.lock").acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"Another `bookemo serve` keeps its runs in {home}. Stop it, or give this one a "
            "PREFECT_HOME of its own."
        ) from None
    with held:
        yield


@contextmanager
def _server(listener: socket.socket) -> Iterator[None]:
    from prefect.server.api import collections
    from prefect.server.api.server import create_app

    # The UI makes the server fetch these lists from GitHub. With no address it uses its own copy.
    collections.KNOWN_VIEWS.update(dict.fromkeys(collections.KNOWN_VIEWS, ""))
    # By default the UI is unpacked inside Prefect's package, which may be read-only.
    with temporary_settings(
        {"server.ui.static_directory": str(get_current_settings().home / "ui")}
    ):
        app = same_origin_only(create_app(final=True))
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=5))
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        while not server.started:
            thread.join(0.1)
            if not thread.is_alive():
                raise BookemoError("Prefect's server did not start; its own error is above.")
        yield
    finally:
        send_what_is_queued()
        server.should_exit = True
        thread.join(_STOP_SECONDS)
