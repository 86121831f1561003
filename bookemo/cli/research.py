"""`evaluate` and `train`: compare methods on a user's labels, and keep the best."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bookemo.cli.flow_runs import as_writer
from bookemo.cli.options import EncodingOption, JsonOption, LakeOption, SeedOption
from bookemo.cli.output import console, print_json, print_line, print_notes
from bookemo.errors import InputError

if TYPE_CHECKING:
    from bookemo.evaluation.comparison import Comparison, Result
    from bookemo.evaluation.examples import Examples
    from bookemo.lake.store import Store

#: With these many texts every method is done in a few minutes, and intervals are about a point.
_FILE_LIMIT, _LAKE_LIMIT = 20_000, 5_000

Files = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[FILE]...", help="Tables with the columns text and label."),
]
Methods = Annotated[
    list[str] | None,
    typer.Option("--method", metavar="NAME", help="Only this method or family; can be repeated."),
]
TextColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The column of texts.")]
LabelColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The column of labels.")]
Stars = Annotated[
    Literal["polarity", "exact"] | None,
    typer.Option(help="Take stars as 1-2 against 4-5 (the lake's default), or as five classes."),
]


def evaluate(
    files: Files = None,
    lake: LakeOption = None,
    method: Methods = None,
    sentiwordnet: Annotated[
        Path | None, typer.Option(metavar="FILE", help="SentiWordNet 3, for its two methods.")
    ] = None,
    test: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Test on this, in place of folds.")
    ] = None,
    reaction: Annotated[
        str | None, typer.Option(metavar="NAME", help="The reaction that yes or no labels mean.")
    ] = None,
    by_label: Annotated[
        bool, typer.Option("--by-label", help="Take each label as a yes-or-no question.")
    ] = False,
    genres: Annotated[
        bool, typer.Option("--genres", help="Predict books' genres from their descriptions.")
    ] = False,
    stars: Stars = None,
    folds: Annotated[int, typer.Option(min=2, max=20, help="Folds of cross-validation.")] = 5,
    limit: Annotated[
        int | None,
        typer.Option(
            min=10, help=f"Most texts: {_FILE_LIMIT:,} of a file, {_LAKE_LIMIT:,} of the lake."
        ),
    ] = None,
    seed: SeedOption = 0,
    details: Annotated[
        bool, typer.Option("--details", help="Show every method's errors, not only the best's.")
    ] = False,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare every method on your labels or, with no file, on the lake's stars."""
    from bookemo.api import Lake
    from bookemo.evaluation import evaluate as evaluation
    from bookemo.evaluation.examples import Examples
    from bookemo.evaluation.lake_reviews import lake_stars

    if genres:
        if any((method, sentiwordnet, test, reaction, by_label, stars, limit)):
            raise InputError("--genres takes only --folds, --seed and the options for columns.")
        books, origin = _read_genres(files, lake, text_column, label_column, encoding)
        results = evaluation.evaluate_genres(books, origin, fold_count=folds, seed=seed)
        _print_results(results, as_json=as_json, details=details)
        return

    if files:
        examples = _read(files, text_column, label_column, encoding, stars)
    else:
        examples = Examples.from_judgements(
            lake_stars(Lake(lake).store, limit or _LAKE_LIMIT, seed)
        )
        if stars != "exact":
            stars = "polarity"
            examples.stars_to_polarity()
    examples.limit(limit or _FILE_LIMIT, seed)
    held_out = _read([test], text_column, label_column, encoding, stars) if test else None
    with _working() as on_start:
        comparison = evaluation.evaluate(
            examples, test=held_out, method_names=method or (), sentiwordnet=sentiwordnet,
            reaction=reaction, by_label=by_label, fold_count=folds, seed=seed, on_start=on_start,
        )  # fmt: skip
    _print_results(comparison.results, as_json=as_json, details=details)
    print_notes([*examples.notes, *(held_out.notes if held_out else ()), *_left_out(comparison)])


