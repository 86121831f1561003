"""What `bookemo evaluate` does with a set of examples."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from bookemo.errors import InputError
from bookemo.evaluation.comparison import FOLD_COUNT, Comparison, Result, compare, cross_validation
from bookemo.evaluation.examples import Examples
from bookemo.evaluation.genre_models import MIN_BOOKS_PER_GENRE, GenreExamples, compare_genre_models
from bookemo.evaluation.labels import label_key, reaction_of
from bookemo.evaluation.methods import SHORT_LIST, choose_methods
from bookemo.tables.reactions import REACTIONS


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
    column = reaction_of(label_key(reaction)) if reaction else None
    if reaction and column is None:
        raise InputError(f"There is no reaction {reaction!r}. Choose from: {', '.join(REACTIONS)}.")
    problems = examples.problems_by_label() if by_label else [examples.problem(reaction=column)]
    default_names = SHORT_LIST if len(problems) > 1 else ()
    methods = choose_methods(method_names or default_names, sentiwordnet)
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


def evaluate_genres(
    books: Mapping[str, Sequence[str]], origin: str, *, fold_count: int, seed: int
) -> list[Result]:
    examples = GenreExamples.gather(books, seed)
    if not examples.can_teach:
        enough = f'only "{examples.genres[0]}"' if examples.genres else "no genre"
        raise InputError(
            f"{origin} has too few books in each genre. Two genres need {MIN_BOOKS_PER_GENRE} "
            f"described books each, and among its {len(books):,} {enough} has that many. "
            "Add books with a description and genres."
        )
    return compare_genre_models(examples, fold_count=fold_count, seed=seed)
