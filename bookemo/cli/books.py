"""`show`, `compare` and `export`."""

from pathlib import Path
from typing import Annotated

import typer

from bookemo.cli.opening import lake_without_pandas
from bookemo.cli.options import BookArgument, JsonOption, LakeOption
from bookemo.cli.output import print_json, print_line

SinceOption = Annotated[
    str | None,
    typer.Option(metavar="DATE", help="Only reviews from then on: 2024-03-31, 2024-03 or 2024."),
]
UntilOption = Annotated[
    str | None, typer.Option(metavar="DATE", help="Only reviews up to then, inclusive.")
]
SourceOption = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Only reviews from this source. May be repeated."),
]
AdvanceOption = Annotated[
    bool, typer.Option(help="Count reviews that disclose a free or advance copy.")
]


def show(
    book: BookArgument,
    since: SinceOption = None,
    until: UntilOption = None,
    source: SourceOption = None,
    advance_copies: AdvanceOption = True,
    lake: LakeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show what sets a book apart, in its readers' words, and what fans and critics say."""
    from bookemo.cli.book_drawing import draw_book

    with lake_without_pandas(lake) as opened:
        view = opened.show(
            book, since=since, until=until, source=source, advance_copies=advance_copies
        )
    (print_json if as_json else draw_book)(view)


def compare(
    books: Annotated[
        list[str],
        typer.Argument(help="A book, then its competitors; by default, the books most like it."),
    ],
    out: Annotated[
        Path | None,
        typer.Option("--out", "--html", metavar="FILE", help="Also write a self-contained page."),
    ] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    source: SourceOption = None,
    advance_copies: AdvanceOption = True,
    lake: LakeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Set a book against its competitors, and tell real differences from noise."""
    from bookemo.cli.book_drawing import draw_comparison

    with lake_without_pandas(lake) as opened:
        comparison = opened.compare(
            *books, out=out, since=since, until=until, source=source, advance_copies=advance_copies
        )
    (print_json if as_json else draw_comparison)(comparison)
    if out and not as_json:
        print_line(f"\nPage: {out}")


def export(
    folder: Annotated[
        Path | None, typer.Argument(help="A new or empty folder, or an earlier export.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The same, as an option.")] = Path(
        "export"
    ),
    format: Annotated[
        str, typer.Option(metavar="NAME", help="csv, or parquet for a snapshot that --lake opens.")
    ] = "csv",
    table: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A table to write as CSV, or all. May be repeated."),
    ] = None,
    text: Annotated[bool, typer.Option(help="Include the reviews' text.")] = True,
    readers: Annotated[bool, typer.Option(help="Include who wrote them, and just when.")] = True,
    since: SinceOption = None,
    until: UntilOption = None,
    source: SourceOption = None,
    advance_copies: AdvanceOption = True,
    lake: LakeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write the tables as CSV, or as a frozen Parquet snapshot to cite and share."""
    from bookemo.api import Lake

    manifest = Lake(lake).export(
        folder or out,
        format=format,
        tables=table or (),
        text=text,
        readers=readers,
        since=since,
        until=until,
        source=source,
        advance_copies=advance_copies,
    )
    if as_json:
        print_json(manifest)
        return
    for name, rows in manifest["rows"].items():
        print_line(f"{name:<20}{rows:>12,} rows")
    print_line(f"Exported to {manifest['path']}")
