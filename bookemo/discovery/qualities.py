"""What `find` can ask for more or less of: a reaction, absorption as a whole, or tone."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from importlib.resources import files

import numpy as np

from bookemo.discovery.arrays import Floats
from bookemo.discovery.library import Library
from bookemo.discovery.tones import load_tones
from bookemo.errors import InputError
from bookemo.profiles.words import MOODS, WORDS
from bookemo.sources.files import column_key
from bookemo.tables.reactions import ABSORPTION_ABSENT, ABSORPTION_PRESENT, FEELINGS, REACTIONS


@dataclass(frozen=True)
class Quality:
    name: str
    #: For each book, NaN where it is unknown: what it has, and how far that is from the usual.
    values: Floats
    usual: Floats
    marks: Floats

    def number(self, value: float) -> str:
        return f"{value:.0%}" if self.name in REACTIONS else f"{value:+z.2f}"

    def told(self, value: float) -> str:
        if self.name in REACTIONS:
            return f"{WORDS[self.name]}: {self.number(value)} of readers"
        label = "tone of the description" if self.name == "tone" else self.name
        return f"{label}: {self.number(value)}"


@cache
def _names() -> dict[str, str]:
    listed = tomllib.loads((files(__package__) / "quality_words.toml").read_text("utf-8"))
    pairs = [
        *((name, name) for name in (*REACTIONS, *listed)),
        *((name.partition("_")[2], name) for name in REACTIONS),
        *((name.split("_")[1], name) for name in REACTIONS if name.endswith("_praised")),
        *((words, name) for name, words in WORDS.items()),
        *((mood.name, mood.reaction) for mood in MOODS),
        *((word, name) for name, words in listed.items() for word in words),
    ]
    return {column_key(word): name for word, name in pairs}


def quality_names(words: Iterable[str]) -> list[str]:
    """Each may be several, with commas between them."""
    names = []
    for word in (part for each in words for part in re.split("[,;]", each) if part.strip()):
        if (key := column_key(word)) not in _names():
            near = get_close_matches(key[:50], _names(), 1)
            feelings = ", ".join(name.removeprefix("feeling_") for name in FEELINGS)
            raise InputError(
                f'"{word.strip()}" is not a reaction. '
                + (f"Did you mean {_names()[near[0]]}? " if near else "")
                + f"Choose from {feelings}, absorption, tone, or any column of `book_reactions`."
            )
        names.append(_names()[key])
    return list(dict.fromkeys(names))


def measure_quality(library: Library, name: str) -> Quality:
    if name == "tone":
        tones = load_tones(library.steps)
        if np.isnan(tones).all():
            raise InputError(f"No book in {library.store.location} has a description. Import some.")
        usual = np.full(len(tones), np.nanmean(tones))
        return Quality(name, tones, usual, tones - usual)
    feelings = library.feelings
    if not feelings.votes.any():
        raise InputError(f"No book in {library.store.location} has scored reviews. Import some.")
    weights = np.array([reaction == name for reaction in REACTIONS], np.float32)
    if name == "absorption":
        for names, sign in ((ABSORPTION_PRESENT, 1), (ABSORPTION_ABSENT, -1)):
            weights[[REACTIONS.index(reaction) for reaction in names]] = sign / len(names)
    values, usual, marks = (
        np.where(feelings.votes > 0, matrix @ weights, np.nan)
        for matrix in (feelings.share, feelings.expected, feelings.marks)
    )
    return Quality(name, values, usual, values - usual if name == "absorption" else marks)
