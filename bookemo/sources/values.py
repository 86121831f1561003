"""Read one cell as people and spreadsheets write it.

Each parser takes a trimmed, non-empty cell. It returns None for "no value" and raises ValueError
for a value that is there but cannot be read, so that the caller can count those.
"""

import ast
import json
import re
import unicodedata
from typing import Any

_NO_VALUE = frozenset({"", "null", "none", "nan", "na", "n/a", "#n/a", "<na>", "nat", "\\n", "-"})
_NUMBER = r"\d{1,18}(?:[.,]\d{1,20})?"
_STARS = re.compile(
    rf"(?:rat(?:ing|ed):? ?)?(?P<stars>{_NUMBER})(?: ?stars?)?"
    rf"(?: ?(?:/|out of|of) ?(?P<scale>{_NUMBER}))?(?: ?stars?)?\.?"
)
# The words under Goodreads' stars, and numbers spelled out.
_STAR_WORDS = {
    word: float(stars)
    for words in (
        ("did not like it", "it was ok", "liked it", "really liked it", "it was amazing"),
        ("one", "two", "three", "four", "five"),
    )
    for stars, word in enumerate(words, 1)
}
_COUNT = re.compile(r"\[?(\d{1,3}(?:[,. '\u202f]\d{3})+(?!\d)|\d{1,15})(?:[.,]0+)?(?![\d.]|,\d)")
_FLAGS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0"), False),
}
_SPREADSHEET_TEXT = re.compile(r'^="(.*)"$')
_ROUNDED = re.compile(r"\d[.,]\d+e\+?\d+", re.IGNORECASE)
_GOODREADS_BOOK = re.compile(r"goodreads\.com/(?:[\w-]+/)?book/show/(\d+)|^/book/show/(\d+)")
_AMAZON_BOOK = re.compile(r"amazon\.[a-z.]+/(?:[^/]+/)?(?:dp|gp/product)/([0-9A-Z]{10})")


def trim(cell: str | None) -> str | None:
    """The cell without padding or a spreadsheet's `="…"`; None if it stands for no value."""
    value = _SPREADSHEET_TEXT.sub(r"\1", cell.strip()) if cell else ""
    return None if value.lower() in _NO_VALUE else value


def _plain(value: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", value).lower().split())


def parse_stars(value: str, scale: float = 5) -> float | None:
    """Stars out of five. The result is above five where `scale` is too small for the value."""
    value = _plain(value)
    if words := _STAR_WORDS.get(value.removesuffix("s").removesuffix(" star")):
        return words
    if set(value) <= set("★⭐☆\ufe0f "):
        return float(value.count("★") + value.count("⭐")) or None
    if value in ("unrated", "not rated", "no rating"):
        return None
    if not (match := _STARS.fullmatch(value)):
        raise ValueError(value)
    stars = float(match["stars"].replace(",", "."))
    out_of = float(match["scale"].replace(",", ".")) if match["scale"] else scale
    if not out_of or (match["scale"] and stars > out_of):
        raise ValueError(value)
    return stars * 5 / out_of or None  # 0 is how the sites write "unrated"


def parse_count(value: str) -> int:
    """A whole number, also in "1,204 likes" or Amazon's "[3, 4]" (helpful, of all votes)."""
    value = _plain(value)
    if short := re.match(r"(\d{1,3}(?:\.\d)?) ?k\b", value):
        return round(float(short[1]) * 1000)
    if not (match := _COUNT.match(value)):
        raise ValueError(value)
    return int(re.sub(r"\D", "", match[1]))


def parse_year(value: str) -> int:
    """A year, alone ("-750", "2008.0") or in a date of any order."""
    value = _plain(value).replace("−", "-")
    match = re.fullmatch(r"(-?\d{1,4})(?:[.,]0)?", value) or re.search(r"\b(\d{4})\b", value)
    if not match or not -4000 <= int(match[1]) <= 2200:
        raise ValueError(value)
    return int(match[1])


def parse_flag(value: str) -> bool:
    if (flag := _FLAGS.get(_plain(value))) is None:
        raise ValueError(value)
    return flag


def parse_id(value: str) -> str:
    """An id, without the ".0" of a column that was once held as floats."""
    if _ROUNDED.fullmatch(value):
        raise ValueError(value)  # a spreadsheet rounded it, and neighbours now share it
    return value[:-2] if value.endswith(".0") and value[:-2].isdigit() else value


def parse_isbn(value: str) -> str:
    """The ISBN-13 of an ISBN-10 or ISBN-13 whose check digit is right."""
    digits = parse_id(_plain(value)).upper().lstrip("'")
    digits = re.sub(r"^ISBN(?:-?1[03][: ])?|[\s:\-‐-–]", "", digits)
    if re.fullmatch(r"97[89]\d{10}", digits, re.ASCII) and digits == _isbn13(digits[:12]):
        return digits
    # A spreadsheet drops an ISBN-10's leading zeros.
    if re.fullmatch(r"\d{6,9}[\dX]", digits, re.ASCII) and digits.strip("0"):
        digits = digits.zfill(10)
        if not sum((10 - i) * "0123456789X".index(d) for i, d in enumerate(digits)) % 11:
            return _isbn13(f"978{digits[:9]}")
    raise ValueError(value)


def _isbn13(body: str) -> str:
    return body + str(-sum(int(d) * (3 if i % 2 else 1) for i, d in enumerate(body)) % 10)


def goodreads_book_id(address: str) -> str | None:
    match = _GOODREADS_BOOK.search(address)
    return match[match.lastindex or 0] if match else None


def amazon_asin(address: str) -> str | None:
    match = _AMAZON_BOOK.search(address)
    return match[1] if match else None


def parse_items(value: str, separators: str) -> list[Any]:
    """A list, written as JSON, as Python prints it, or with the first separator that it has."""
    if value[0] + value[-1] in ("[]", "{}"):
        try:
            items = json.loads(value) if "'" not in value[:2] else ast.literal_eval(value)
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            return parse_items(value[1:-1].strip() or " ", separators)
        return list(items)
    separator = next((mark for mark in separators if mark in value), "\0")
    return [item for part in value.split(separator) if (item := part.strip())]


def parse_names(value: str, separators: str = "|;,", key: str = "name") -> tuple[str, ...]:
    """The strings of a list, or each object's `key`."""
    items = (
        item.get(key) if isinstance(item, dict) else item for item in parse_items(value, separators)
    )
    return tuple(dict.fromkeys(" ".join(str(item).split()) for item in items if item))


def parse_authors(value: str) -> tuple[str, ...]:
    """Authors in order. "Austen, Jane" is one; "Neil Gaiman, Terry Pratchett" is two."""
    value = value.removeprefix("by ")
    names = parse_names(value, "|;/,")
    if len(names) == 2 and value.count(",") == 1 and not set(value) & set("|;/["):
        surname, rest = names
        if rest.lower().rstrip(".") in ("jr", "sr"):
            return (value,)
        if " " not in surname or " " not in rest or rest.endswith("."):
            return (f"{rest} {surname}",)
    return names
