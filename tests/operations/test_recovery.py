"""Nights that fail, are stopped or are killed, each with a server of its own."""

import os
import signal
import sys

import pandas as pd
import pytest
import requests

from tests.operations.installation import (
    BOOK_PAGE,
    WEBHOOK,
    Installation,
    family,
    kill,
    wait_for,
)
from tests.sites import Sites

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="processes are read from /proc"),
]


@pytest.fixture
def here(tmp_path):
    with Sites() as sites, Installation(tmp_path, sites) as here:
        here.environment["BOOKEMO_REQUEST_TIMEOUT"] = "120"
        yield here


def statuses(here, run_id):
    return [message["status"] for message in wait_for(lambda: here.messages(run_id))]


def kill_flow(supervisor):
    for member in family(supervisor):
        if member != supervisor.pid:
            os.kill(member, signal.SIGKILL)


def test_each_lost_night_is_reported_once_and_serve_recovers_from_a_kill(here):
    server = here.serve()
    nightly = here.get("deployments/name/refresh/nightly")

    crashed = here.stalled_run(nightly)
    overlapping = here.ask_for_run(nightly)
    assert here.ending(overlapping)["name"] == "Skipped"
    kill_flow(server)
    assert here.ending(crashed)["type"] == "CRASHED"

    here.sites.break_path(BOOK_PAGE, "202", times=1)
    failed = here.ask_for_run(nightly)
    assert here.ending(failed)["type"] == "FAILED"

    killed = here.stalled_run(nightly)
    server.kill()
    wait_for(lambda: not family(server))
    assert WEBHOOK not in server.output()

    here.serve()
    assert here.state(killed)["type"] == "CRASHED"
    missed = here.miss_nights(nightly, 4)
    assert [here.ending(run_id)["name"] for run_id in missed] == ["Skipped"] * 3 + ["Completed"]
    assert len(pd.read_parquet(here.folder / "data_lake" / "reviews")) == 25
    told = [statuses(here, run_id) for run_id in (overlapping, crashed, failed, killed)]
    assert told == [["skipped"], ["crashed"], ["failed"], ["crashed"]]
    assert len(here.sites.paths(WEBHOOK)) == 4


@pytest.mark.parametrize("stop", ["Ctrl-C", "SIGTERM"])
def test_stopping_during_a_night_cancels_it(here, stop):
    server = here.serve()
    run_id = here.stalled_run(here.get("deployments/name/refresh/nightly"))
    if stop == "Ctrl-C":
        os.killpg(server.pid, signal.SIGINT)
    else:
        server.terminate()
    assert server.wait(90) == 0
    wait_for(lambda: not family(server))
    assert "Traceback" not in server.output()
    here.serve()
    assert here.state(run_id)["type"] == "CANCELLED"
    assert here.sites.paths(WEBHOOK) == []


def test_the_next_night_runs_after_server_worker_and_flow_are_killed(here):
    server, worker = here.serve(), here.start_worker()
    deployment = here.deploy()
    killed = here.stalled_run(deployment)
    kill(server)
    kill(worker)

    here.serve()
    here.start_worker()
    assert here.state(killed)["type"] == "RUNNING"
    assert here.ending(here.ask_for_run(deployment))["type"] == "COMPLETED"
    assert here.state(killed)["type"] == "CRASHED"
    tasks = here.post("task_runs/filter", flow_runs={"id": {"any_": [killed]}})
    assert "RUNNING" not in {task["state_type"] for task in tasks}
    assert statuses(here, killed) == ["crashed"]


def test_the_schedule_fires_behind_a_password(here):
    here.environment["PREFECT_SERVER_API_AUTH_STRING"] = "admin:synthetic-password"
    server = here.serve("--cron", "* * * * *")
    assert requests.post(f"{here.url}/api/flows/filter", timeout=60).status_code == 401
    wait_for(lambda: "25 new reviews" in server.output())


def test_a_missed_night_of_another_lake_is_not_made_up(here):
    server = here.serve("--lake", "old_lake")
    nightly = here.get("deployments/name/refresh/nightly")
    (missed,) = here.miss_nights(nightly, 1, stopping=server)
    here.serve("--lake", "new_lake")
    assert here.state(missed)["name"] == "Skipped"
    assert not (here.folder / "old_lake").exists()
