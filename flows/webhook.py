"""Tell a webhook that a night was lost. Its address is a secret, and its failure is not ours."""

import html
import logging
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

from bookemo.errors import BookemoError, InputError
from bookemo.settings import load_settings

_TIMEOUT_SECONDS = 10
#: Well within what chat services take.
_REASON_LENGTH = 1500
# Under Prefect's logger, so that it is printed wherever Prefect's own lines are.
_LOGGER = logging.getLogger("prefect.bookemo")


def notify(run: str, status: str, reason: str, link: str | None = None) -> None:
    if not (address := _address()):
        return
    import requests

    reason = reason[:_REASON_LENGTH]
    # Chat services show `text`, and read <...> in it as a link or a mention.
    text = html.escape(f"bookemo: {run} {status}. {reason} {link or ''}".strip(), quote=False)
    message = {"text": text, "run": run, "status": status, "reason": reason, "link": link}
    try:
        with requests.post(
            address, json=message, timeout=_TIMEOUT_SECONDS, allow_redirects=False, stream=True
        ) as reply:
            fault = f"status {reply.status_code}" if reply.status_code >= 300 else None
    except (OSError, ValueError) as error:
        fault = type(error).__name__  # its message would quote the address
    if fault:
        _LOGGER.warning("The webhook did not take the message (%s). Check webhook_url.", fault)


@contextmanager
def notifying(lock: AbstractContextManager[None]) -> Iterator[None]:
    """Report a refusal of `lock`. `bookemo refresh` locks before its flow's hooks exist."""
    with ExitStack() as stack:
        try:
            stack.enter_context(lock)
        except (BookemoError, OSError) as error:
            notify("refresh", "failed", str(error))
            raise
        yield


def _address() -> str | None:
    try:
        secret = load_settings().webhook_url
    except InputError:  # a bad setting may be the very failure to report
        return os.environ.get("BOOKEMO_WEBHOOK_URL")
    return secret.get_secret_value() if secret else None
