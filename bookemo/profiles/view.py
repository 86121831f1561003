"""What `show` tells of a book: what sets it apart, in whose words, and fans against critics."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from bookemo.lake.store import Store
from bookemo.profiles.reading import Reaction, read_profiles
from bookemo.profiles.selection import EVERYTHING, Selection
from bookemo.profiles.shares import effect
from bookemo.profiles.voices import read_voices

#: Among 35 reactions, two readers of twenty agree on something rare by chance.
MARK_READERS = 3
#: With thousands of reviews, a smaller lift is certain but dull.
MARK_LIFT = 1.2
#: The most marks shown, and the fewest reactions, made up with the commonest.
MOST_MARKS, LEAST_SHOWN = 6, 3


def marks_of(reactions: Iterable[Reaction]) -> list[Reaction]:
    """The reactions whose whole interval is above what is usual, the most unusual first."""
    strengths = {
        row: float(effect(np.array(row.share), np.array(row.expected_share)))
        for row in reactions
        if row.reader_count >= MARK_READERS and row.share_low > row.expected_share
    }
    marks = [row for row in strengths if row.lift >= MARK_LIFT]
    return sorted(marks, key=lambda row: -strengths[row])[:MOST_MARKS]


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
