import logging
import time
from email.utils import formatdate

import pytest

from bookemo.settings import Settings
from bookemo.sources.web import site as site_module
from bookemo.sources.web.errors import (
    BudgetSpentError,
    FlakyReplyError,
    ForbiddenError,
    SiteClosedError,
    SiteError,
)
from bookemo.sources.web.site import Budget, Site
from tests.sites import SIGN_IN, Sites


@pytest.fixture
def waits(monkeypatch):
    """The pauses before each request, on a clock that moves only by pausing."""
    waits = []

    class Clock:
        sleep = waits.append
        monotonic = staticmethod(lambda: sum(waits))

    monkeypatch.setattr(site_module, "time", Clock)
    return waits


@pytest.fixture
def connect(sites, waits):
    sites.replies["/page"] = "hello"

    def connect(budget=100, attempts=3, **changes):
        settings = Settings(**sites.settings() | changes)
        return Site("The site", sites.url, settings, Budget(budget), attempts=attempts)

    return connect


def test_names_itself_waits_and_keeps_no_cookie(sites, connect, waits):
    sites.replies["/page"] = (200, "hello", {"Set-Cookie": "session=1"})
    site = connect(request_delay=2, contact="ops@example.org")
    assert [site.ask("/page", str), site.ask("/page", str)] == ["hello", "hello"]
    assert sites.paths() == ["/robots.txt", "/page", "/page"]
    assert waits == [0, 2, 2]
    headers = sites.requests[-1].headers
    assert headers["user-agent"].startswith("bookemo/")
    assert "ops@example.org" in headers["user-agent"]
    assert "cookie" not in headers


def test_backs_off_then_gives_up(sites, connect, waits):
    sites.break_path("/page", "500")
    with pytest.raises(FlakyReplyError, match=r"HTTP 500 \(asked 3 times"):
        connect(request_delay=2).ask("/page", str)
    assert waits == [0, 2, 4, 8]


@pytest.mark.parametrize(("header", "least"), [("40", 40), (None, 30), ("soon", 0)])
def test_retry_after(sites, connect, waits, header, least):
    header = header or formatdate(time.time() + 60, usegmt=True)
    sites.break_path("/page", (429, "", {"Retry-After": header}), times=1)
    assert connect().ask("/page", str) == "hello"
    assert least <= waits[-1] <= 60


def test_crawl_delay(sites, connect, waits):
    sites.replies["/robots.txt"] = "User-agent: bookemo\nCrawl-delay: 9\n"
    connect().ask("/page", str)
    assert waits == [0, 9]


@pytest.mark.parametrize(
    ("fault", "message", "asked"),
    [
        ("202", "firewall challenge", 1),
        ((202, ""), "firewall challenge", 1),
        ((200, SIGN_IN), "sign-in", 1),
        ((302, "", {"Location": "/user/sign_in?next=1"}), "sign-in", 1),
        ("403", "refused", 1),
        ("429", "too many requests", 3),
        ((503, "", {"Retry-After": "7200"}), "pause of 7200 s", 1),
    ],
)
def test_a_block_ends_all_asking(sites, connect, fault, message, asked):
    sites.break_path("/page", fault)
    site = connect()
    for path in ("/page", "/other"):
        with pytest.raises(SiteClosedError, match=message):
            site.ask(path, str)
    assert sites.paths() == ["/robots.txt"] + ["/page"] * asked


def test_a_site_that_is_down_is_left_alone(sites, connect):
    sites.break_path("/page", "500")
    site = connect(attempts=1)
    for _ in range(20):
        with pytest.raises(SiteError):
            site.ask("/page", str)
    assert len(sites.paths("/page")) == site_module.MAX_FAILURES_IN_A_ROW


@pytest.mark.parametrize("status", ["401", "403", "404"])
def test_absent_robots_allows_everything(sites, connect, status):
    sites.break_path("/robots.txt", status)
    assert connect().ask("/page", str) == "hello"


@pytest.mark.parametrize("fault", ["500", "429", "cut", "202"])
def test_unreachable_robots_allows_nothing(sites, connect, fault):
    sites.break_path("/robots.txt", fault)
    with pytest.raises(SiteClosedError):
        connect().ask("/page", str)
    assert set(sites.paths()) == {"/robots.txt"}


@pytest.mark.parametrize("target", ["/search?q=1", "/page?reviewFilters=1", "/a/%2e%2e/search"])
def test_robots_binds_redirects_too(sites, connect, target):
    sites.replies["/moved"] = (302, "", {"Location": target})
    with pytest.raises(ForbiddenError):
        connect().ask("/moved", str)
    assert sites.paths() == ["/robots.txt", "/moved"]


def test_redirects_stay_on_the_site(sites, connect):
    with Sites() as elsewhere:
        sites.replies["/near"] = (301, "", {"Location": "/page"})
        sites.replies["/far"] = (301, "", {"Location": f"{elsewhere.url}/page"})
        sites.replies["/loop"] = (301, "", {"Location": "/loop"})
        site = connect()
        assert site.ask("/near", str) == "hello"
        with pytest.raises(SiteError, match="off the configured site"):
            site.ask("/far", str)
        with pytest.raises(SiteError, match="more than 5 times"):
            site.ask("/loop", str)
        with pytest.raises(SiteError, match="HTTP 301"):
            site.ask("/near", str, body={})
        assert elsewhere.requests == []


@pytest.mark.parametrize("fault", ["stall", "drip", "drip-headers"])
def test_time_limit_covers_the_whole_reply(sites, connect, fault):
    sites.break_path("/page", fault)
    with pytest.raises(SiteError, match=r"within 0\.5 s"):
        connect(attempts=1, request_timeout=0.5).ask("/page", str)


def test_size_limit_counts_decompressed_bytes(sites, connect):
    sites.break_path("/page", "bomb")
    with pytest.raises(SiteError, match="limit of 10 MB"):
        connect().ask("/page", str)


def test_cut_off_reply_is_asked_again(sites, connect):
    sites.break_path("/page", "cut", times=1)
    assert connect().ask("/page", str) == "hello"


def test_retries_count_against_the_budget(sites, connect):
    sites.break_path("/page", "500")
    with pytest.raises(BudgetSpentError):
        connect(budget=3).ask("/page", str)
    assert len(sites.requests) == 3


def test_a_malformed_key_is_not_quoted(connect, caplog):
    caplog.set_level(logging.DEBUG)
    with pytest.raises(SiteError) as caught:
        connect().ask("/page", str, headers={"x-api-key": "secret\nkey"})
    assert "secret" not in f"{caught.value} {caught.value.__cause__} {caplog.text}"
