"""A book's marks: the reactions whose whole interval is above what is usual."""

from collections.abc import Sequence

import numpy as np

from bookemo.profiles.reading import Reaction
from bookemo.profiles.shares import Floats, effect

#: Among 35 reactions, two readers of twenty agree on something rare by chance.
MARK_READERS = 3
#: With thousands of reviews, a smaller lift is certain but dull.
MARK_LIFT = 1.2
MOST_MARKS = 6


def find_marks(
    hits: Floats, share: Floats, low: Floats, expected: Floats, lift: Floats
) -> list[list[int]]:
    """From a row for each book, the columns of its marks, the most unusual first."""
    is_mark = (hits >= MARK_READERS) & (low > expected) & (lift >= MARK_LIFT)
    strength = effect(share, expected) * is_mark
    strongest = np.argsort(-strength, axis=1, kind="stable")[:, :MOST_MARKS].tolist()
    counts = is_mark.sum(axis=1).tolist()
    return [marks[:count] for marks, count in zip(strongest, counts, strict=True)]


def marks_of(reactions: Sequence[Reaction]) -> list[Reaction]:
    names = ("reader_count", "share", "share_low", "expected_share", "lift")
    [marks] = find_marks(*(np.array([[getattr(row, name) for row in reactions]]) for name in names))
    return [reactions[at] for at in marks]
