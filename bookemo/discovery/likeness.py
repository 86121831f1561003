"""How alike two books are: a weighted sum of cosines, of feelings and of each kind of term."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from bookemo.discovery.arrays import Floats, Integers
from bookemo.discovery.sparse import Sparse
from bookemo.discovery.terms import Kind, Terms


class Blend(NamedTuple):
    feelings: float
    terms: Mapping[Kind, float]


#: The weights add up to 1. Descriptions weigh most because their cosines are small: a close
#: pair has about 0.15, against 0.6 for genres or feelings.
BLEND = Blend(0.2, {Kind.GENRE: 0.2, Kind.WORD: 0.45, Kind.TITLE: 0.03, Kind.AUTHOR: 0.12})


class Likeness:
    def __init__(self, terms: Terms, directions: Floats, blend: Blend = BLEND) -> None:
        self.feelings = directions * np.float32(np.sqrt(blend.feelings))
        self._matrix = terms.matrix
        weights = np.array([blend.terms.get(kind, 0) for kind in Kind], np.float32)
        self._weights = weights[terms.kinds]

    def terms_of(self, books: Integers) -> Sparse:
        """Rows whose products are the terms' part of the sum."""
        rows = self._matrix.take(books)
        return rows.with_values(rows.values * np.sqrt(self._weights[rows.columns]))

    def to(self, books: Integers, weights: Floats) -> Floats:
        """Every book's likeness to these, summed by their weights."""
        wanted = self._matrix.take(books).summed(weights) * self._weights
        direction = weights.astype(np.float32) @ self.feelings[books]
        likeness: Floats = self._matrix.times(wanted) + self.feelings @ direction
        return likeness

    def among(self, books: Integers) -> Floats:
        feelings = self.feelings[books]
        likeness: Floats = self.terms_of(books).by_column().gram() + feelings @ feelings.T
        return likeness
