"""A fitted linear classifier as plain arrays: what `train` stores and the nightly flow applies."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from bookemo.evaluation.corpus import Corpus, Floats, Rows
from bookemo.evaluation.features import Features


@dataclass(frozen=True)
class LinearModel:
    features: Features
    #: A row for each label.
    coefficients: Floats
    intercepts: Floats

    def margins(self, corpus: Corpus, rows: Rows) -> Floats:
        matrix = self.features.matrix(corpus, rows)
        return np.asarray(matrix @ self.coefficients.T + self.intercepts)

    def probabilities(self, corpus: Corpus, rows: Rows) -> Floats:
        return np.asarray(softmax(self.margins(corpus, rows), axis=1))

    def scaled(self, factor: float) -> "LinearModel":
        """The same verdicts, held more or less surely."""
        return LinearModel(self.features, self.coefficients * factor, self.intercepts * factor)