def train(
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="Its name in custom_scores.")],
    files: Files = None,
    lake: LakeOption = None,
    label: Annotated[
        str | None,
        typer.Option("--label", metavar="LABEL", help="Learn only this label, as yes or no."),
    ] = None,
    per: Annotated[
        Literal["sentence", "review"] | None,
        typer.Option(
            help="Judge a review by its strongest sentence, or whole; else as the examples suggest."
        ),
    ] = None,
    method: Methods = None,
    stars: Stars = None,
    seed: SeedOption = 0,
    remove: Annotated[
        bool, typer.Option("--remove", help="Delete the model and its rows.")
    ] = False,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
) -> None:
    """Fit the best method to your labels, and score every review with it from now on."""
    from bookemo.cli.research_tables import results_table
    from bookemo.evaluation import custom
    from bookemo.lake.store import Store
    from bookemo.lake.writer import refuse_frozen
    from bookemo.settings import load_settings

    store = Store(load_settings(lake=lake).lake)
    refuse_frozen(store)  # now, not after minutes of fitting
    path = store.storage.full_path(custom.model_path(name))
    if remove == bool(files):
        raise InputError("Give either a FILE with the columns text and label, or --remove.")
    if not files:
        _remove_model(Store.open(store.location), name, as_json=as_json)
        return

    from bookemo.evaluation import training

    examples = _read(files, text_column, label_column, encoding, stars)
    with _working() as on_start:
        trained = training.train(
            examples.problem_to_learn(label), seed=seed, method_names=method,
            reads_sentences=None if per is None else per == "sentence", on_start=on_start,
        )  # fmt: skip
        on_start("the lake's reviews")
        with as_writer(store.location, "train"):
            custom.save_model(store, name, trained.model)
            scored_count = custom.update_custom_scores(store)
    results = trained.comparison.results
    per = "sentence" if trained.model.reads_sentences else "review"
    if as_json:
        facts = {"name": name, "path": path, "per": per, "scored_count": scored_count}
        print_json(facts | results[0].as_json())
    else:
        console().print(results_table(results))
        print_line(f"Stored {trained.model.method} as {path}.")
        way = "by its strongest sentence" if trained.model.reads_sentences else "as a whole"
        print_line(f"It judges a review {way} (see --per).")
        print_line(
            f"Scored {scored_count:,} reviews into custom_scores. Each run will add new ones."
        )
    print_notes([*examples.notes, *trained.notes])


def _read_genres(
    files: Sequence[Path] | None,
    lake: str | None,
    text: str | None,
    label: str | None,
    encoding: str | None,
) -> tuple[dict[str, list[str]], str]:
    """The genres of each description, and where they are from."""
    from bookemo.api import Lake
    from bookemo.evaluation.genres import described_books
    from bookemo.evaluation.label_files import read_genres

    if not files:
        return described_books(Lake(lake).store)[0], "The lake"
    books = read_genres(files, text or "description", label or "genres", encoding=encoding)
    return books, ", ".join(map(str, files))


def _remove_model(store: "Store", name: str, *, as_json: bool) -> None:
    from bookemo.evaluation import custom

    with as_writer(store.location, "train"):
        custom.remove_model(store, name)
        custom.update_custom_scores(store)
    if as_json:
        print_json({"name": name, "is_removed": True})
    else:
        print_line(f"Removed the model {name} and its rows.")


def _read(
    files: Sequence[Path],
    text: str | None,
    label: str | None,
    encoding: str | None,
    stars: str | None,
) -> "Examples":
    from bookemo.evaluation.examples import Examples
    from bookemo.evaluation.label_files import read_labelled_texts

    judgements = read_labelled_texts(files, text or "text", label or "label", encoding=encoding)
    examples = Examples.from_judgements(judgements)
    if stars == "polarity":
        examples.stars_to_polarity()
    return examples


@contextmanager
def _working() -> Iterator[Callable[[str], object]]:
    """Show what is running. One thread is as quick on sparse data, and makes speeds comparable."""
    from rich.console import Console
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1), Console(stderr=True, markup=False).status("Reading") as status:
        yield lambda name: status.update(f"Running {name}")


def _print_results(results: Sequence["Result"], *, as_json: bool, details: bool) -> None:
    from bookemo.cli.research_tables import evaluation_tables

    if as_json:
        print_json([result.as_json() for result in results])
    else:
        console().print(*evaluation_tables(results, details=details))


def _left_out(comparison: "Comparison") -> list[str]:
    by_reason = defaultdict(list)
    for name, reason in comparison.left_out.items():
        by_reason[reason].append(name)
    return [f"Left out {', '.join(names)}: {reason}." for reason, names in by_reason.items()]
