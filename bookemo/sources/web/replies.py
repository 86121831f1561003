"""Read values out of a site's JSON, where any field may be absent, null or of another type."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from bookemo.limits import COUNT_LIMIT, nests_deeper
from bookemo.sources.values import parse_isbn, parse_year
from bookemo.sources.web.errors import LayoutError

T = TypeVar("T")

MAX_JSON_DEPTH = 64  # book pages, the deepest replies, nest about 12 levels


def parse_json(source: str) -> Any:
    too_deep = LayoutError(f"its JSON nests deeper than the limit of {MAX_JSON_DEPTH} levels")
    try:
        document = json.loads(source)
    except RecursionError:
        raise too_deep from None
    except ValueError:
        raise LayoutError("its data is not JSON", source) from None
    if nests_deeper(document, MAX_JSON_DEPTH):
        raise too_deep
    return document


class Node:
    """A JSON value that can be indexed without checks, and follows Apollo's `__ref` links."""

    def __init__(self, value: Any, links: dict[str, Any] | None = None) -> None:
        self._links = links or {}
        if isinstance(value, dict) and isinstance(value.get("__ref"), str):
            value = self._links.get(value["__ref"])
        self.value = value

    def __bool__(self) -> bool:
        return bool(self.value)

    def __contains__(self, name: str) -> bool:
        return isinstance(self.value, dict) and name in self.value

    def __getitem__(self, name: str) -> "Node":
        return Node(self.value[name] if name in self else None, self._links)

    def query(self, name: str) -> "Node":
        """The field `name`, which Apollo files together with its arguments: `name({...})`."""
        fields = self.value if isinstance(self.value, dict) else ()
        return self[next((field for field in fields if field.partition("(")[0] == name), name)]

    def rows(self) -> list["Node"]:
        rows = self.value if isinstance(self.value, list) else []
        return [Node(row, self._links) for row in rows]

    def text(self) -> str | None:
        if not isinstance(self.value, str):
            return None
        # JSON can spell half of an emoji, which Parquet cannot store.
        return self.value.encode(errors="replace").decode().strip() or None

    def texts(self) -> list[str]:
        return [text for row in self.rows() if (text := row.text())]

    def isbn(self) -> str | None:
        return self._parse(parse_isbn)

    def year(self) -> int | None:
        return self._parse(parse_year)

    def _parse(self, parse: Callable[[str], T]) -> T | None:
        try:
            return parse(self.text() or "")
        except ValueError:
            return None

    def number(self) -> float | None:
        # The bound also turns away NaN, infinities and integers too long for a float.
        is_number = type(self.value) in (int, float) and abs(self.value) < 2**53
        return float(self.value) if is_number else None

    def count(self) -> int | None:
        number = self.number()
        return int(number) if number is not None and 0 <= number <= COUNT_LIMIT else None

    def id(self) -> str | None:
        """A numeric id, which Goodreads gives as a number in one reply and a string in another."""
        digits = str(self.value) if isinstance(self.value, int | str) else ""
        return digits if digits.isascii() and digits.isdigit() else None


def read_json(source: str) -> Node:
    return Node(parse_json(source))
