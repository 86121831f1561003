"""Set a book against its competitors, and tell real differences from noise."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from bookemo.errors import InputError
from bookemo.lake.store import Store
from bookemo.profiles.reading import Profile, read_profiles
from bookemo.profiles.selection import EVERYTHING, Selection
from bookemo.profiles.shares import Z_95, Floats, effect, wilson
from bookemo.tables.catalog import SIMILAR_BOOKS

#: The part of the differences called real that may be chance (Benjamini and Hochberg).
FALSE_DISCOVERIES = 0.05
#: A reaction that fewer readers of the two books have is too rare to test, and is not counted
#: among the tests, where it would only raise the bar for the others (Tarone).
FEWEST_TESTED = 5
#: The competitors that a book named alone is given.
DEFAULT_COMPETITORS = 3

#: `length` is a real difference that the reviews' lengths or sources would make by themselves.
Verdict = Literal["more", "fewer", "length", "noise"]


@dataclass(frozen=True)
class Difference:
    """The first book against a competitor, in one reaction."""

    #: The competitor.
    book_id: str
    reaction: str
    words: str
    #: The first book's counted share less the competitor's, with Newcombe's 95% interval.
    difference: float
    difference_low: float
    difference_high: float
    verdict: Verdict
    is_noise: bool


@dataclass(frozen=True)
class Comparison:
    #: The book, then its competitors.
    books: list[Profile]
    #: By competitor, the largest first. A book without scored reviews has none.
    differences: list[Difference]
    #: Which reviews were counted, in words; None for all.
    selection: str | None


def compare_books(
    store: Store, book_ids: Sequence[str], selection: Selection = EVERYTHING
) -> Comparison:
    """The first book against each of the others or, named alone, against those most like it."""
    distinct = list(dict.fromkeys(book_ids))
    if len(book_ids) == 1:
        distinct += _competitors(store, distinct[0])
    if len(distinct) < 2:
        raise InputError("There is nothing to compare. Name two or more different books.")
    book, *others = read_profiles(store, distinct, selection)
    differences = [row for other in others for row in _differences(book, other)]
    return Comparison([book, *others], differences, str(selection) or None)


def _competitors(store: Store, book_id: str) -> list[str]:
    pairs = store.read_file(SIMILAR_BOOKS)
    similar = pairs.filter(pc.equal(pairs["book_id"], book_id)).sort_by("rank")["similar_book_id"]
    profiles = read_profiles(store, similar.to_pylist())
    return [profile.book_id for profile in profiles if profile.out_of][:DEFAULT_COMPETITORS]


def _differences(book: Profile, other: Profile) -> list[Difference]:
    if not book.reactions or not other.reactions:
        return []
    # Each of these has a row for the book and one for the competitor.
    hits, expected = (
        np.array([[getattr(row, name) for row in side.reactions] for side in (book, other)])
        for name in ("reader_count", "expected_share")
    )
    votes = np.array([[book.out_of], [other.out_of]])
    shares, (low, high) = hits / votes, wilson(hits, votes)
    gap, pooled = shares[0] - shares[1], hits.sum(axis=0) / votes.sum()
    gap_low = gap - np.hypot(shares[0] - low[0], high[1] - shares[1])
    gap_high = gap + np.hypot(high[0] - shares[0], shares[1] - low[1])

    spread = np.sum(1 / votes)
    # Yates's correction: without it, one reader of two would differ from none of a thousand.
    excess = np.maximum(np.abs(gap) - spread / 2, 0)
    z_scores = excess / np.sqrt(np.maximum(pooled * (1 - pooled), 1e-12) * spread)
    is_real = hits.sum(axis=0) >= FEWEST_TESTED
    is_real[is_real] = _discoveries(z_scores[is_real])
    is_real &= gap_low * gap_high > 0
    sizes = effect(shares[0], shares[1])
    unexplained = (sizes - effect(expected[0], expected[1])) * np.sign(gap)
    is_own = unexplained > np.minimum(Z_95 * np.sqrt(spread), np.abs(sizes) / 2)

    def verdict(at: int) -> Verdict:
        if not is_real[at]:
            return "noise"
        return "length" if not is_own[at] else "more" if gap[at] > 0 else "fewer"

    return [
        Difference(
            other.book_id,
            book.reactions[at].reaction,
            book.reactions[at].words,
            round(float(gap[at]), 4),
            round(float(gap_low[at]), 4),
            round(float(gap_high[at]), 4),
            verdict(at),
            is_noise=not is_real[at],
        )
        for at in np.argsort(-np.abs(sizes), kind="stable").tolist()
    ]


def _discoveries(z_scores: Floats) -> np.ndarray:
    """Which tests stand, given that 35 at the 5% level would find two differences in any pair."""
    chances = np.array([2 * NormalDist().cdf(-z) for z in z_scores])
    ranked = np.sort(chances)
    limits = FALSE_DISCOVERIES * np.arange(1, len(ranked) + 1) / len(ranked)
    return np.asarray(chances <= ranked[ranked <= limits].max(initial=-1))
