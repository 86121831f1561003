"""Read an emotion lexicon: bookemo's, the paper's `emotions.txt`, or a user's."""

import re
from functools import cache
from pathlib import Path

from bookemo.errors import InputError
from bookemo.sources.files.streams import open_text
from bookemo.tables.reactions import EMOTIONS

#: Sorted pairs of a word or phrase and its emotion.
Lexicon = tuple[tuple[str, str], ...]

_OWN = Path(__file__).with_name("lexicon.csv")
_SEPARATOR = re.compile(r"[:,;\t|]")
_PADDING = " \xa0\r\n'\"‘’“”{}"


@cache
def own_lexicon() -> Lexicon:
    return read_lexicon(_OWN)


def read_lexicon(path: Path) -> Lexicon:
    """Lines such as `adored,loved` or `'adored': 'loved',`, under any title or header."""
    entries: set[tuple[str, str]] = set()
    skipped = []
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            cells = [cell.strip(_PADDING).lower() for cell in _SEPARATOR.split(line.split("#")[0])]
            cells = [cell for cell in cells if cell]
            emotion = "_".join(cells[1].split()) if len(cells) > 1 else None
            if emotion in EMOTIONS:
                entries.add((cells[0], emotion))
            elif cells and (entries or (emotion and not emotion.startswith("emotion"))):
                skipped.append((number, line.strip()[:60]))
    if skipped:
        raise InputError(
            f'{path}, line {skipped[0][0]}: expected a word and its emotion, not "{skipped[0][1]}". '
            f"The emotions are {', '.join(EMOTIONS)}."
        )
    if not entries:
        raise InputError(
            f"{path} has no entries. Each line is a word and its emotion: `glad,happy`."
        )
    return tuple(sorted(entries))
