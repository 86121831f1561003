"""A review's language, and the English part of a mixed one."""

import csv
import re
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import pycld2

from bookemo.text.english import word_counts
from bookemo.text.markup import Span
from bookemo.text.sentences import sentence_spans

#: The detector is unsure of shorter texts, and alone it would lose half of the English ones.
_SHORT_TEXT = 60
#: A run of English this long in a foreign review is a passage; a shorter one is a title.
_PASSAGE = 80
#: Up to this percentage in another language is names and borrowed phrases.
_FOREIGN_NOISE = 10
#: With little to go on the detector says English, with a score under this. Prose scores 1,000.
_WEAK_SCORE = 650
#: A text with this share of English words is English, whatever the detector makes of its names.
_ENGLISH_SHARE = 0.8
#: A sentence shorter than this belongs with the one before.
_SCRAP = 12
#: Slang is taken for English up to this length.
_SLANG = 30
#: A word is plainly English with this count in the spelling list, which also has "je" and "un".
_PLAIN_WORD_COUNT = 30

_WORDS = re.compile(r"[^\W\d_]+")
_ADDRESS = re.compile(r"https?://\S+|www\.\S+")
# The detector raises on control characters and on Unicode's non-characters.
_PLANE_ENDS = "".join(chr(plane << 16 | low) for plane in range(17) for low in (0xFFFE, 0xFFFF))
_REFUSED = re.compile(f"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ufdd0-\ufdef{_PLANE_ENDS}]")
_ISO_CODES = {"iw": "he", "jw": "jv"}


class Language(NamedTuple):
    #: ISO 639-1, or None where it cannot be told.
    code: str | None
    #: The English passages of a mixed text; None if it is all in one language.
    english_spans: list[Span] | None = None


ENGLISH = Language("en")


def detect_language(text: str) -> Language:
    if len(text) < _SHORT_TEXT:
        return Language(_code_of_short(text))
    found = _detect(text)[2]
    english = sum(percent for _, code, percent, _ in found if code == "en")
    foreign = sum(percent for _, code, percent, _ in found if code not in ("en", "un"))
    if english and foreign <= _FOREIGN_NOISE and found[0][3] >= _WEAK_SCORE:
        return ENGLISH
    return _by_sentence(text, _first_foreign(found))


def _code_of_short(text: str) -> str | None:
    if not _WORDS.search(text):
        return None
    if (share := _english_share(text)) >= _ENGLISH_SHARE:
        return "en"
    is_reliable, _, found = _detect(text, is_best_effort=False)
    if not is_reliable or found[0][1] in ("un", "en"):
        found = _detect(text)[2]
        if code := _code_by_words(text, found[0][1]):
            return code
        # Slang and slips ("Meh", "a clasic") get a guess of no language, or of a far-fetched one.
        is_latin = all(letter < "\u0100" for word in _WORDS.findall(text) for letter in word)
        if share > 0.5 or (is_latin and len(text) < _SLANG and found[0][1] not in _foreign_words()):
            return "en"
    return "en" if found[0][1] == "en" and share else _first_foreign(found)


def _code_by_words(text: str, guess: str) -> str | None:
    """The language with the most of its usual words here, unless more are plainly English."""
    words = set(_WORDS.findall(text.lower()))
    counts = {code: len(words & usual) for code, usual in _foreign_words().items()}
    code = max(counts, key=lambda code: (counts[code], code == guess))
    english = sum(
        len(word) > 2 and word_counts().get(word, 0) >= _PLAIN_WORD_COUNT
        for word in words - _foreign_words()[code]
    )
    return code if counts[code] > english else None


@cache
def _foreign_words() -> dict[str, frozenset[str]]:
    """The Latin-script languages that a review of a few words is likely to be in."""
    with files("bookemo.text").joinpath("foreign_words.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return {row["language"]: frozenset(row["words"].split()) for row in rows}


def _by_sentence(text: str, foreign_code: str | None) -> Language:
    """For a text that is not plainly English. Its sentences are judged one by one."""
    spans: list[Span] = []
    has_foreign = follows_english = False
    for start, end in sentence_spans(text):
        sentence = text[start:end]
        share = _english_share(sentence)
        is_english = share >= _ENGLISH_SHARE
        if not is_english and len(sentence) < _SCRAP:
            is_english = follows_english
        elif not is_english:
            is_english = share >= 0.5 and _detect(sentence)[2][0][1] == "en"
        if is_english:
            spans.append((spans.pop()[0] if follows_english else start, end))
        has_foreign, follows_english = has_foreign or not is_english, is_english
    if spans and not has_foreign:
        return ENGLISH
    spans = [(start, end) for start, end in spans if end - start >= min(_PASSAGE, len(text) / 4)]
    return Language("en", spans) if spans else Language(foreign_code)


def _detect(text: str, *, is_best_effort: bool = True) -> Any:
    try:
        return pycld2.detect(text, isPlainText=True, bestEffort=is_best_effort)
    except pycld2.error:
        return pycld2.detect(_REFUSED.sub(" ", text), isPlainText=True, bestEffort=is_best_effort)


def _english_share(text: str) -> float:
    words, known = _WORDS.findall(_ADDRESS.sub(" ", text[:2000]).lower()), word_counts()
    return sum(word in known for word in words) / max(len(words), 1)


def _first_foreign(found: Any) -> str | None:
    codes = (code.partition("-")[0] for _, code, _, _ in found if code not in ("en", "un"))
    return next((_ISO_CODES.get(code, code) for code in codes if len(code) == 2), None)
