"""Reduce a reply to its layout, so that it can be kept for diagnosis.

In a layout that we do not know, a name or key may be anywhere. So nothing is searched for: the
structure is kept, and every text and value goes.
"""

import json
import re
from typing import Any

from bs4 import BeautifulSoup
from bs4.element import NavigableString

from bookemo.sources.web.errors import LayoutError
from bookemo.sources.web.replies import parse_json

_LAYOUT_ATTRIBUTES = frozenset({"class", "id", "type", "role", "itemprop", "data-testid"})
_FIELD_NAME = re.compile(r"[A-Za-z_]{1,60}\d{0,2}(?=$|[:(])")
_NUMBERED_WORD = re.compile(r"\S*\d\S*")


class _JsonMask:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def _key(self, key: str) -> str:
        """`User:123` becomes `User:#1` wherever it stands, so links can still be followed."""
        name = match[0] if (match := _FIELD_NAME.match(key)) else ""
        if name == key:
            return key
        number = self._numbers.setdefault(key, len(self._numbers))
        return f"{name}{key[len(name)] if name else ''}#{number}"

    def apply(self, value: Any, field: str = "") -> Any:
        if isinstance(value, dict):
            return {self._key(key): self.apply(child, key) for key, child in value.items()}
        if isinstance(value, list):
            return [self.apply(child) for child in value]
        if isinstance(value, str):
            return self._key(value) if field in ("__ref", "__typename") else f"[{len(value)} chars]"
        return value if value is None or isinstance(value, bool) else 0


def _mask_text(text: str) -> str:
    if text.lstrip().startswith(("{", "[")):
        try:
            return json.dumps(_JsonMask().apply(parse_json(text)), indent=1)
        except LayoutError:
            pass
    return f"[{len(text)} chars]" if text.strip() else text


def redact(page: str) -> str:
    if not page.lstrip().startswith("<"):
        return _mask_text(page)
    soup = BeautifulSoup(page, "lxml", multi_valued_attributes=None)
    for tag in soup.find_all(True):
        for name, value in tag.attrs.items():
            tag[name] = _NUMBERED_WORD.sub("0", str(value)) if name in _LAYOUT_ATTRIBUTES else ""
        for child in list(tag.contents):
            if isinstance(child, NavigableString):
                child.replace_with(_mask_text(str(child)))
    return str(soup.html or "")
