"""Find a review's sentences, as offsets into its text.

General splitters keep whole paragraphs inside quotes together, ignore single line breaks and miss
glued sentences ("they said.WELL"), all of which are the rule in reviews.
"""

import re
from collections.abc import Iterator

#: Longer stretches are cut, so that each makes a readable quotation. Under 1% of sentences are.
MAX_SENTENCE_LENGTH = 400

_CLOSERS = "\"'”’»)\\]*_"
# One leading character class lets the engine skip ahead quickly; no repetition gives anything back.
_BREAK = re.compile(
    r"[.!?…\n\u2028\u2029•。！？]"
    rf"(?:(?<=[.!?…])[.!?…]*+(?: \.)*+(?:[{_CLOSERS}]++(?![^\W_]))?)?(\s*+)"
)
_ALWAYS_BREAKS = "\n\u2028\u2029•。！？"
_ABBREVIATION = re.compile(
    r"\b(?:(?i:mrs?|dr|st|vs|prof|mme|mlle|capt|lt|col|sgt|rev|mt|vol|pp|pg|cf|etc|jr|sr|e\.g|i\.e)"
    r"|Ms|[A-HJ-Z]|(?<=\.)I|p)\Z"
)
_LONGEST_ABBREVIATION = 4
_CUTS = (("; ", ": ", " - ", "—", "--", "...", "…"), (", ",), (" ",))
_WORD = re.compile(r"[^\W_]")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Each sentence's start and end, in order, without the space around it.

    Stretches with no letter or digit are left out, unless the text has nothing else. So only a
    blank text has no sentence.
    """
    spans: list[tuple[int, int]] = []
    start = first = len(text) - len(text.lstrip())
    last = len(text.rstrip())
    for mark in _BREAK.finditer(text, first, last):
        end, following = mark.span(1)
        if following < last and _ends_sentence(text, mark.start(), end, following):
            _add(spans, text, start, end)
            start = following
    _add(spans, text, start, last)
    return spans or list(_capped(text, first, last))


def _ends_sentence(text: str, stop: int, end: int, following: int) -> bool:
    mark, opener = text[stop], text[following]
    if mark in _ALWAYS_BREAKS or "\n" in text[end:following]:
        return True
    if mark == "." and end == stop + 1:
        first = stop - _LONGEST_ABBREVIATION
        is_long_word = first > 0 and text[first - 1 : stop].isalpha()
        if not is_long_word and _ABBREVIATION.search(text, max(0, first), stop):
            return False
    if end == following:  # glued, or else a number, an address or a trailing thought
        return opener.isupper() or opener in "“(" or (opener == '"' and mark != ".")
    # Many reviewers use no capitals, but a sentence runs on after an ellipsis or a quotation.
    return not opener.islower() or (mark != "…" and text[stop + 1 : end].strip("!?") == "")


def _add(spans: list[tuple[int, int]], text: str, start: int, end: int) -> None:
    if start < end and (text[start].isalnum() or _WORD.search(text, start, end)):
        if end - start > MAX_SENTENCE_LENGTH or text[end - 1] in "\n\u2028\u2029•":
            spans.extend(_capped(text, start, start + len(text[start:end].rstrip().rstrip("•"))))
        else:
            spans.append((start, end))


def _capped(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        cut = end if end - start <= MAX_SENTENCE_LENGTH else _best_cut(text, start, end)
        piece = text[start:cut]
        if length := len(piece.strip()):
            first = cut - len(piece.lstrip())
            yield first, first + length
        start = cut


def _best_cut(text: str, start: int, end: int) -> int:
    """The last strong pause that leaves neither side a scrap."""
    margin = MAX_SENTENCE_LENGTH // 4
    low, high = start + margin, min(start + MAX_SENTENCE_LENGTH, end - margin)
    for pauses in _CUTS:
        cuts = [at + len(pause) for pause in pauses if (at := text.rfind(pause, low, high)) >= 0]
        if cuts:
            return max(cuts)
    return high
