"""`sample` and `agreement`: draw a sheet to label, and see how far its raters agree."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from bookemo.cli.options import EncodingOption, JsonOption, LakeOption, SeedOption
from bookemo.cli.output import console, print_json, print_line, print_notes
from bookemo.errors import InputError

_SHEET_SIZE, _RANKING_SIZE = 200, 10
_MAX_SHEET_SIZE = 20_000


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
    print_notes(judgements.notes)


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
    seed: SeedOption = 0,
    richest: Annotated[
        bool, typer.Option("--richest", help="Rank reviews by richness in absorption instead.")
    ] = False,
    as_json: JsonOption = False,
) -> None:  # fmt: skip
    """Draw a sheet of sentences for people to label, with the model's predictions hidden."""
    from bookemo.api import Lake
    from bookemo.cli.research_tables import richness_lines
    from bookemo.evaluation.absorption import richest_reviews
    from bookemo.evaluation.labels import SHORT_NAMES
    from bookemo.evaluation.sheet import draw_sentences, sheet_csv, sheet_rows, write_sheet

    if richest:
        if out or rater:
            raise InputError("--richest prints a ranking, not a sheet. Use --json to save it.")
        reviews = richest_reviews(Lake(lake).store, size or _RANKING_SIZE)
        if as_json:
            print_json(reviews)
        else:
            print_line("\n".join(richness_lines(reviews)) or "No review tells of absorption.")
        return

    sentences = draw_sentences(Lake(lake).store, size or _SHEET_SIZE, seed)
    rows = sheet_rows(sentences, rater or ())
    if out:
        write_sheet(out, rows)
    if as_json:
        print_json(rows)
    elif out:
        names = ", ".join(SHORT_NAMES.values())
        print_line(f"Wrote {len(sentences):,} sentences to {out}.")
        print_line(f"Under label, write none, or any of these with semicolons between: {names}.")
    else:
        print_line(sheet_csv(rows).rstrip("\n"))
    if len(sentences) < (size or _SHEET_SIZE):
        print_notes([f"The lake has only {len(sentences):,} sentences to draw."])
