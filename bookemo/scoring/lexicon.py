"""Read an emotion lexicon: bookemo's, the paper's `emotions.txt`, or a user's."""

import re
import unicodedata
from functools import cache
from pathlib import Path

from bookemo.errors import InputError
from bookemo.sources.files.streams import open_text
from bookemo.tables.reactions import EMOTIONS

#: Sorted pairs of a word or phrase and its emotion.
Lexicon = tuple[tuple[str, str], ...]

_OWN = Path(__file__).with_name("lexicon.csv")
_SEPARATOR = re.compile(r"[:,;\t|]")
_PADDING = " \xa0\r\n'\"‘’“”{}[]\0"
_HEADINGS = frozenset({"emotion", "emotions", "feeling", "label", "category"})


@cache
def own_lexicon() -> Lexicon:
    return read_lexicon(_OWN)


def read_lexicon(path: Path) -> Lexicon:
    """Lines such as `adored,loved` or `'adored': 'loved',`, under any title or header."""
    entries: set[tuple[str, str]] = set()
    skipped: list[tuple[int, str]] = []
    is_emotion_first = False
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            cells = _cells(line)
            pairs = _pairs(cells, is_mapping="{" in line, is_emotion_first=is_emotion_first)
            if pairs and all(emotion in EMOTIONS for _, emotion in pairs):
                if cells[2:3] != ["0"]:  # some lexicons list every pair, with a 0 or a 1
                    entries.update(pairs)
            elif not entries and len(cells) > 1 and _HEADINGS & set(cells[:2]):
                is_emotion_first = cells[0] in _HEADINGS
                skipped.clear()  # what stood above the header was a title
            elif cells and (entries or len(cells) > 1) and not skipped:
                skipped.append((number, line.strip()[:60]))
    if skipped:
        number, line = skipped[0]
        raise InputError(
            f'{path}, line {number}: expected a word and its emotion, not "{line}". '
            f"The emotions are {', '.join(EMOTIONS)}."
        )
    if not entries:
        raise InputError(
            f"{path} has no entries. Each line is a word and its emotion: `glad,happy`."
        )
    return tuple(sorted(entries))


def _cells(line: str) -> list[str]:
    cells = _SEPARATOR.split(unicodedata.normalize("NFKC", line).split("#")[0].lower())
    return [cell for padded in cells if (cell := " ".join(padded.strip(_PADDING).split()))]


def _pairs(cells: list[str], *, is_mapping: bool, is_emotion_first: bool) -> list[tuple[str, str]]:
    if len(cells) < 2:
        return []
    if is_emotion_first:
        return [(word, cells[0].replace(" ", "_")) for word in cells[1:] if not word[0].isdigit()]
    emotions = [cell.replace(" ", "_") for cell in cells]
    if is_mapping or (len(cells) > 3 and emotions[2] not in EMOTIONS and emotions[3] in EMOTIONS):
        return list(zip(cells[::2], [*emotions[1::2], ""], strict=False))
    further = [emotion for emotion in emotions[2:] if emotion in EMOTIONS]
    return [(cells[0], emotion) for emotion in (emotions[1], *further)]
