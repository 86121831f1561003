"""What `show` tells of a book: what sets it apart, in whose words, and fans against critics."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from bookemo.lake.store import Store
from bookemo.profiles.marks import marks_of
from bookemo.profiles.reading import Reaction, read_profiles
from bookemo.profiles.selection import EVERYTHING, Selection
from bookemo.profiles.voices import read_voices

#: The fewest reactions shown. Where the marks are fewer, the commonest make up the number.
LEAST_SHOWN = 3


def view_book(store: Store, book_id: str, selection: Selection = EVERYTHING) -> dict[str, Any]:
    """A `Profile`'s fields, with `marks`, `commonest`, `fans` and `critics`."""
    [profile] = read_profiles(store, [book_id], selection)
    marks = marks_of(profile.reactions)
    others = [row for row in profile.reactions if row.reader_count and row not in marks]
    others.sort(key=lambda row: -row.reader_count)
    commonest = others[: max(0, LEAST_SHOWN - len(marks))]
    quoted = {book_id: [row.reaction for row in (*marks, *commonest)]}
    voices = asdict(read_voices(store, [book_id], selection, quoted)[book_id])
    quotations = voices.pop("quotations")

    def with_quotations(rows: Sequence[Reaction]) -> list[dict[str, Any]]:
        return [asdict(row) | {"quotation": quotations.get(row.reaction)} for row in rows]

    return asdict(profile) | {
        "selection": str(selection) or None,
        "marks": with_quotations(marks),
        "commonest": with_quotations(commonest),
        **voices,
    }
