"""One real `bookemo serve`, which is also the server that the worker is tried against."""

import os
import shutil
import signal
import sys
from urllib.parse import urlsplit

import pandas as pd
import pytest
import requests
from playwright.sync_api import sync_playwright

from benchmarks.report_opening import QUIET_CHROMIUM
from bookemo.lake.store import Store
from tests.operations.installation import (
    TITLE,
    WEBHOOK,
    Installation,
    family,
    kill,
    wait_for,
)
from tests.sites import Sites

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="processes are read from /proc")


@pytest.fixture(scope="module")
def here(tmp_path_factory):
    with Sites() as sites, Installation(tmp_path_factory.mktemp("served"), sites) as here:
        with (here.folder / "books.txt").open("a") as books:
            books.write(f"{TITLE} by Somebody Else\n")  # matches nothing, so it is quoted back
        here.server = here.serve("--lake", "served_lake")
        here.nightly = here.get("deployments/name/refresh/nightly")
        yield here


@pytest.fixture(scope="module")
def night(here):
    run_id = here.ask_for_run(here.nightly)
    assert here.ending(run_id)["type"] == "COMPLETED", here.server.output()
    return run_id


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=QUIET_CHROMIUM).new_page()
        page.set_default_timeout(90_000)
        yield page


def test_the_schedule_comes_from_the_settings(here):
    (schedule,) = here.nightly["schedules"]
    assert schedule["active"]
    assert schedule["schedule"]["cron"] == here.cron
    assert schedule["schedule"]["timezone"] == "Europe/Paris"


def test_another_sites_page_cannot_drive_it(here):
    address, body = f"{here.url}/api/flows/", b'{"name": "planted"}'
    for headers in ({"Origin": "https://example.test"}, {"Host": "example.test"}):
        reply = requests.post(address, data=body, headers=headers, timeout=60)
        assert reply.status_code == 403
        assert "Access-Control-Allow-Origin" not in reply.headers
    assert [flow["name"] for flow in here.post("flows/filter")] == ["refresh"]


def test_a_port_in_use_is_named(here):
    port = str(urlsplit(here.url).port)
    second = here.start("bookemo", "serve", "--port", port)
    assert second.wait(60) == 1
    assert second.output().startswith(f"Error: Port {port} cannot be used (address already in use)")


def test_a_night_fills_the_lake_and_tells_no_webhook(here, night):
    assert len(pd.read_parquet(here.folder / "served_lake" / "reviews")) == 25
    assert here.messages(night) == []


def test_the_runs_page_shows_titles_as_text_and_calls_nobody(here, night, page):
    outside = []
    page.route(
        lambda url: not url.startswith(here.url),
        lambda route: (outside.append(route.request.url), route.abort()),
    )
    page.add_init_script(
        "window.blocked = [];"
        "addEventListener('securitypolicyviolation', e => blocked.push(e.blockedURI))"
    )
    page.goto(f"{here.url}/runs/flow-run/{night}?tab=Artifacts")
    page.get_by_text("run-summary").first.click()
    page.locator("li", has_text=TITLE).first.wait_for()
    assert page.locator("img[src=x], a[href*='example.test']").count() == 0
    assert page.evaluate("blocked") == outside == []


def test_a_page_on_another_port_cannot_post_to_it(here, page):
    here.sites.replies["/page"] = (200, "<p>Another site</p>", {"Content-Type": "text/html"})
    page.goto(f"{here.sites.url}/page")
    # A body of no type needs no permission from the server, and Prefect reads it as JSON.
    page.evaluate(
        "url => fetch(url, {method: 'POST', mode: 'no-cors', "
        "body: new Blob([JSON.stringify({name: 'planted'})])})",
        f"{here.url}/api/flows/",
    )
    assert "planted" not in [flow["name"] for flow in here.post("flows/filter")]


@pytest.mark.slow
def test_an_import_can_use_it(here):
    (here.folder / "few.csv").write_text("title,review\nEmma,I laughed all the way through.\n")
    command = here.start("bookemo", "import", "few.csv", "--lake", "imported_lake")
    assert command.wait(180) == 0, command.output()
    (run,) = here.post("flow_runs/filter", flows={"name": {"any_": ["import"]}})
    assert run["state_type"] == "COMPLETED"


def test_a_night_that_finds_the_lake_locked_is_skipped_and_reported(here):
    with Store(str(here.folder / "served_lake")).storage.lock("bookemo import"):
        run_id = here.ask_for_run(here.nightly)
        state = here.ending(run_id)
    assert (state["type"], state["name"]) == ("CANCELLED", "Skipped")
    (message,) = here.messages(run_id)
    assert "locked by bookemo import" in message["text"]


def test_a_worker_runs_only_the_last_missed_night_in_the_deployed_folder(here):
    kill(here.start_worker())
    deployment = here.deploy()
    assert deployment["schedules"][0]["schedule"]["cron"] == here.cron
    missed = here.miss_nights(deployment, 5)
    worker = here.start_worker()
    endings = [here.ending(run_id)["name"] for run_id in missed]
    assert endings == ["Skipped"] * 4 + ["Completed"], worker.output()
    assert len(pd.read_parquet(here.folder / "data_lake" / "reviews")) == 25
    assert list((here.folder / "elsewhere").iterdir()) == []
    assert not any(here.messages(run_id) for run_id in missed)
    kill(worker)


def test_ctrl_c_stops_everything(here):
    """It ends the shared server, so it comes last."""
    os.killpg(here.server.pid, signal.SIGINT)
    assert here.server.wait(60) == 0
    wait_for(lambda: not family(here.server))
    assert "Traceback" not in here.server.output()
    assert WEBHOOK not in here.server.output()
