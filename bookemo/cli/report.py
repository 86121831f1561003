"""`bookemo report`."""

from pathlib import Path
from typing import Annotated

import typer

from bookemo.cli.options import JsonOption, LakeOption
from bookemo.cli.output import print_json, print_line


def report(
    lake: LakeOption = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="A new, empty or report folder; else `_report` in the lake."
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Write a site of the lake's books, figures and runs that opens from disk."""
    from bookemo.api import Lake

    written = Lake(lake).report(out)
    if as_json:
        print_json(written)
    else:
        print_line(f"Report: {written['path']}")
