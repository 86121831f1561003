"""Ask one site politely: robots.txt, pauses, back-off, a budget, and silence after a block."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from typing import Any, NoReturn, TypeVar
from urllib.parse import urljoin, urlsplit

from protego import Protego
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from bookemo.settings import Settings
from bookemo.sources.web.errors import (
    BudgetSpentError,
    EmptyPageError,
    FlakyReplyError,
    ForbiddenError,
    NotFoundError,
    SiteClosedError,
    SiteError,
)
from bookemo.sources.web.refusals import SIGN_IN_PATH, find_refusal
from bookemo.sources.web.transport import Reply, as_sent, exchange

T = TypeVar("T")

AGENT = "bookemo"
ATTEMPTS = 3
MAX_REDIRECTS = 5  # RFC 9309's number for robots.txt, and plenty for a page
MAX_ROBOTS_CHARS = 512_000  # RFC 9309 asks that at least 500 KiB be read
MAX_WAIT_SECONDS = 300  # a site that wants a longer pause is left until the next run
MIN_BACKOFF_SECONDS = 0.05  # so that a delay of 0 still never retries in a tight loop
MAX_FAILURES_IN_A_ROW = 8  # more than a few bad books would give: the site is down
_REDIRECTS = (301, 302, 303, 307, 308)


@dataclass
class Budget:
    """The requests that a run may make. Retries, redirects and robots.txt all count."""

    limit: int
    spent: int = 0

    def spend(self) -> None:
        if self.spent >= self.limit:
            raise BudgetSpentError(f"The budget of {self.limit} requests is spent.")
        self.spent += 1


class _StatusError(SiteError):
    """A status from 400 to 499, which for robots.txt means that there are no rules."""


class _RateLimitError(FlakyReplyError):
    """Status 429, which is about the whole site and not one page."""


class Site:
    def __init__(
        self,
        name: str,
        url: str,
        settings: Settings,
        budget: Budget,
        *,
        attempts: int = ATTEMPTS,
        max_failures: int = MAX_FAILURES_IN_A_ROW,
    ) -> None:
        self.name = name
        self.closed: SiteClosedError | None = None
        self._url, self._budget = url, budget
        self._attempts, self._max_failures = attempts, max_failures
        self._delay, self._timeout = settings.request_delay, settings.request_timeout
        contact = f" ({settings.contact})" if settings.contact else ""
        self._agent = f"{AGENT}/{version('bookemo')}{contact}".encode("ascii", "replace").decode()
        self._last_reply_at = self._not_before = float("-inf")
        self._failures = 0

    def ask(
        self,
        path: str,
        read: Callable[[str], T],
        *,
        headers: dict[str, str] | None = None,
        body: Any = None,
    ) -> T:
        """Fetch `path` and `read` it. A `FlakyReplyError` from either step is retried."""
        if self.closed:
            raise self.closed
        url = self._url.rstrip("/") + path if path else self._url
        robots = self._robots
        try:
            result = self._retry(lambda: read(self._follow(url, robots, headers or {}, body)))
        except FlakyReplyError as error:
            self._failures += not isinstance(error, EmptyPageError)
            if self._failures >= self._max_failures:
                self._close(f"keeps failing: {error}")
            raise
        self._failures = 0
        return result

    def _close(self, reason: str) -> NoReturn:
        self.closed = SiteClosedError(
            f"{self.name} {reason}. It was asked nothing more; what was fetched is kept, "
            "and the next run resumes from here."
        )
        raise self.closed from None

    @cached_property
    def _robots(self) -> Protego:
        url = urljoin(self._url, "/robots.txt")
        try:
            rules = self._retry(lambda: self._follow(url, None, {}, None))
        except (NotFoundError, _StatusError):
            rules = ""
        except SiteClosedError:
            raise
        except SiteError as error:
            self._close(f"gave no robots.txt, without which nothing may be fetched: {error}")
        robots = Protego.parse(rules[:MAX_ROBOTS_CHARS])
        self._delay = max(self._delay, robots.crawl_delay(AGENT) or 0)
        return robots

    def _retry(self, attempt: Callable[[], T]) -> T:
        tries = 0
        while True:
            try:
                return attempt()
            except FlakyReplyError as error:
                tries += 1
                if tries == self._attempts:
                    if isinstance(error, _RateLimitError):
                        self._close("says that it has had too many requests (HTTP 429)")
                    raise type(error)(f"{error} (asked {tries} times)") from None
                self._hold(min(max(self._delay, MIN_BACKOFF_SECONDS) * 2**tries, MAX_WAIT_SECONDS))

    def _hold(self, seconds: float) -> None:
        self._not_before = max(self._not_before, time.monotonic() + seconds)

    def _follow(self, url: str, robots: Protego | None, headers: dict[str, str], body: Any) -> str:
        for _ in range(MAX_REDIRECTS + 1):
            if robots is not None and not robots.can_fetch(url, AGENT):
                raise ForbiddenError(f"robots.txt forbids {urlsplit(url).path!r}")
            reply = self._send(url, headers, body)
            # A POST carries a key that is meant for one address, so it is never sent on.
            if reply.status not in _REDIRECTS or body is not None:
                self._check(reply, is_robots=robots is None)
                return reply.text
            url = self._redirect(url, reply.headers.get("Location", ""))
        raise SiteError(f"it redirects more than {MAX_REDIRECTS} times")

    def _redirect(self, url: str, location: str) -> str:
        if SIGN_IN_PATH.search(location):
            self._close("answered with a sign-in page, which bookemo does not work round")
        try:
            # Spelled as it will be sent, so that the host and robots.txt checks see the real thing.
            target, home = urlsplit(as_sent(urljoin(url, location))), urlsplit(as_sent(self._url))
        except ValueError:
            raise SiteError("it redirects to a malformed address") from None
        if target.netloc != home.netloc or target.scheme not in (home.scheme, "https"):
            raise SiteError(f"it redirects off the configured site, to {target.hostname!r}")
        return target.geturl()

    def _send(self, url: str, headers: dict[str, str], body: Any) -> Reply:
        wait = max(self._not_before, self._last_reply_at + self._delay) - time.monotonic()
        if wait > MAX_WAIT_SECONDS:
            self._close(f"asks for a pause of {wait:.0f} s, over the limit of {MAX_WAIT_SECONDS}")
        self._budget.spend()
        time.sleep(max(wait, 0))
        try:
            return exchange(
                url, {"User-Agent": self._agent, **headers}, body, timeout=self._timeout
            )
        finally:
            self._last_reply_at = time.monotonic()

    def _check(self, reply: Reply, *, is_robots: bool) -> None:
        status = reply.status
        is_challenge = status == 202 or "x-amzn-waf-action" in reply.headers
        if refusal := "a firewall challenge" if is_challenge else find_refusal(reply.text):
            self._close(
                f"answered with {refusal} (HTTP {status}), which bookemo does not work round"
            )
        if status in (401, 403) and not is_robots:
            self._close(f"refused the request (HTTP {status})")
        fault = f"the answer was HTTP {status}"
        if status in (408, 429) or status >= 500:
            with suppress(InvalidHeader, ValueError, OverflowError):
                self._hold(Retry().parse_retry_after(reply.headers.get("Retry-After", "0")))
            raise _RateLimitError(fault) if status == 429 else FlakyReplyError(fault)
        if status in (404, 410):
            raise NotFoundError(f"the site has no such page (HTTP {status})")
        if status != 200:
            raise _StatusError(fault) if status >= 400 else SiteError(fault)
