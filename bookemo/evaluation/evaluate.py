"""What `bookemo evaluate` does with a set of examples."""

from collections.abc import Callable, Sequence
from pathlib import Path

from bookemo.errors import InputError
from bookemo.evaluation.comparison import FOLD_COUNT, Comparison, Result, compare, cross_validation
from bookemo.evaluation.examples import Examples
from bookemo.evaluation.methods import SHORT_LIST, choose_methods


def evaluate(
    examples: Examples,
    *,
    test: Examples | None = None,
    method_names: Sequence[str] = (),
    sentiwordnet: Path | None = None,
    reaction: str | None = None,
    by_label: bool = False,
    fold_count: int = FOLD_COUNT,
    seed: int = 0,
    on_start: Callable[[str], object] = lambda name: None,
) -> Comparison:
    """Cross-validate on `examples`, or train on them and test on `test`."""
    by_label = by_label or (examples.has_label_sets and not (test or reaction))
    if by_label and (test or reaction):
        raise InputError("--by-label cannot be used with --test or --reaction. Drop one of them.")
    methods = choose_methods(method_names or (SHORT_LIST if by_label else ()), sentiwordnet)
    problems = examples.problems_by_label() if by_label else [examples.problem(reaction=reaction)]
    results: list[Result] = []
    left_out: dict[str, str] = {}
    for problem in problems:
        if test:
            splits = [(problem, test.problem_like(problem))]
        else:
            splits = cross_validation(problem, fold_count, seed)
        comparison = compare(splits, methods, seed, on_start)
        results += comparison.results
        for name, reason in comparison.left_out.items():
            left_out[name] = f"for some labels, {reason}" if by_label else reason
    if not results:
        reasons = "; ".join(f"{name}: {reason}" for name, reason in left_out.items())
        raise InputError(f"No method fits the labels of {examples.origin} ({reasons}).")
    return Comparison(results, left_out)
