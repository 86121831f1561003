"""Genres from readers' shelves, and one spelling for each genre."""

import re
import tomllib
from collections.abc import Iterable
from functools import lru_cache
from importlib.resources import files
from typing import Any

from bookemo.sources.titles import fold

#: The paper takes a book's genres from this many of its most used shelves.
TOP_SHELVES = 10

_WORDS = tomllib.loads(files("bookemo.sources").joinpath("shelves.toml").read_text("utf-8"))
_PERSONAL = frozenset(_WORDS["personal"])
_SYNONYMS: dict[str, str] = {
    alias: genre for genre, aliases in _WORDS["synonyms"].items() for alias in aliases
}


@lru_cache(maxsize=20_000)
def genre_key(genre: str) -> str:
    """The same for "Sci-Fi", "scifi" and "Science Fiction"."""
    words = " ".join(re.findall(r"[^\W_]+", fold(genre).replace("&", " and ")))
    return _SYNONYMS.get(words, words)


def genres_from_shelves(shelves: Iterable[Any]) -> tuple[str, ...]:
    """From shelf names, most used first, or from objects with a `name` and a `count`."""
    counted = [
        (str(shelf.get("name", "")), float(str(shelf.get("count") or 0)))
        if isinstance(shelf, dict)
        else (str(shelf), 0)
        for shelf in shelves
    ]
    counted.sort(key=lambda shelf: -shelf[1])
    keys = (genre_key(name) for name, _ in counted[:TOP_SHELVES])
    return tuple(dict.fromkeys(key for key in keys if _is_genre(key)))


def _is_genre(key: str) -> bool:
    words = key.split()
    return bool(words) and not any(word in _PERSONAL or word.isdigit() for word in words)
