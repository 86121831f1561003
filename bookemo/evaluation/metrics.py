"""Accuracy, precision, recall and F1, each with a 95% interval."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest

from bookemo.evaluation.corpus import Floats

Marks = NDArray[np.bool_]
_DRAW_COUNT = 1000
_TAILS = (0.025, 0.975)
#: Jeffreys' prior. Without it, ten right answers out of ten would have an interval of no width.
_PRIOR_COUNT = 0.5


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def proportion(is_right: Marks) -> Estimate:
    """With Wilson's interval."""
    interval = binomtest(int(is_right.sum()), len(is_right)).proportion_ci(method="wilson")
    return Estimate(float(is_right.mean()), float(interval.low), float(interval.high))


def precision_recall_f1(
    truth: Marks, predicted: Marks, *, average: Literal["macro", "micro"], seed: int
) -> list[Estimate]:
    """From a row for each example and a column for each label, with a Bayesian bootstrap over the
    examples. Precision is 0 for a label that is never predicted.
    """
    outcomes = np.stack([truth & predicted, ~truth & predicted, truth & ~predicted], axis=1)
    counts = outcomes.sum(axis=2, keepdims=True) if average == "micro" else outcomes
    kinds, repeats = np.unique(counts.astype(np.uint8), axis=0, return_counts=True)
    random = np.random.default_rng(seed)
    draws = np.tensordot(random.gamma(repeats, size=(_DRAW_COUNT, len(repeats))), kinds, 1)
    draws += random.gamma(_PRIOR_COUNT / draws.shape[2], size=draws.shape)
    values = _from_outcomes(np.tensordot(repeats, kinds, 1)[None].astype(np.float64))[:, 0]
    lows, highs = np.quantile(_from_outcomes(draws), _TAILS, axis=1)
    return [
        Estimate(float(value), float(min(low, value)), float(max(high, value)))
        for value, low, high in zip(values, lows, highs, strict=True)
    ]


def _from_outcomes(outcomes: Floats) -> Floats:
    hits, false_alarms, misses = outcomes.transpose(1, 0, 2)
    totals = np.stack([hits + false_alarms, hits + misses, hits + (false_alarms + misses) / 2])
    return np.asarray(np.divide(hits, totals, np.zeros_like(totals), where=totals > 0).mean(axis=2))
