"""Normalise titles and authors, so that two spellings of one book compare equal."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_SERIES = re.compile(
    r"\((?P<series>[^()#]*?)(?:#|\bbook )(?P<position>\d[\d.\-–]*+)[^()]*+\)\s*+$", re.IGNORECASE
)
# What one edition adds to a title and another does not.
_EDITION = re.compile(
    r"(?:[:\-–] ?a (?:novel|memoir)"
    r"|\([^()]*(?:classics?|edition|paperback|hardcover|unabridged)[^()]*\))$"
)
_ARTICLE = re.compile(r"^(?:the|an?) (?=.)|(?<=.), (?:the|an?)$")
_NOT_WORD = re.compile(r"[\W_]+")
_SUFFIXES = frozenset({"jr", "sr", "ii", "iii", "phd", "md"})
#: Longer "titles" are cut before they are compared, which keeps the patterns above cheap.
_TITLE_LIMIT = 500


class SeriesTitle(NamedTuple):
    title: str
    series: str | None
    position: str | None


def split_series(title: str) -> SeriesTitle:
    """Take apart "Dune (Dune Chronicles, #1)"."""
    match = _SERIES.search(title[:_TITLE_LIMIT])
    if not match or not match.start():
        return SeriesTitle(title, None, None)
    series = match["series"].strip(" ,") or None
    return SeriesTitle(title[: match.start()].strip(), series, match["position"])


def fold(text: str) -> str:
    """Lower case, without Latin accents or apostrophes, and with single spaces."""
    if not text.isascii():
        text = re.sub("[\u0300-\u036f’‘`]", "", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", text)
    return " ".join(text.casefold().replace("'", "").split())


@lru_cache(maxsize=4096)
def title_key(title: str) -> str:
    """The title without series, edition, leading article, case, accents or punctuation."""
    bare = fold(split_series(title).title[:_TITLE_LIMIT])
    bare = _ARTICLE.sub("", _EDITION.sub("", bare).strip() or bare)
    # "C++" and "C#" are not "C".
    bare = re.sub(r"(?<=\w)#", " sharp ", bare.replace("&", " and ").replace("+", " plus "))
    return _NOT_WORD.sub(" ", bare).strip() or bare


@lru_cache(maxsize=4096)
def author_key(author: str) -> str:
    """Surname and first initial: "J.R.R. Tolkien" and "Tolkien, John" are both "tolkien j"."""
    parts = [
        [word for word in _NOT_WORD.split(part) if word and word not in _SUFFIXES]
        for part in fold(re.sub(r"\([^()]*\)", "", author)).split(",")
    ]
    words = [word for part in reversed(parts[:2]) for word in part]
    if len(words) < 2:
        return "".join(words)
    return f"{words[-1]} {words[0][0]}"
