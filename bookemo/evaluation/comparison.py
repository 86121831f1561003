"""Run methods on the same seeded folds, and sum up how each did."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from math import ceil
from time import perf_counter
from typing import Any

import numpy as np

from bookemo.evaluation.corpus import Corpus, Floats, Rows
from bookemo.evaluation.examples import MIN_PER_LABEL, Problem
from bookemo.evaluation.labels import Labels
from bookemo.evaluation.methods.base import Method, Predictor
from bookemo.evaluation.metrics import Estimate, precision_recall_f1, proportion

FOLD_COUNT = 5
WORST_ERROR_COUNT = 5
#: Enough texts to drown the fixed cost of a call, and few enough to add no noticeable time.
_TIMED_TEXT_COUNT = 300
#: This many held-out examples rank methods to within about two points.
_ENOUGH_TO_CHOOSE = 2000
_FIGURES = ("accuracy", "precision", "recall", "f1")

#: What to train on, and what to test on.
Split = tuple[Problem, Problem]


@dataclass(frozen=True)
class Result:
    method: str
    example_count: int
    accuracy: Estimate
    precision: Estimate
    recall: Estimate
    f1: Estimate
    #: From raw text to answer, on one core, once trained.
    texts_per_second: float
    fit_seconds: float
    #: What depends on the kind of problem: a confusion matrix, errors, a tree's rules.
    details: dict[str, Any] = field(default_factory=dict)

    def as_json(self) -> dict[str, object]:
        record: dict[str, object] = {"method": self.method}
        for figure in _FIGURES:
            value, low, high = asdict(getattr(self, figure)).values()
            record |= {figure: value, f"{figure}_low": low, f"{figure}_high": high}
        speed = {"texts_per_second": self.texts_per_second, "fit_seconds": self.fit_seconds}
        return {**record, "example_count": self.example_count, **speed, **self.details}


@dataclass(frozen=True)
class Comparison:
    #: Best first, by F1.
    results: list[Result]
    #: The reason for each method that did not run.
    left_out: dict[str, str]


def fold_numbers(strata: Rows, fold_count: int, seed: int) -> Rows:
    """Deal shuffled examples out like cards, a label at a time, so that a label with fewer
    examples than there are folds is still spread as far as it goes.
    """
    order = np.lexsort((np.random.default_rng(seed).permutation(len(strata)), strata))
    return np.asarray(np.argsort(order) % fold_count)


def folds_needed(example_count: int) -> int:
    """How many folds to run when the aim is to choose a method rather than to measure it."""
    return ceil(_ENOUGH_TO_CHOOSE * FOLD_COUNT / example_count)


def cross_validation(problem: Problem, fold_count: int, seed: int) -> list[Split]:
    folds = fold_numbers(problem.answers, fold_count, seed)
    return [
        (problem.part(np.flatnonzero(folds != fold)), problem.part(np.flatnonzero(folds == fold)))
        for fold in np.unique(folds)
    ]


def compare(
    splits: Sequence[Split],
    methods: Sequence[Method],
    seed: int,
    on_start: Callable[[str], object] = lambda name: None,
) -> Comparison:
    training, _ = splits[0]
    # Cross-validation holds one example of a rare label out at a time.
    can_learn = all(train.counts.min() >= MIN_PER_LABEL - 1 for train, _ in splits)
    results, left_out = [], {}
    for method in methods:
        if reason := method.objection(training.labels):
            left_out[method.name] = reason
        elif method.learns and not can_learn:
            left_out[method.name] = "too few examples to learn from"
        else:
            on_start(method.name)
            results.append(_run(method, splits, seed))
    return Comparison(sorted(results, key=lambda result: -result.f1.value), left_out)


def _run(method: Method, splits: Sequence[Split], seed: int) -> Result:
    guesses, fit_times = [], []
    for training, test in splits:
        started = perf_counter()
        predictor = method.fit(training, seed)
        fit_times.append(perf_counter() - started)
        guesses.append(predictor.margins(test.corpus, test.rows))
    rows = np.concatenate([test.rows for _, test in splits])
    truth = np.concatenate([test.answers for _, test in splits])
    strengths = np.concatenate(guesses)
    predicted = strengths.argmax(axis=1)
    labels, texts = test.labels, [test.corpus.texts[row] for row in rows]

    # A yes-or-no problem is judged on "yes": finding what is absent would flatter every method.
    judged = np.unique(truth) if labels.target is None else np.array([labels.target])
    precision, recall, f1 = precision_recall_f1(
        truth[:, None] == judged, predicted[:, None] == judged, average="macro", seed=seed
    )
    confusion = np.zeros((len(labels.names),) * 2, dtype=np.intp)
    np.add.at(confusion, (truth, predicted), 1)
    details: dict[str, object] = {
        **({"reaction": test.subject, "yes_count": int(truth.sum())} if test.subject else {}),
        "labels": list(labels.names),
        "confusion": confusion.tolist(),
        "worst_errors": _worst_errors(texts, truth, strengths, labels),
    }
    accuracy, speed = proportion(truth == predicted), _speed(predictor, texts)
    return Result(
        method.name, len(rows), accuracy, precision, recall, f1, speed, min(fit_times), details
    )


def _worst_errors(
    texts: Sequence[str], truth: Rows, margins: Floats, labels: Labels
) -> list[dict[str, str]]:
    """The wrong answers that were furthest ahead of the right one."""
    predicted = margins.argmax(axis=1)
    lead = margins.max(axis=1) - margins[np.arange(len(truth)), truth]
    wrong = np.flatnonzero(predicted != truth)
    return [
        {
            "text": texts[at],
            "label": labels.names[truth[at]],
            "predicted": labels.names[predicted[at]],
        }
        for at in wrong[np.argsort(-lead[wrong], kind="stable")][:WORST_ERROR_COUNT]
    ]


def _speed(predictor: Predictor, texts: Sequence[str]) -> float:
    fresh = Corpus(texts[:: max(1, len(texts) // _TIMED_TEXT_COUNT)])
    started = perf_counter()
    predictor.margins(fresh, np.arange(len(fresh)))
    return len(fresh) / (perf_counter() - started)
