import shutil

import pytest

from benchmarks.report_opening import QUIET_CHROMIUM
from bookemo.report.site import write_report
from tests.lakes import build_lake, write_csv
from tests.report.awkward import AWKWARD_BOOKS, AWKWARD_REVIEWS


@pytest.fixture(scope="session")
def demo_lake(tmp_path_factory):
    return build_lake(tmp_path_factory.mktemp("demo"))


@pytest.fixture(scope="session")
def demo_site(demo_lake):
    return write_report(demo_lake)


@pytest.fixture(scope="session")
def awkward_lake(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    books = write_csv(folder / "books.csv", AWKWARD_BOOKS)
    return build_lake(folder / "lake", books, write_csv(folder / "reviews.csv", AWKWARD_REVIEWS))


@pytest.fixture(scope="session")
def awkward_site(awkward_lake):
    return write_report(awkward_lake)


@pytest.fixture(scope="module")
def browser():
    # Playwright keeps an event loop running, which would break Prefect's tests if it stayed.
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("There is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_CHROMIUM)


@pytest.fixture
def page(browser):
    """A page that fails its test on any error, blocked resource or request beyond the disk."""
    page = browser.new_page()
    page.faults = faults = []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url.startswith("file:") or faults.append(request))
    page.set_default_timeout(15_000)
    yield page
    page.close()
    assert not faults
