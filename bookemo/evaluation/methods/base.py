"""The one interface that every method has."""

import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from bookemo.evaluation.corpus import Corpus, Floats, Rows
from bookemo.evaluation.examples import Problem
from bookemo.evaluation.features import Features
from bookemo.evaluation.labels import Labels
from bookemo.evaluation.linear import LinearModel

#: One of scikit-learn's classifiers, which have no types.
Estimator = Any


class Predictor(Protocol):
    def margins(self, corpus: Corpus, rows: Rows) -> Floats:
        """A number for each row and label. The highest is the answer, and its lead how sure."""


class Method(ABC):
    name: str
    #: False for a method that is used as it comes, and so needs no examples of a label.
    learns = True

    def objection(self, labels: Labels) -> str | None:
        """Why this method cannot be held to these labels, if it cannot."""
        return None

    @abstractmethod
    def fit(self, problem: Problem, seed: int) -> Predictor: ...


class LinearMethod(Method):
    """A method whose result can be stored as arrays, and so one that `train` offers."""

    @abstractmethod
    def fit(self, problem: Problem, seed: int) -> LinearModel: ...


@dataclass(frozen=True)
class Constant:
    counts: Rows

    def margins(self, corpus: Corpus, rows: Rows) -> Floats:
        return np.tile(self.counts / self.counts.sum(), (len(rows), 1))


class Majority(Method):
    """Always the commonest label: the floor that a method must beat."""

    name = "majority"
    learns = False

    def fit(self, problem: Problem, seed: int) -> Constant:
        return Constant(problem.counts)


def fit_estimator(
    estimator: Estimator, features: Features, problem: Problem, **options: object
) -> Estimator:
    # A solver stopped at its limit still gives a model, and the held-out score says how good.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        matrix = features.matrix(problem.corpus, problem.rows)
        return estimator.fit(matrix, problem.answers, **options)


def as_linear(fitted: Estimator, features: Features) -> LinearModel:
    """Copy the weights out of a linear classifier, which keeps a single row for two labels."""
    coefficients, intercepts = np.atleast_2d(fitted.coef_), np.atleast_1d(fitted.intercept_)
    if len(coefficients) == 1:
        signs = np.array([-0.5, 0.5])
        coefficients, intercepts = signs[:, None] * coefficients, signs * intercepts
    return LinearModel(features, coefficients, intercepts)
