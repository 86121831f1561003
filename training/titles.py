"""Put made-up titles and names full of feeling words into sentences, whose labels then stay."""

import csv
import random
import re
from functools import cache
from pathlib import Path

_SHAPES = (
    "{feeling}", "{feeling}", "{feeling}", "{quality}", "{quality} {thing}",
    "The {quality} {thing}", "The {thing} of {feeling}", "A {thing} of {feeling} and {thing}",
    "{feeling} and {thing}", "{thing} and {feeling}", "The {feeling} We Keep",
    "My {quality} {thing}", "{feeling} in the {thing}", "The {feeling}", "A {quality} {feeling}",
)  # fmt: skip
_THE_BOOK = re.compile(r"\b[Tt]h(?:is|e) (?:book|novel)\b")
# A capitalised word in mid-sentence and on its own is nearly always somebody's name.
_NAME = re.compile(r"(?<=[a-z,] )(?<!\bthe )[A-Z][a-z]{2,}\b(?! [A-Z])")


def swap_in_title(sentence: str, chance: random.Random) -> str:
    """The sentence with a title for "this book" or a new name for a name, if it has either."""
    words = {role: chance.choice(choices) for role, choices in _words().items()}
    if _THE_BOOK.search(sentence):
        return _THE_BOOK.sub(chance.choice(_SHAPES).format(**words), sentence, count=1)
    return _NAME.sub(words["name"], sentence, count=1)


@cache
def _words() -> dict[str, list[str]]:
    with Path(__file__).with_name("title_words.tsv").open(encoding="utf-8") as file:
        return {row["role"]: row["words"].split() for row in csv.DictReader(file, delimiter="\t")}
