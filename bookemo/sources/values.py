"""Read one cell as people and spreadsheets write it.

Each parser takes a trimmed, non-empty cell. It returns None for "no value" and raises ValueError
for a value that is there but cannot be read, so that the caller can count those.
"""

import ast
import json
import re
import unicodedata
import warnings
from decimal import Decimal
from typing import Any

from bookemo.limits import COUNT_LIMIT
from bookemo.sources.dates import parse_date

_NO_VALUE = frozenset({"", "null", "none", "nan", "na", "n/a", "#n/a", "<na>", "nat", "\\n", "-"})
#: As programs spell them. "Null", "None" and "Nan" can be a title, a review or a name.
NO_WORDS = frozenset({"null", "NULL", "nan", "NaN", "#N/A", "<NA>", "\\N"})
_NUMBER = r"\d{1,18}(?:[.,]\d{1,20})?(?:e[+-]?0\d)?"
_STARS = re.compile(
    rf"(?:rat(?:ing|ed):? ?)?(?P<stars>{_NUMBER})(?: ?stars?)?"
    rf"(?: ?(?:/|out of|of) ?(?P<scale>{_NUMBER})| ?(?P<percent>%))?(?: ?stars?)?\.?"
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
_THOUSANDS = re.compile(r"\d{1,3}(?:[,. '\u202f]\d{3})+")
#: Characters of an address that are searched, and of a list that Python's own parser is given.
_ADDRESS_LIMIT, _LITERAL_LIMIT = 2_000, 100_000
_COUNT = re.compile(r"\[?(\d{1,3}(?:[,. '\u202f]\d{3})+(?!\d)|\d{1,15})(?:[.,]0+)?(?![\d.]|,\d)")
_FLAGS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0"), False),
}
_EXPONENT = re.compile(r"\d(?:[.,]\d{1,30})?e\+\d\d|\d[.,]\d{1,30}e\d\d?", re.IGNORECASE)
#: Spreadsheets show smaller numbers in full.
_ROUNDED_FROM = 10**7
_GOODREADS_BOOK = re.compile(r"goodreads\.com/(?:[\w-]+/)?book/show/(\d+)|^/book/show/(\d+)")
_AMAZON_BOOK = re.compile(r"amazon\.[a-z.]+/(?:[^/]+/)?(?:dp|gp/product)/([0-9A-Z]{10})")


def trim(cell: str | None) -> str | None:
    """The cell without padding or a spreadsheet's `="…"`; None if it stands for no value."""
    value = _bare(cell)
    return None if value.lower() in _NO_VALUE else value


def trim_name(cell: str | None) -> str | None:
    """As `trim`, for a title or a person's name."""
    value = _bare(cell)
    return None if value in NO_WORDS or value in ("", "-", "N/A", "n/a") else value


def _bare(cell: str | None) -> str:
    value = cell.strip() if cell else ""
    return value[2:-1].strip() if value.startswith('="') and value.endswith('"') else value


