"""Find the method that does best on a user's labels, and fit it to all of them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from bookemo.errors import InputError
from bookemo.evaluation.comparison import (
    FOLD_COUNT,
    Comparison,
    Split,
    compare,
    cross_validation,
    folds_needed,
)
from bookemo.evaluation.examples import Problem
from bookemo.evaluation.labels import Kind
from bookemo.evaluation.methods import choose_methods
from bookemo.evaluation.methods.base import LinearMethod, Majority
from bookemo.evaluation.stored import StoredModel
from bookemo.text.sentences import sentence_spans

#: Two sentences or fewer make a remark; a model trained on such is lost on a whole review.
_REMARK_SENTENCE_COUNT = 2
#: Labels of 1 and 0 are taken for yes and no, not for good and bad, where 1 is rarer than this.
_RARE_SHARE = 0.4
_LANGUAGE_SHARE = 0.1
_LOG_SCALE_BOUNDS = (-5, 5)


@dataclass(frozen=True)
class Trained:
    model: StoredModel
    comparison: Comparison
    notes: list[str]


def train(
    problem: Problem,
    *,
    seed: int,
    method_names: list[str] | None = None,
    reads_sentences: bool | None = None,
    on_start: Callable[[str], object] = lambda name: None,
) -> Trained:
    """`reads_sentences` is judged from the examples unless it is given."""
    if reads_sentences and problem.labels.background is None:
        raise InputError(
            "--per sentence needs a label for sentences that show nothing, such as no or none. "
            "Add such examples, or use --per review."
        )
    offered = {m.name: m for m in choose_methods(method_names or ()) if isinstance(m, LinearMethod)}
    if not offered:
        known = ", ".join(m.name for m in choose_methods() if isinstance(m, LinearMethod))
        raise InputError(f"That --method cannot be stored. Choose from: {known}.")
    splits = cross_validation(problem, FOLD_COUNT, seed)[: folds_needed(len(problem.rows))]
    comparison = compare(splits, list(offered.values()), seed, on_start)
    best = offered[comparison.results[0].method]
    model = StoredModel(
        best.fit(problem, seed).scaled(_calibration(best, splits, seed)),
        best.name,
        list(problem.labels.names),
        problem.labels.background,
        _holds_remarks(problem) if reads_sentences is None else reads_sentences,
        _languages(problem),
    )
    floor = compare(splits, [Majority()], seed).results[0]
    winner, chance_f1 = comparison.results[0], max(floor.f1.value, 1 / len(problem.counts))
    is_weak = winner.accuracy.low <= floor.accuracy.value and winner.f1.low <= chance_f1
    warning = "The model is not clearly better than guessing. Add examples before you rely on it."
    return Trained(model, comparison, [warning] * is_weak)


def _calibration(method: LinearMethod, splits: list[Split], seed: int) -> float:
    """The factor that turns held-out margins into honest chances (temperature scaling)."""
    margins = np.concatenate(
        [method.fit(training, seed).margins(test.corpus, test.rows) for training, test in splits]
    )
    answers = np.concatenate([test.answers for _, test in splits])
    # Platt's softened targets: a faultless test of 20 texts is no ground for certainty.
    label_count = margins.shape[1]
    targets = (np.eye(label_count)[answers] * len(answers) + 1) / (len(answers) + label_count)

    def loss(log_scale: float) -> float:
        return -float((targets * log_softmax(margins * np.exp(log_scale), axis=1)).sum())

    return float(np.exp(minimize_scalar(loss, bounds=_LOG_SCALE_BOUNDS).x))


def _holds_remarks(problem: Problem) -> bool:
    labels = problem.labels
    if labels.background is None:
        return False
    found_share = 1 - problem.counts[labels.background] / len(problem.rows)
    if labels.kind is Kind.POLARITY and found_share >= _RARE_SHARE:
        return False
    lengths = [len(sentence_spans(problem.corpus.texts[row])) for row in problem.rows]
    return bool(np.median(lengths) <= _REMARK_SENTENCE_COUNT)


def _languages(problem: Problem) -> list[str]:
    counts = Counter(problem.corpus.scores["language"].take(problem.rows).drop_null().to_pylist())
    return sorted(code for code, n in counts.items() if n >= _LANGUAGE_SHARE * counts.total())
