"""`bookemo evaluate`, `agreement`, `sample` and `train`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bookemo.cli.flow_runs import as_writer
from bookemo.cli.options import EncodingOption, JsonOption, LakeOption
from bookemo.cli.output import console, print_error, print_json, print_line
from bookemo.errors import InputError

if TYPE_CHECKING:
    from bookemo.evaluation.comparison import Comparison, Result
    from bookemo.evaluation.examples import Examples
    from bookemo.lake.store import Store

#: With these many texts every method is done in a few minutes, and intervals are about a point.
_FILE_LIMIT, _LAKE_LIMIT = 20_000, 5_000
_SHEET_SIZE, _RANKING_SIZE = 200, 10
_MAX_SHEET_SIZE = 20_000

Files = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[FILE]...", help="Tables with the columns text and label."),
]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The same seed, the same result.")]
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
    seed: Seed = 0,
    details: Annotated[
        bool, typer.Option("--details", help="Show every method's errors, not only the best's.")
    ] = False,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare every method on your labels or, with no file, on the lake's stars."""
    from bookemo.evaluation import evaluate as evaluation
    from bookemo.evaluation.examples import Examples
    from bookemo.evaluation.label_files import read_genres
    from bookemo.evaluation.lake_reviews import lake_stars

    if genres:
        from bookemo.evaluation.genres import described_books

        if any((method, sentiwordnet, test, reaction, by_label, stars, limit)):
            raise InputError("--genres takes only --folds, --seed and the options for columns.")
        columns = (text_column or "description", label_column or "genres")
        books = (
            read_genres(files, *columns, encoding=encoding)
            if files
            else described_books(_store(lake))[0]
        )
        origin = ", ".join(map(str, files)) if files else "The lake"
        results = evaluation.evaluate_genres(books, origin, fold_count=folds, seed=seed)
        _print_results(results, as_json=as_json, details=details)
        return

    if files:
        examples = _read(files, text_column, label_column, encoding, stars)
    else:
        examples = Examples.from_judgements(lake_stars(_store(lake), limit or _LAKE_LIMIT, seed))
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
    _print_notes([*examples.notes, *(held_out.notes if held_out else ()), *_left_out(comparison)])


def agreement(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Tables with the columns item, rater and label."),
    ],
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure how far raters agree, and find each item's majority label."""
    from bookemo.cli.research_tables import agreement_tables
    from bookemo.evaluation.agreement import measure_agreement
    from bookemo.evaluation.label_files import read_ratings

    judgements = read_ratings(files, encoding=encoding)
    found = measure_agreement(judgements)
    if as_json:
        print_json(asdict(found))
    else:
        console().print(*agreement_tables(found))
    if found.cohen_kappa is None:
        judgements.notes.append("Kappa is undefined, as raters gave only one and the same label.")
    _print_notes(judgements.notes)


def sample(
    lake: LakeOption = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A .csv or .xlsx; else standard output.")
    ] = None,
    size: Annotated[
        int | None,
        typer.Option(
            "--size", "--top", "-n", min=1, max=_MAX_SHEET_SIZE,
            help=f"How many: {_SHEET_SIZE} sentences, or with --richest {_RANKING_SIZE} reviews.",
        ),
    ] = None,
    rater: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Add a block of rows for this rater.")
    ] = None,
    seed: Seed = 0,
    richest: Annotated[
        bool, typer.Option("--richest", help="Rank reviews by richness in absorption instead.")
    ] = False,
    as_json: JsonOption = False,
) -> None:  # fmt: skip
    """Draw a sheet of sentences for people to label, with the model's predictions hidden."""
    from bookemo.cli.research_tables import richness_lines
    from bookemo.evaluation.absorption import richest_reviews
    from bookemo.evaluation.sheet import draw_sentences, sheet_csv, sheet_rows, write_sheet
    from bookemo.tables.reactions import REACTIONS

    if richest:
        if out or rater:
            raise InputError("--richest prints a ranking, not a sheet. Use --json to save it.")
        reviews = richest_reviews(_store(lake), size or _RANKING_SIZE)
        if as_json:
            print_json(reviews)
        else:
            print_line("\n".join(richness_lines(reviews)) or "No review tells of absorption.")
        return

    sentences = draw_sentences(_store(lake), size or _SHEET_SIZE, seed)
    rows = sheet_rows(sentences, rater or ())
    if out:
        write_sheet(out, rows)
    if as_json:
        print_json(rows)
    elif out:
        names = ", ".join(reaction.split("_", 1)[1] for reaction in REACTIONS)
        print_line(f"Wrote {len(sentences):,} sentences to {out}.")
        print_line(f"Under label, write none, or any of these with semicolons between: {names}.")
    else:
        print_line(sheet_csv(rows).rstrip("\n"))
    if len(sentences) < (size or _SHEET_SIZE):
        _print_notes([f"The lake has only {len(sentences):,} sentences to draw."])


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
    seed: Seed = 0,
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
    from bookemo.settings import load_settings

    store = Store(load_settings(lake=lake).lake)
    path = store.storage.full_path(custom.model_path(name))
    if remove == bool(files):
        raise InputError("Give either a FILE with the columns text and label, or --remove.")
    if not files:
        with as_writer(Store.open(store.location).location, "train"):
            custom.remove_model(store, name)
            custom.update_custom_scores(store)
        if as_json:
            print_json({"name": name, "is_removed": True})
        else:
            print_line(f"Removed the model {name} and its rows.")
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
    _print_notes([*examples.notes, *trained.notes])


def _store(lake: str | None) -> "Store":
    from bookemo.lake.store import Store
    from bookemo.settings import load_settings

    return Store.open(load_settings(lake=lake).lake)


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


def _print_notes(notes: Iterable[str]) -> None:
    for note in dict.fromkeys(notes):
        print_error(note, "Note")
