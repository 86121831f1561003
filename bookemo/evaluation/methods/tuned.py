"""Logistic regression on words, word pairs and stems, with or without the scores of bookemo's
model. The scores carry what a few hundred examples cannot teach; the words, what it never learnt.
"""

from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from bookemo.evaluation.corpus import Floats, Grams
from bookemo.evaluation.examples import Problem
from bookemo.evaluation.features import Features, Recipe
from bookemo.evaluation.linear import LinearModel
from bookemo.evaluation.methods.base import LinearMethod, as_linear, fit_estimator

# Chosen on GoEmotions' dev split and on the stars of Goodreads reviews.
_INVERSE_PENALTY = 2.0
_RARITY_POWER = 0.5
_TELLING_POWER = 0.5
#: Keeps a term that is as common in every label from vanishing altogether.
_LEAST_TELLING = 0.1


class Tuned(LinearMethod):
    def __init__(self, *, uses_model: bool) -> None:
        self.name = "words-and-bookemo" if uses_model else "words"
        self.recipe = Recipe(Grams(2, adds_stems=True), "tfidf", "model" if uses_model else "none")

    def fit(self, problem: Problem, seed: int) -> LinearModel:
        features = Features.fit(self.recipe, problem.corpus, problem.rows)
        features = replace(features, weights=features.weights * _telling(features, problem))
        # Unweighted, a rare label is never predicted; fully balanced, it is predicted too often.
        weights = problem.counts[problem.answers] ** -_RARITY_POWER
        estimator = LogisticRegression(C=_INVERSE_PENALTY, solver="newton-cg")
        fitted = fit_estimator(estimator, features, problem, sample_weight=weights / weights.mean())
        return as_linear(fitted, features)


def _telling(features: Features, problem: Problem) -> Floats:
    """How far each term sets some label apart from the rest, by naive Bayes' log ratio."""
    is_present = features.terms(problem.corpus, problem.rows).sign()
    within = 1 + is_present.T @ np.eye(len(problem.counts))[problem.answers]
    outside = within.sum(axis=1, keepdims=True) - within
    ratios = np.log(within / within.sum(axis=0)) - np.log(outside / outside.sum(axis=0))
    return np.asarray((_LEAST_TELLING + np.abs(ratios).max(axis=1)) ** _TELLING_POWER)
