"""What a user's labels mean, so that methods trained elsewhere can be held to them."""

import re
import tomllib
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from importlib.resources import files
from unicodedata import normalize

from bookemo.sources.values import parse_stars, trim
from bookemo.tables.reactions import EKMAN, REACTIONS

NONE = "none"
POLARITY_SIGNS = {"negative": -1, NONE: 0, "positive": 1}

_TABLES = tomllib.loads(files(__package__).joinpath("labels.toml").read_text("utf-8"))
LEXICON_EMOTIONS: dict[str, list[str]] = _TABLES["lexicon"]

SHORT_NAMES = {reaction: reaction.split("_", 1)[1] for reaction in REACTIONS}
_REACTIONS = {short: reaction for reaction, short in SHORT_NAMES.items()}
_SPELLINGS = {
    **SHORT_NAMES,
    **{spelling: key for key, spellings in _TABLES["spellings"].items() for spelling in spellings},
}
_NUMBER = re.compile(r"[+-]?\d{1,15}(?:[.,]\d{1,15})?(?:e[+-]\d\d)?")
_GAPS = re.compile(r"(?<=\w)[\s_-]+(?=\w)")
_NOTHING = (NONE, "no", "other")


class Kind(StrEnum):
    POLARITY = "polarity"
    STARS = "stars"
    EKMAN = "Ekman's emotions"
    REACTIONS = "reactions"
    OTHER = "labels of your own"


@dataclass(frozen=True)
class Labels:
    """The classes of one problem. An answer is an index into `names`, which are as the user wrote
    them. `meanings` gives each in the terms of `kind`: a polarity, a star, an emotion, a column.
    """

    names: tuple[str, ...]
    kind: Kind
    meanings: tuple[str, ...]
    #: The class that says "nothing here", if there is one.
    background: int | None = None

    @property
    def target(self) -> int | None:
        """The class that a yes-or-no problem looks for."""
        if self.background is None or len(self.names) != 2:
            return None
        return 1 - self.background


def label_key(label: str) -> str:
    """The form in which two spellings of one label are equal."""
    text = " ".join(normalize("NFKC", label).casefold().replace("−", "-").rstrip(". ").split())
    if _NUMBER.fullmatch(text):
        return f"{float(text.replace(',', '.')) + 0:.15g}"
    with suppress(ValueError):
        if stars := parse_stars(text):
            return f"{stars:g}"
    text = _GAPS.sub("_", text).replace("criticized", "criticised")
    return str(_SPELLINGS.get(text, text))


def reaction_of(key: str) -> str | None:
    """The column of `review_scores` that a label names, if any."""
    return _REACTIONS.get(key) or (f"ekman_{key}" if key in EKMAN else None)


def are_reactions(keys: Collection[str]) -> bool:
    """Whether labels are mostly bookemo's own reactions. A typing slip must not change that."""
    known = set(keys) & _REACTIONS.keys()
    return bool(known - EKMAN.keys()) and 2 * len(known) > len(set(keys) - {NONE})


def split_labels(cell: str) -> dict[str, str]:
    """The labels in a cell, as key to spelling. Semicolons and bars part them; commas and spaces
    do so only between reactions, since "Body, Mind & Spirit" is one label.
    """
    labels: dict[str, str] = {}
    if trim(cell) is None and label_key(cell) not in (NONE, "negative"):
        return labels  # "NaN", "null": how tools write a missing value
    for part in re.split("[;|]", cell):
        lists = ([part], part.split(","), part.replace(",", " ").split())
        known = (
            names
            for names in lists
            if all(label_key(name) in _REACTIONS for name in names if name.strip())
        )
        labels.update({label_key(name): name.strip() for name in next(known, [part])})
    labels.pop("", None)
    if len(labels) > 1:
        labels.pop(NONE, None)
    return labels


def interpret(names: Sequence[str], *, reaction: str | None = None) -> Labels:
    """Recognise a set of labels. `reaction` says which reaction yes-or-no labels are about."""
    keys = tuple(label_key(name) for name in names)
    nothing = (*_NOTHING, "0") if set(keys) == {"0", "1"} else _NOTHING
    background = next((at for at, key in enumerate(keys) if _denies(key, keys, nothing)), None)
    if reaction and background is not None and len(keys) == 2:
        meanings = (NONE, reaction) if background == 0 else (reaction, NONE)
        return Labels(tuple(names), Kind.REACTIONS, meanings, background)

    signed = {"-1": "negative", "0": NONE if "-1" in keys else "negative", "1": "positive"}
    polarities = tuple(signed.get(key, key) for key in keys)
    if {"negative", "positive"} <= set(polarities) <= set(POLARITY_SIGNS):
        return Labels(tuple(names), Kind.POLARITY, polarities, None if NONE in keys else background)
    # Without a 4 or a 5, small numbers are as likely to be codes for classes.
    if set(keys) <= set("12345") and max(keys) >= "4":
        return Labels(tuple(names), Kind.STARS, keys)
    if set(keys) <= {*EKMAN, NONE}:
        return Labels(tuple(names), Kind.EKMAN, keys, background)
    if set(keys) <= {*_REACTIONS, NONE}:
        columns = tuple(_REACTIONS.get(key, NONE) for key in keys)
        return Labels(tuple(names), Kind.REACTIONS, columns, background)
    return Labels(tuple(names), Kind.OTHER, keys, background)


def _denies(key: str, keys: Sequence[str], nothing: Sequence[str]) -> bool:
    """Whether a label says that nothing is there, as "no" does, or "not cosy" beside "cosy"."""
    prefix, _, rest = key.partition("_")
    return key in nothing or (prefix in ("no", "non", "not") and label_key(rest) in keys)
