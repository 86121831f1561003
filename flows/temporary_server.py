"""A Prefect server that lasts for one command, where none is configured.

Prefect's own outlives a killed command and answers any page in the user's browser. This one ends
with its parent, asks for a password, and starts while the command is still loading.
"""

import os
import secrets
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bookemo.errors import BookemoError
from bookemo.scoring.startup import collect_garbage_rarely

_STOP_SECONDS = 20
_CONFIGURED = "configured"
_SERVER_SETTINGS = {
    "PREFECT_SERVER_UI_ENABLED": "false",
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
}


@contextmanager
def prefect_api(meanwhile: Callable[[], object]) -> Iterator[None]:
    """To be entered before Prefect is imported, which is when its threads learn their server.

    `meanwhile` is work to do while a server starts, if one has to.
    """
    if os.environ.get("PREFECT_API_URL"):
        yield
        return
    password = f"bookemo:{secrets.token_hex(16)}"
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | _SERVER_SETTINGS | {"PREFECT_SERVER_API_AUTH_STRING": password},
        text=True,
        start_new_session=True,  # after Ctrl-C it must still hear that the run was interrupted
    ) as server:
        try:
            meanwhile()
            if not (address := server.stdout and server.stdout.readline().strip()):
                raise BookemoError("Prefect's temporary server did not start.")
            if address != _CONFIGURED:
                os.environ.update(PREFECT_API_URL=address, PREFECT_API_AUTH_STRING=password)
            try:
                yield
            finally:
                send_what_is_queued()
        finally:
            try:
                server.communicate(timeout=_STOP_SECONDS)  # closes its input, which ends it
            except subprocess.TimeoutExpired:
                server.kill()


def send_what_is_queued() -> None:
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all(timeout=_STOP_SECONDS)
    EventsWorker.drain_all(timeout=_STOP_SECONDS)


def _serve() -> None:
    collect_garbage_rarely()
    from prefect.settings import get_current_settings

    if get_current_settings().api.url:  # in a profile or in prefect.toml
        os.write(sys.stdout.fileno(), f"{_CONFIGURED}\n".encode())
        return
    # Requests wait in the socket's queue until the server is ready, so nobody has to poll.
    listener = socket.create_server(("127.0.0.1", 0))
    os.write(sys.stdout.fileno(), f"http://127.0.0.1:{listener.getsockname()[1]}/api\n".encode())

    import uvicorn
    from filelock import FileLock
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=True, final=True)
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=5))

    # Two servers that set up Prefect's database at the same time trip over each other.
    starting = FileLock(get_current_settings().home / "bookemo.lock", thread_local=False)
    starting.acquire()

    def stop_with_parent() -> None:
        while not server.started:
            time.sleep(0.05)
        starting.release()
        sys.stdin.read()
        server.should_exit = True

    threading.Thread(target=stop_with_parent, daemon=True).start()
    server.run([listener])


if __name__ == "__main__":
    _serve()
