"""Eight classifiers on selected words and their vote, from "Emotion Detection on Movie Reviews"."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import softmax
from sklearn.feature_selection import chi2
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.naive_bayes import BernoulliNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from bookemo.evaluation.corpus import Corpus, Floats, Rows
from bookemo.evaluation.examples import Problem
from bookemo.evaluation.features import Features, Recipe
from bookemo.evaluation.linear import LinearModel
from bookemo.evaluation.methods.base import (
    Estimator,
    LinearMethod,
    Method,
    Predictor,
    as_linear,
    fit_estimator,
)

Selection = Literal["chi2", "tfidf"]
#: The paper's cut-off.
SELECTED_TERM_COUNT = 3000

# The paper tuned its classifiers but gives no values. The SVC's C and the passive-aggressive
# step beat scikit-learn's defaults on GoEmotions' dev split.
_LINEAR: dict[str, Callable[[int], Estimator]] = {
    "linear-svc": lambda seed: LinearSVC(C=0.1, random_state=seed),
    "passive-aggressive": lambda seed: SGDClassifier(
        penalty=None, learning_rate="pa1", eta0=0.01, random_state=seed
    ),
    "ridge": lambda _: RidgeClassifier(),
    "logistic": lambda _: LogisticRegression(),
    "sgd": lambda seed: SGDClassifier(random_state=seed),
}
_OTHER: dict[str, Callable[[int], Estimator]] = {
    "decision-tree": lambda seed: DecisionTreeClassifier(random_state=seed),
    "knn": lambda _: KNeighborsClassifier(metric="cosine"),
}


def select(problem: Problem, selection: Selection) -> Features:
    """A bag of the best words of the training texts, beside the counted features."""
    features = Features.fit(
        Recipe(weighting="presence", extras="counted"), problem.corpus, problem.rows
    )
    if len(features.keys) <= SELECTED_TERM_COUNT:
        return features
    terms = features.terms(problem.corpus, problem.rows)
    if selection == "chi2":
        merit = chi2(terms, problem.answers)[0]
    else:
        merit = np.asarray(terms.sum(axis=0)).ravel() * features.weights
    return features.keep(np.argsort(-merit, kind="stable")[:SELECTED_TERM_COUNT])


class SelectedLinear(LinearMethod):
    def __init__(self, classifier: str, selection: Selection) -> None:
        self.name = f"{classifier}-{selection}"
        self.classifier = classifier
        self.selection = selection

    def fit(self, problem: Problem, seed: int) -> LinearModel:
        features = select(problem, self.selection)
        if self.classifier in _LINEAR:
            fitted = fit_estimator(_LINEAR[self.classifier](seed), features, problem)
            return as_linear(fitted, features)
        fitted = fit_estimator(BernoulliNB(), features, problem)
        absent = np.log1p(-np.exp(fitted.feature_log_prob_))
        intercepts = fitted.class_log_prior_ + absent.sum(axis=1)
        return LinearModel(features, fitted.feature_log_prob_ - absent, intercepts)


@dataclass(frozen=True)
class Fitted:
    features: Features
    estimator: Estimator

    def margins(self, corpus: Corpus, rows: Rows) -> Floats:
        return np.asarray(self.estimator.predict_proba(self.features.matrix(corpus, rows)))


class SelectedOther(Method):
    def __init__(self, classifier: str, selection: Selection) -> None:
        self.name = f"{classifier}-{selection}"
        self.create = _OTHER[classifier]
        self.selection = selection

    def fit(self, problem: Problem, seed: int) -> Fitted:
        features = select(problem, self.selection)
        return Fitted(features, fit_estimator(self.create(seed), features, problem))


@dataclass(frozen=True)
class Ballot:
    """The answer that two of three voters give; where all differ, the first one's."""

    voters: list[Predictor]

    def margins(self, corpus: Corpus, rows: Rows) -> Floats:
        margins = [voter.margins(corpus, rows) for voter in self.voters]
        labels = np.arange(margins[0].shape[1])
        votes = sum(voter.argmax(axis=1, keepdims=True) == labels for voter in margins)
        # A share of less than one vote: it decides only where all three differ.
        return np.asarray(votes + softmax(margins[0], axis=1) / 2)


class Vote(Method):
    def __init__(self, selection: Selection) -> None:
        self.name = f"vote-{selection}"
        voters = ("linear-svc", "passive-aggressive", "bernoulli-bayes")
        self.voters = [SelectedLinear(voter, selection) for voter in voters]

    def fit(self, problem: Problem, seed: int) -> Ballot:
        return Ballot([voter.fit(problem, seed) for voter in self.voters])


def selected_word_methods(selection: Selection) -> list[Method]:
    return [
        *(SelectedLinear(name, selection) for name in (*_LINEAR, "bernoulli-bayes")),
        *(SelectedOther(name, selection) for name in _OTHER),
        Vote(selection),
    ]
