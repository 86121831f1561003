"""How things are put to a user: a few friendly words for each reaction, moods and books' names."""

import csv
from pathlib import Path
from typing import NamedTuple


class Mood(NamedTuple):
    name: str
    reaction: str
    #: Below 1 for verdicts, which tell how good a book is more than what it is like.
    weight: float
    #: The share of readers below which the word would be unfair, however unusual the share.
    least_share: float


with Path(__file__).with_name("words.csv").open(encoding="utf-8", newline="") as _file:
    _ROWS = list(csv.DictReader(_file))

#: Each reaction as a label for a share of readers: "laughed", "praised the plot".
WORDS: dict[str, str] = {row["reaction"]: row["words"] for row in _ROWS}
MOODS = tuple(
    Mood(row["mood"], row["reaction"], float(row["weight"]), float(row["least_share"]))
    for row in _ROWS
    if row["mood"]
)
#: The mood of a book whose readers report no reaction that a mood stands for.
NO_MOOD = "understated"


def book_name(book_id: str, title: str | None) -> str:
    return title or f"Untitled book {book_id}"
