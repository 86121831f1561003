"""Naive Bayes over runs of words, from "Detection of Sentiment in Web Content"."""

from sklearn.naive_bayes import MultinomialNB

from bookemo.evaluation.corpus import Grams
from bookemo.evaluation.examples import Problem
from bookemo.evaluation.features import Features, Recipe
from bookemo.evaluation.linear import LinearModel
from bookemo.evaluation.methods.base import LinearMethod, fit_estimator


class NaiveBayes(LinearMethod):
    def __init__(self, longest: int, *, keeps_stop_words: bool) -> None:
        self.name = f"naive-bayes-{longest}gram" + ("" if keeps_stop_words else "-nostop")
        self.recipe = Recipe(Grams(longest, keeps_stop_words))

    def fit(self, problem: Problem, seed: int) -> LinearModel:
        features = Features.fit(self.recipe, problem.corpus, problem.rows)
        fitted = fit_estimator(MultinomialNB(), features, problem)
        return LinearModel(features, fitted.feature_log_prob_, fitted.class_log_prior_)
