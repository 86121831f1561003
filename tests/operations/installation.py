"""A folder as an engineer would set it up, with real Prefect processes running in it."""

import os
import re
import secrets
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import requests

TITLE = "<img src=x onerror=alert(1)> **Emma** [1](http://example.test)"
TITLE += " WWW.example.test a@example.test"
WEBHOOK = "/hook/synthetic-secret"
BOOK_PAGE = "/book/show/11"
PATIENCE_SECONDS = 180
_FINAL = {"COMPLETED", "FAILED", "CRASHED", "CANCELLED"}


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.3)
    return result


def family(process):
    """`process` and all that it started, known by a variable that they inherit even as orphans."""
    members = []
    for variables in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            if process.mark.encode() in variables.read_bytes():
                members.append(int(variables.parent.name))
    return members


def kill(process):
    for member in family(process):
        with suppress(ProcessLookupError):
            os.kill(member, signal.SIGKILL)
    process.wait()


class Installation:
    def __init__(self, folder, sites):
        self.folder, self.sites, self.url = folder, sites, None
        self._processes = []
        self.book = sites.add_book(11, TITLE, "Jane Austen", reviews=25)
        sites.replies[WEBHOOK] = "ok"
        (folder / "books.txt").write_text("https://www.goodreads.com/book/show/11\n")
        # Half a year away, so that no real night falls in a test.
        month = (datetime.now(UTC).month + 5) % 12 + 1
        self.cron = f"30 3 1 {month} *"
        (folder / "bookemo.toml").write_text(
            f'cron = "{self.cron}"\ntimezone = "Europe/Paris"\nrefresh_days = 0\n'
            f'webhook_url = "{sites.url}{WEBHOOK}"\n'
        )
        shutil.copy(Path(__file__).parents[2] / "prefect.yaml", folder)
        own = {k: v for k, v in os.environ.items() if not k.startswith(("PREFECT", "BOOKEMO"))}
        self.environment = own | sites.environment()
        self.environment |= {
            "PREFECT_HOME": str(folder / "prefect"),
            "PREFECT_RUNNER_POLL_FREQUENCY": "1",
            "PREFECT_WORKER_QUERY_SECONDS": "1",
            "DO_NOT_TRACK": "1",
        }

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for process in self._processes:
            kill(process)

    def start(self, *command, folder=None):
        log = self.folder / f"{len(self._processes)}.log"
        mark = secrets.token_hex(16)
        with log.open("w") as output:
            process = subprocess.Popen(
                [sys.executable, "-m", *command],
                cwd=folder or self.folder,
                env=self.environment | {"TEST_FAMILY": mark},
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        process.output, process.mark = log.read_text, mark
        self._processes.append(process)
        return process

    def serve(self, *options):
        process = self.start("bookemo", "serve", "--port", "0", *options)
        wait_for(lambda: "Ctrl-C" in process.output() or process.poll() is not None)
        assert process.poll() is None, process.output()
        self.url = re.search(r"Prefect UI: (\S+)", process.output())[1]
        self.environment["PREFECT_API_URL"] = f"{self.url}/api"
        return process

    def start_worker(self):
        """Elsewhere than the installation, as under a service manager."""
        elsewhere = self.folder / "elsewhere"
        elsewhere.mkdir(exist_ok=True)
        options = "--pool bookemo --type process --install-policy never --limit 2".split()  # noqa: SIM905
        worker = self.start("prefect", "worker", "start", *options, folder=elsewhere)
        wait_for(lambda: self.post("work_pools/filter"))
        return worker

    def deploy(self):
        process = self.start("prefect", "--no-prompt", "deploy", "--all")
        assert process.wait(PATIENCE_SECONDS) == 0, process.output()
        return self.get("deployments/name/refresh/nightly-worker")

    def get(self, path):
        return self._call("GET", path, None)

    def post(self, path, **body):
        return self._call("POST", path, body)

    def _call(self, method, path, body):
        def answered():
            reply = requests.request(method, f"{self.url}/api/{path}", json=body, timeout=60)
            return reply.status_code != 503 and [reply]  # SQLite is busy; Prefect's clients retry

        (reply,) = wait_for(answered)
        reply.raise_for_status()
        return reply.json()

    def ask_for_run(self, deployment, **parameters):
        path = f"deployments/{deployment['id']}/create_flow_run"
        return self.post(path, state={"type": "SCHEDULED"}, parameters=parameters)["id"]

    def state(self, run_id):
        return self.get(f"flow_runs/{run_id}")["state"]

    def ending(self, run_id):
        return wait_for(lambda: (state := self.state(run_id))["type"] in _FINAL and state)

    def stalled_run(self, deployment):
        """A run that holds the lock and is waiting for the site."""
        self.sites.break_path(BOOK_PAGE, "stall", times=1)
        before = len(self.sites.paths(BOOK_PAGE))
        run_id = self.ask_for_run(deployment)
        wait_for(lambda: len(self.sites.paths(BOOK_PAGE)) > before)
        return run_id

    def miss_nights(self, deployment, count, stopping=None):
        """Runs as the scheduler leaves them, oldest first. The API cannot mark them as its own."""
        future = {"scheduled_time": (datetime.now(UTC) + timedelta(days=1)).isoformat()}
        path = f"deployments/{deployment['id']}/create_flow_run"
        state = {"type": "SCHEDULED", "state_details": future}
        run_ids = [self.post(path, state=state)["id"] for _ in range(count)]
        if stopping:
            kill(stopping)
        with sqlite3.connect(self.folder / "prefect" / "prefect.db", timeout=60) as database:
            for days, run_id in enumerate(reversed(run_ids)):
                due = f"{datetime.now(UTC) - timedelta(days=days, hours=1):%Y-%m-%d %H:%M:%S.%f}"
                database.execute(
                    "UPDATE flow_run SET auto_scheduled = 1, expected_start_time = ?1, "
                    "next_scheduled_start_time = ?1 WHERE id = ?2",
                    (due, run_id),
                )
                database.execute(
                    "UPDATE flow_run_state SET state_details = "
                    "json_set(state_details, '$.scheduled_time', ?) WHERE flow_run_id = ?",
                    (f"{due}Z", run_id),
                )
        database.close()
        return run_ids

    def messages(self, run_id):
        """What the webhook was told of a run."""
        bodies = [request.body for request in self.sites.requests if request.path == WEBHOOK]
        return [body for body in bodies if run_id in (body["link"] or "")]
