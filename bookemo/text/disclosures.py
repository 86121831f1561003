"""What a review says of itself: that the copy was free, or that spoilers follow."""

import re

import pyarrow as pa
import pyarrow.compute as pc

_ADVANCE_COPY = "|".join(
    (
        r"net ?galley|edelweiss\+|first[ -]reads (?:giveaway|program)|goodreads giveaway",
        r"in (?:exchange|return) for (?:an?|my) [a-z, ]{0,30}(?:review|opinion|feedback)",
        r"(?:advanced?|review|complimentary|galley) (?:read(?:er'?’?s?'?|ing) )?e?-?copy",
        r"(?:received|given|sent|provided(?: with)?|won) (?:me )?(?:an?|this|the|my) "
        r"(?:free (?:copy|e-?book|book)|e?-?arc[^a-z])",
        r"(?-i:[^A-Za-z]e?ARC) (?:was |kindly )?(?:provided|received|courtesy|from|review)",
    )
)
_WARNING = re.compile(
    r"(?P<denied>\b(?:no|non|without|avoid\w*|zero|any|free of)[ -](?:\w+ ){0,2}?|\bnot an? )?"
    r"\bspoiler(?:s|y|ish|ific)?\b(?P<free>[ -]?(?:free|less))?",
    re.IGNORECASE,
)


def discloses_advance_copy(texts: pa.Array) -> pa.Array:
    return pc.match_substring_regex(texts, f"(?i){_ADVANCE_COPY}").fill_null(False)


def spoiler_warning_at(text: str) -> int | None:
    """Where the text first speaks of spoilers without denying them; all after it may be one."""
    for match in _WARNING.finditer(text):
        if not match["denied"] and not match["free"]:
            return match.start()
    return None
