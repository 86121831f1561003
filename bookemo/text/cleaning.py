"""The paper's Algorithm 1: from a review to its bare words.

As printed, it strips the punctuation that its later steps look for. Here addresses, notes and
quotations go first, and contractions are expanded so that "isn't good" keeps its "not".
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bookemo.text.english import word_counts
from bookemo.text.words import Words

# Matched by RE2, in linear time. A mark that is never closed removes nothing.
_ASIDES = "|".join(
    (
        r"(?:https?://|www\.)\S+",
        r"\([^()]*\)",
        r"\*+[^*\s](?:[^*\n]*[^*\s])?\*+",
        r'"[^"\s](?:[^"\n]*[^"\s])?"',
        r"“[^“”]*”",
    )
)
_EMAIL = re.compile(r"@[\w-]+\.\w")
_APOSTROPHES = str.maketrans("’‘`´", "''''")
_IRREGULAR = {"can": "can", "ca": "can", "wo": "will", "sha": "shall", "ai": "is"}
_NEGATED = re.compile(
    r"\b(?:(\w{1,12}?)n't|(can)not|(do|does|did|is|was|were|are|could|would|should|has|have|had|ca|wo)nt)\b"
)
_CLITIC = re.compile(r"(?<=\w)'(?:s|m|d|ll|re|ve)\b")
_WORD = re.compile(r"[^\W_]+")
_STRETCH = re.compile(r"([^\W\d])\1{2,}")
#: With more stretched letters than this, a word is not looked up, which would double each time.
_STRETCHES_TRIED = 4


@cache
def stop_words() -> frozenset[str]:
    return frozenset(files("bookemo.text").joinpath("stop_words.txt").read_text("utf-8").split())


def clean(texts: Sequence[str]) -> list[list[str]]:
    """Each plain text's bare words."""
    lists: list[list[str]] = (
        without_stop_words(all_words(pa.array(texts, pa.string()))).to_lists().to_pylist()
    )
    return lists


def all_words(texts: pa.Array) -> Words:
    """Algorithm 1 up to its last step. A lexicon's phrases ("let down") need the stop words."""
    chunks = Words.from_lists(
        pc.ascii_split_whitespace(pc.replace_substring_regex(texts, _ASIDES, " "))
    )
    cleaned = Words.from_lists(pa.array(map(words_of, chunks.vocabulary), pa.list_(pa.string())))
    # Put each chunk's words, of which there may be none or several, in its place.
    placed = pa.ListArray.from_arrays(cleaned.offsets, cleaned.numbers).take(chunks.numbers)
    offsets = placed.offsets.to_numpy()[chunks.offsets]
    return Words(cleaned.vocabulary, placed.values.to_numpy(), offsets)


def without_stop_words(words: Words) -> Words:
    stops = stop_words()
    is_kept = np.array([word not in stops for word in words.vocabulary], dtype=bool)
    return words.where(is_kept[words.numbers])


@lru_cache(maxsize=2**17)
def words_of(chunk: str) -> tuple[str, ...]:
    """The words of what stands between two spaces."""
    if not chunk.isascii():
        chunk = unicodedata.normalize("NFKC", chunk.translate(_APOSTROPHES))
    chunk = chunk.lower()
    if "@" in chunk and _EMAIL.search(chunk):
        return ()
    if "'" in chunk or "nt" in chunk or "nnot" in chunk:
        chunk = _CLITIC.sub("", _NEGATED.sub(_with_not, chunk))
    words = _WORD.findall(chunk)
    return tuple(map(_unstretched, words) if _STRETCH.search(chunk) else words)


def _with_not(match: re.Match[str]) -> str:
    verb = match[match.lastindex or 0]
    return f"{_IRREGULAR.get(verb, verb)} not"


def _unstretched(word: str) -> str:
    """ "loooove" is "love" but "gooood" is "good": a letter stays double if that spells a word."""
    parts = _STRETCH.split(word)  # text, letter, text, ...
    if len(parts) // 2 <= _STRETCHES_TRIED:
        for repeats in product((2, 1), repeat=len(parts) // 2):
            pieces = (part * repeats[at // 2] if at % 2 else part for at, part in enumerate(parts))
            if word_counts().get(spelling := "".join(pieces), 0) > 1:
                return spelling
    return "".join(parts)
