"""Turn texts into the numbers that a classifier reads."""

from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np
from scipy import sparse

from bookemo.evaluation.corpus import COUNTED_FEATURE_COUNT, Corpus, Floats, Grams, Keys, Rows
from bookemo.tables.reactions import REACTIONS

_MODEL_COLUMNS = ("sentiment", *REACTIONS)


@dataclass(frozen=True)
class Recipe:
    grams: Grams = field(default_factory=Grams)
    weighting: Literal["count", "presence", "tfidf"] = "count"
    #: What stands beside the terms: the counted features, or the scores of bookemo's model.
    extras: Literal["none", "counted", "model"] = "none"


@dataclass(frozen=True)
class Features:
    """A recipe fitted to training texts: the sorted keys of their terms, and each term's weight."""

    recipe: Recipe
    keys: Keys
    weights: Floats

    @classmethod
    def fit(cls, recipe: Recipe, corpus: Corpus, rows: Rows) -> Self:
        counts = corpus.term_counts(recipe.grams)
        text_counts = counts.matrix[rows].getnnz(axis=0)
        is_seen = text_counts > 0
        idf = 1 + np.log((1 + len(rows)) / (1 + text_counts[is_seen]))
        return cls(recipe, counts.keys[is_seen], idf)

    @property
    def width(self) -> int:
        extras = {"none": 0, "counted": COUNTED_FEATURE_COUNT, "model": len(_MODEL_COLUMNS)}
        return len(self.keys) + extras[self.recipe.extras]

    def keep(self, columns: Rows) -> "Features":
        columns = np.sort(columns)
        return Features(self.recipe, self.keys[columns], self.weights[columns])

    def terms(self, corpus: Corpus, rows: Rows) -> sparse.csr_matrix:
        counts = corpus.term_counts(self.recipe.grams)
        matrix = counts.matrix[rows].tocoo()
        keys = counts.keys[matrix.col]
        columns = np.searchsorted(self.keys, keys)
        is_known = columns < len(self.keys)
        is_known[is_known] = self.keys[columns[is_known]] == keys[is_known]
        values, owners, columns = matrix.data[is_known], matrix.row[is_known], columns[is_known]
        if self.recipe.weighting == "presence":
            values = np.ones(len(values))
        elif self.recipe.weighting == "tfidf":
            values = (1 + np.log(values)) * self.weights[columns]
            values /= np.sqrt(np.bincount(owners, values**2))[owners]
        return sparse.csr_matrix((values, (owners, columns)), shape=(len(rows), len(self.keys)))

    def matrix(self, corpus: Corpus, rows: Rows) -> sparse.csr_matrix:
        terms = self.terms(corpus, rows)
        if self.recipe.extras == "none":
            return terms
        if self.recipe.extras == "model":
            extras = corpus.numbers(_MODEL_COLUMNS, rows)
        elif self.recipe.weighting == "presence":
            extras = np.sign(corpus.counted[rows])
        else:
            extras = np.log1p(corpus.counted[rows])
        return sparse.hstack([terms, sparse.csr_matrix(extras)], format="csr")
