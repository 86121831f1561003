"""Recognise the pages that a site shows in place of an answer, whatever their status."""

import re

_HEAD_CHARS = 20_000  # challenge pages have about 2 KB, and the sign-in page 14 KB
_CHALLENGE = re.compile(r"awsWafCookieDomainList|id=\W?challenge-container|captcha-container")
_SIGN_IN_TITLE = re.compile(r"<title>\s*+(?:\w++ )?sign[ -]?(?:in|up)\s*+(?:</|\|)", re.IGNORECASE)
SIGN_IN_PATH = re.compile(r"/(?:user/(?:sign_in|sign_up|new)|ap/signin)\b")


def find_refusal(page: str) -> str | None:
    """What kind of refusal `page` is, in words, if it is one. Data that quotes one is not."""
    head = page[:_HEAD_CHARS].lstrip()
    if not head.startswith("<") or "getBookByLegacyId" in page:
        return None
    if _CHALLENGE.search(head):
        return "a firewall challenge"
    return "a sign-in page" if _SIGN_IN_TITLE.search(head) else None
