"""One HTTP exchange, bounded in size and in time."""

import queue
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import requests
import urllib3

from bookemo.sources.web.errors import FlakyReplyError, SiteError

MAX_REPLY_BYTES = 10_000_000  # decompressed; ten times the largest book page seen
_CHUNK_BYTES = 65_536


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    text: str


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """Hide redirects from requests, which reads their bodies whole even if told not to go."""


def as_sent(url: str) -> str:
    """`url` with its escapes and dot segments resolved. A malformed one raises ValueError."""
    for _ in range(2):  # requests unescapes "%2e" only after it has resolved the dots
        url = str(requests.Request("GET", url).prepare().url)
    return url


def exchange(url: str, headers: dict[str, str], body: Any, *, timeout: float) -> Reply:
    """GET `url`, or POST `body` to it as JSON, within `timeout` seconds in all."""
    # A socket's timeout restarts with every byte, so only a second thread can give up on a
    # server that drips its headers.
    outcomes: queue.SimpleQueue[Reply | Exception] = queue.SimpleQueue()
    late = FlakyReplyError(f"no whole reply came within {timeout:g} s")

    def run() -> None:
        try:
            outcomes.put(_download(url, headers, body, timeout))
        except (requests.Timeout, urllib3.exceptions.ReadTimeoutError, TimeoutError):
            outcomes.put(late)
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            # Only the kind of fault is passed on: its text can quote a header, and so a key.
            outcomes.put(FlakyReplyError(f"the connection failed ({type(error).__name__})"))
        except Exception as error:
            outcomes.put(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        outcome = outcomes.get(timeout=timeout)
    except queue.Empty:
        raise late from None
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _download(url: str, headers: dict[str, str], body: Any, timeout: float) -> Reply:
    deadline = time.monotonic() + timeout
    content = bytearray()
    # A session for each request: no cookie is ever sent back.
    with (
        _Session() as session,
        session.request(
            "GET" if body is None else "POST",
            url,
            headers=headers,
            json=body,
            timeout=timeout,
            stream=True,
        ) as response,
    ):
        while chunk := response.raw.read1(_CHUNK_BYTES, decode_content=True):
            content += chunk
            if len(content) > MAX_REPLY_BYTES:
                raise SiteError(f"the reply is over the limit of {MAX_REPLY_BYTES // 10**6} MB")
            if time.monotonic() > deadline:
                raise TimeoutError
        # Unlike read, read1 may end quietly when the body stops short of its Content-Length.
        if response.raw.length_remaining:
            raise FlakyReplyError("the reply was cut off")
    return Reply(response.status_code, response.headers, content.decode("utf-8-sig", "replace"))
