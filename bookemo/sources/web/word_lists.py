"""The word lists that lie beside this file."""

import re
from functools import cache
from importlib.resources import files

from bookemo.sources.titles import fold


@cache
def load_words(name: str) -> tuple[str, ...]:
    lines = files(__package__).joinpath(f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return tuple(line for line in lines if line and not line.startswith("#"))


def find_words(name: str, text: str) -> list[str]:
    """The entries of a list that stand in `text` as whole words, in any case."""
    folded = fold(text)
    return [word for word in load_words(name) if re.search(rf"\b{re.escape(fold(word))}\b", folded)]
