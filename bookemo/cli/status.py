"""`bookemo status`."""

from typing import Annotated, Any, Literal

import typer

from bookemo.cli.options import JsonOption, LakeOption
from bookemo.cli.output import print_error, print_json, print_line

_STALE_SHARDS_NAMED = 4


def status(
    lake: LakeOption = None,
    max_age: Annotated[
        str | None,
        typer.Option(metavar="AGE", help="Fail if no run (see --of) completed within, say, 26h."),
    ] = None,
    of: Annotated[
        Literal["refresh", "import"] | None,
        typer.Option(
            help="The runs that --max-age counts. By default nights (refresh), but imports in a "
            "lake that has only had those and has no list of books."
        ),
    ] = None,
    deep: Annotated[
        bool, typer.Option("--deep", help="Also read the files that look untouched.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Count the tables, check that the lake is whole, and show what is stale."""
    from bookemo.api import Lake

    found = Lake(lake).status(max_age=max_age, of=of, deep=deep)
    if as_json:
        print_json(found)
    else:
        _print_status(found)
        if found["max_age_of"] == "import" and not of:
            print_line("No night has run, so --max-age counted imports. See --of refresh.")
    for problem in found["problems"]:
        print_error(f"{problem}.")
    raise typer.Exit(bool(found["problems"]))


def _print_status(found: dict[str, Any]) -> None:
    frozen = ", a frozen snapshot" if found["is_frozen"] else ""
    print_line(f"Lake {found['lake']} (format {found['format_version']}{frozen})\n")
    for table, rows in found["tables"].items():
        print_line(f"  {table:<20}{'damaged' if rows is None else format(rows, ','):>12}")
    if found["runs"]:
        print_line("\nLast runs")
    for run in found["runs"]:
        print_line(
            f"  {run['run_id']}  {run['command']:<8}{run['status']:<10}{run['seconds']:>6.0f} s  "
            f"{run['rows_in']:,} rows in, {run['rows_kept']:,} kept, "
            f"{run['rows_rejected']:,} rejected, {run['rows_duplicate']:,} known"
        )
    if found["list"]:
        print_line("\nListed books")
    for line in found["list"]:
        fetched = (
            f"last fetched {line['last_success'][:16]}" if line["last_success"] else "not fetched"
        )
        error = f"; {line['last_error']}" if line["last_error"] else ""
        print_line(f"  {line['line']} -> {line['match'] or 'no match'}; {fetched}{error}")
    if stale := found["stale"]:
        shards = [name for name in stale if name not in found["tables"]]
        shown = stale
        if len(shards) > _STALE_SHARDS_NAMED:
            shown = [f"the scores of {len(shards)} shards", *stale[len(shards) :]]
        print_line(f"\nStale until the next run: {', '.join(shown)}.")
    elif not found["problems"]:
        print_line("\nThe lake is whole and up to date.")