def _plain(value: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", value).lower().split())


def parse_stars(value: str, scale: float = 5) -> float | None:
    """Stars out of five. The result is above five where `scale` is too small for the value."""
    value = _plain(re.sub(r"(?<=\d) ?½", ".5", value).replace("½", "◐"))
    if words := _STAR_WORDS.get(value.removesuffix("s").removesuffix(" star")):
        return words
    if set(value) <= set("★⭐*◐☆\ufe0f "):
        return (sum(map(value.count, "★⭐*")) + value.count("◐") / 2) * 5 / scale or None
    if value in ("unrated", "not rated", "no rating"):
        return None
    if not (match := _STARS.fullmatch(value)):
        raise ValueError(value)
    stars = float(match["stars"].replace(",", "."))
    out_of = float(match["scale"].replace(",", ".")) if match["scale"] else scale
    out_of = 100 if match["percent"] else out_of
    if not out_of or ((match["scale"] or match["percent"]) and stars > out_of):
        raise ValueError(value)
    return stars * 5 / out_of or None  # 0 is how the sites write "unrated"


def parse_count(value: str) -> int:
    """A whole number, also in "1,204 likes" or Amazon's "[3, 4]" (helpful, of all votes)."""
    value = parse_id(_plain(value))
    if short := re.match(r"(\d{1,3}(?:\.\d\d?)?) ?([km])\b", value):
        return round(float(short[1]) * (1_000 if short[2] == "k" else 1_000_000))
    match = _COUNT.match(value)
    if not match or (count := int(re.sub(r"\D", "", match[1]))) > COUNT_LIMIT:
        raise ValueError(value)
    return count


def parse_year(value: str) -> int:
    """A year, alone ("-750", "2008.0", "2,008") or in a date of any order."""
    value = _without_thousands(_plain(value).replace("−", "-"))
    if value.isdigit() and len(value) > 4:
        return parse_date(value).year
    match = re.fullmatch(r"(-?\d{1,4})(?:[.,]0)?", value) or re.search(r"\b(\d{4})\b", value)
    if not match or not -4000 <= int(match[1]) <= 2200:
        raise ValueError(value)
    return int(match[1])


def _without_thousands(value: str) -> str:
    return re.sub(r"\D", "", value) if _THOUSANDS.fullmatch(value) else value


def parse_flag(value: str) -> bool:
    if (flag := _FLAGS.get(_plain(value))) is None:
        raise ValueError(value)
    return flag


def parse_id(value: str) -> str:
    """An id, without the ".0" of a column that was once held as floats."""
    if _EXPONENT.fullmatch(value):
        number = Decimal(value.replace(",", "."))
        if int(number.as_tuple().exponent) > 0 and number >= _ROUNDED_FROM:
            raise ValueError(value)  # a spreadsheet rounded it, and neighbours now share it
        value = f"{number:f}"
    return value[:-2] if value.endswith(".0") and value[:-2].isdigit() else value


def parse_goodreads_id(value: str) -> str:
    """The number in "6969", "6969.Emma" or the book's address."""
    value = goodreads_book_id(value) or _without_thousands(parse_id(_plain(value)))
    if not (match := re.match(r"[0-9]{1,12}(?=$|[.-])", value)):
        raise ValueError(value)
    return match[0]


def parse_isbn(value: str) -> str:
    """The ISBN-13 of an ISBN-10 or ISBN-13 whose check digit is right."""
    digits = _without_thousands(parse_id(_plain(value))).upper().lstrip("'")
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
    match = _GOODREADS_BOOK.search(address[:_ADDRESS_LIMIT])
    return match[match.lastindex or 0] if match else None


def amazon_asin(address: str) -> str | None:
    match = _AMAZON_BOOK.search(address[:_ADDRESS_LIMIT])
    return match[1] if match else None


def parse_items(value: str, separators: str) -> list[Any]:
    """A list, written as JSON, as Python prints it, or with the first separator that it has."""
    if value[0] + value[-1] in ("[]", "{}"):
        try:
            return list(_literal(value))
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            value = value.strip("[]{}")
    separator = next((mark for mark in separators if mark in value), "\0")
    return [item for part in value.split(separator) if (item := part.strip())]


def _literal(value: str) -> Any:
    try:
        return json.loads(value)
    except ValueError:
        with warnings.catch_warnings(action="ignore"):  # about backslashes
            return ast.literal_eval(value[:_LITERAL_LIMIT])


def parse_names(value: str, separators: str = "|;,", key: str = "name") -> tuple[str, ...]:
    """The strings of a list, or each object's `key`."""
    items = (
        item.get(key) if isinstance(item, dict) else item for item in parse_items(value, separators)
    )
    # An escape in the list may have left half a character.
    names = (str(item).encode(errors="replace").decode() for item in items if item)
    return tuple(dict.fromkeys(filter(None, map(parse_words, names))))


def parse_words(value: str) -> str:
    return unicodedata.normalize("NFC", " ".join(value.split()))


def parse_authors(value: str, *, is_list: bool = False) -> tuple[str, ...]:
    """Authors in order. "Austen, Jane" is one; "Neil Gaiman, Terry Pratchett" is two.

    "Poe, Edgar Allan" and "Homer, Robert Fagles" look alike: `is_list` says to expect the second.
    """
    value = value.removeprefix("by ")
    names = parse_names(value, "|;/,")
    if len(names) == 1:
        both = re.split(" (?:and|&) ", names[0])
        return tuple(both) if all(" " in name for name in both) else names
    if len(names) == 2 and value.count(",") == 1 and not set(value) & set("|;/["):
        surname, rest = names
        if rest.lower().rstrip(".") in ("jr", "sr"):
            return (f"{surname}, {rest}",)
        is_bare = (" " not in surname, " " not in rest)
        if (all(is_bare) if is_list else any(is_bare)) or re.search(r"\b\w\.$", rest):
            return (f"{rest} {surname}",)
    return names
