import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support

from bookemo.evaluation.metrics import precision_recall_f1, proportion


@pytest.mark.parametrize("average", ["macro", "micro"])
def test_figures_equal_scikit_learns(average):
    truth, predicted = np.random.default_rng(0).random((2, 300, 4)) < [0.5, 0.2, 0.1, 0.3]
    predicted[:, 2] = False
    expected = precision_recall_fscore_support(truth, predicted, average=average, zero_division=0)
    found = precision_recall_f1(truth, predicted, average=average, seed=0)
    assert [estimate.value for estimate in found] == pytest.approx(expected[:3])


def test_intervals_hold_the_true_f1_about_95_times_in_100():
    random, held = np.random.default_rng(0), 0
    true_f1 = 2 * 0.3 * 0.8 / (0.3 + 0.3 * 0.8 + 0.7 * 0.2)
    for seed in range(300):
        truth = random.random((100, 1)) < 0.3
        predicted = truth ^ (random.random((100, 1)) < 0.2)
        f1 = precision_recall_f1(truth, predicted, average="macro", seed=seed)[2]
        held += f1.low <= true_f1 <= f1.high
    assert 0.91 <= held / 300 <= 0.98


def test_a_small_faultless_test_is_not_called_certain():
    truth = np.array([[True]] * 5 + [[False]] * 5)
    assert proportion(np.ones(10, bool)).low == pytest.approx(10 / (10 + 1.96**2), abs=1e-3)
    assert all(e.low < 0.9 for e in precision_recall_f1(truth, truth, average="macro", seed=0))
