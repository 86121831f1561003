"""Shares of readers, with their intervals, against what such reviews usually show."""

import csv
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from bookemo.profiles.tally import HITS, LENGTH, LENGTHS, SOURCE, VOTES, Tally
from bookemo.profiles.votes import Integers
from bookemo.tables.reactions import REACTIONS

Floats = NDArray[np.float64]

#: The normal quantile of a 95% interval.
Z_95 = 1.96
#: A share is shrunk as if this many usual votes were added. For a share of a half that allows
#: books to differ by 0.15, and for one of 2% by a factor of three.
PRIOR_VOTES = 10
#: The most votes that one book has in what is usual, so that a best-seller does not define it.
BOOK_WEIGHT = 200
#: The votes after which a source outweighs its lake, and a lake the reference shares.
SOURCE_PRIOR_VOTES, LAKE_PRIOR_VOTES = 30, 20
#: Keeps lift finite for a reaction that no other book has.
LEAST_EXPECTED = 0.001
REFERENCE_FILE = Path(__file__).with_name("reference_shares.csv")


@dataclass(frozen=True)
class Shares:
    """A row for each book, a column for each reaction."""

    hits: Integers
    #: One column.
    votes: Integers
    #: From the lake's other books, at the book's mix of review lengths and sources.
    expected: Floats
    #: From `REFERENCE_FILE` alone, at its mix of lengths.
    reference: Floats

    @cached_property
    def share(self) -> Floats:
        return (self.hits + PRIOR_VOTES * self.expected) / (self.votes + PRIOR_VOTES)

    def interval(self) -> tuple[Floats, Floats]:
        """Wilson's interval, widened to hold the share where shrinking moved that outside."""
        low, high = wilson(self.hits, self.votes)
        return np.minimum(low, self.share), np.maximum(high, self.share)


def wilson(hits: Integers, votes: Integers) -> tuple[Floats, Floats]:
    centre = hits + Z_95**2 / 2
    margin = Z_95 * np.sqrt(hits * (votes - hits) / np.maximum(votes, 1) + Z_95**2 / 4)
    total = votes + Z_95**2
    return np.clip((centre - margin) / total, 0, 1), np.clip((centre + margin) / total, 0, 1)


def effect(share: Floats, other: Floats) -> Floats:
    """Cohen's h: a difference of shares, on a scale where rare and common ones are as noisy."""
    return np.asarray(2 * (np.arcsin(np.sqrt(share)) - np.arcsin(np.sqrt(other))))


@cache
def reference_shares() -> Floats:
    """What real reviews of each length class show: the standard for a lake with few books."""
    with REFERENCE_FILE.open(encoding="utf-8", newline="") as file:
        rows = {row["reaction"]: row for row in csv.DictReader(file)}
    return np.array([[float(rows[name][str(length)]) for name in REACTIONS] for length in LENGTHS])


def estimate_shares(tally: Tally, lake: Tally) -> Shares:
    """The shares of some books, or of some of their reviews, against the lake's other books."""
    usual = _Usual(tally, lake)
    weights = tally.strata[:, VOTES] / tally.votes[tally.books]
    lengths = tally.strata[:, LENGTH].astype(np.int64)
    expected, reference = np.empty((2, len(REACTIONS), len(tally.votes)))
    for reaction, by_length in enumerate(reference_shares().T):
        rates = by_length[lengths]
        reference[reaction] = np.bincount(tally.books, weights * rates, len(tally.votes))
        rates = usual.rates(reaction, rates)
        expected[reaction] = np.bincount(tally.books, weights * rates, len(tally.votes))
    expected = expected.clip(LEAST_EXPECTED, 1 - LEAST_EXPECTED)
    return Shares(tally.hits, tally.votes[:, None], expected.T, reference.T)


class _Usual:
    """For each stratum of a tally, what other books show in reviews of that length and source.

    Leaving the book out is what gives it a lift when it is alone in its source or its lake.
    """

    def __init__(self, tally: Tally, lake: Tally) -> None:
        self._weights = np.minimum(1, BOOK_WEIGHT / lake.votes[lake.books])
        self._hits = np.ascontiguousarray(lake.strata[:, HITS:].T)
        # A book that the lake does not hold yet takes a place after its last.
        places = pc.index_in(tally.book_ids, lake.book_ids).fill_null(len(lake.book_ids))
        books = np.concatenate([lake.books, places.to_numpy()[tally.books]])
        lengths, sources = (
            np.concatenate([lake.strata[:, column], tally.strata[:, column]]).astype(np.int64)
            for column in (LENGTH, SOURCE)
        )
        kinds = np.unique(sources * len(LENGTHS) + lengths, return_inverse=True)[1]
        votes: Floats = np.multiply(lake.strata[:, VOTES], self._weights)
        self._levels: list[tuple[Integers, Integers, int, Floats]] = []
        for groups, prior in ((lengths, LAKE_PRIOR_VOTES), (kinds, SOURCE_PRIOR_VOTES)):
            own = np.unique(groups * (len(lake.book_ids) + 1) + books, return_inverse=True)[1]
            others = _sum_by(groups, votes) - _sum_by(own, votes)
            self._levels.append((groups, own, prior, others + prior))

    def rates(self, reaction: int, rates: Floats) -> Floats:
        """Move the reference rates towards the lake's, and those towards the source's."""
        hits = self._hits[reaction] * self._weights
        for groups, own, prior, votes in self._levels:
            rates = (_sum_by(groups, hits) - _sum_by(own, hits) + prior * rates) / votes
        return rates


def _sum_by(groups: Integers, values: Floats) -> Floats:
    """`groups` numbers the lake's strata, which have `values`, then the tally's, which get sums."""
    lake, tally = groups[: len(values)], groups[len(values) :]
    return np.bincount(lake, values, tally.max(initial=0) + 1)[tally].astype(np.float64, copy=False)
