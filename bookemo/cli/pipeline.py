"""The commands that write to a lake."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bookemo.cli.flow_runs import as_writer, run_flow
from bookemo.cli.options import (
    BooksOption,
    EncodingOption,
    InboxOption,
    LakeOption,
    LexiconOption,
    MapOption,
)
from bookemo.cli.output import print_error, print_line
from bookemo.errors import InputError

if TYPE_CHECKING:
    from bookemo.lake.runs import Run
    from bookemo.sources.mapping import ImportOptions

_DEMO = Path(__file__).parent.parent / "demo"
_DEMO_BOOK = "Dracula"


def demo(
    lake: Annotated[str, typer.Option(metavar="PATH", help="The demo's own lake.")] = "demo_lake",
) -> None:
    """Run the whole pipeline on bundled synthetic reviews of public-domain books."""
    from bookemo.lake.store import Store
    from bookemo.tables.catalog import MENTIONS

    sources = set(Store(lake).read(MENTIONS, ["source"])["source"].to_pylist())
    if sources - {"demo"}:
        raise InputError(f"{lake} holds real data. Give the demo a --lake of its own.")

    def start() -> "Run":
        from bookemo.flows.importing import import_files

        return import_files([_DEMO], lake=lake, with_report=True)

    def show_a_book() -> None:
        from bookemo.api import Lake
        from bookemo.cli.book_drawing import draw_book

        print_line("\nOne book's profile, from the demo's synthetic reviews:\n")
        draw_book(Lake(lake).show(_DEMO_BOOK))
        print_line(f'\nTry next: bookemo similar "{_DEMO_BOOK}" --lake {shlex.quote(lake)}')

    with as_writer(lake, "demo"):
        run_flow(start, then=show_a_book)


def import_files(
    paths: Annotated[list[Path], typer.Argument(help="Files or folders of reviews or books.")],
    lake: LakeOption = None,
    source: Annotated[
        str | None, typer.Option(metavar="NAME", help="Files of one source share their ids.")
    ] = None,
    book: Annotated[
        str | None, typer.Option(metavar="TITLE", help="The book that all the reviews are about.")
    ] = None,
    author: Annotated[str | None, typer.Option(metavar="NAME", help="That book's author.")] = None,
    book_per_file: Annotated[
        bool, typer.Option("--book-per-file", help="Each file is named after its book.")
    ] = False,
    mapping: MapOption = None,
    scale: Annotated[
        float | None, typer.Option(min=1, help="The top rating, if it is not 5.")
    ] = None,
    date_order: Annotated[
        Literal["dmy", "mdy"] | None, typer.Option(help="How to read 01/02/2024.")
    ] = None,
    encoding: EncodingOption = None,
    lexicon: LexiconOption = None,
    overrides: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Books to join or split.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say how the files would be read, and stop.")
    ] = False,
) -> None:
    """Land files of reviews or books, then analyse, check and aggregate."""
    from bookemo.settings import load_settings
    from bookemo.sources.mapping import ImportOptions, parse_mapping

    settings = load_settings(lake=lake, lexicon=lexicon, overrides=overrides)
    fields = parse_mapping(mapping or [])
    options = ImportOptions(
        source, book, author, book_per_file, fields, scale, date_order, encoding
    )
    _look_first(paths, options, is_dry_run=dry_run)

    def start() -> "Run":
        from bookemo.flows.importing import import_files

        return import_files(paths, options, settings.lake, lexicon, overrides)

    with as_writer(settings.lake, "import"):
        run_flow(start)


def _look_first(paths: list[Path], options: "ImportOptions", *, is_dry_run: bool) -> None:
    """Stop here for a dry run, or if no file at all can be read."""
    from bookemo.sources.reading import Reading, find_files, read_files

    reading = Reading()
    for file in find_files(paths, reading):
        read_files([file], options, None, reading)
        if reading.read and not is_dry_run:
            return
    for line in reading.in_words():
        print_line(line)
    for refusal in reading.refusals:
        print_error(refusal)
    raise typer.Exit(bool(reading.refusals))


def refresh(
    lake: LakeOption = None,
    books: BooksOption = None,
    inbox: InboxOption = None,
    lexicon: LexiconOption = None,
    force: Annotated[bool, typer.Option("--force", help="Also fetch books not yet due.")] = False,
) -> None:
    """The nightly flow: scrape, import the inbox, enrich, analyse, check and report."""
    from bookemo.flows.webhook import notifying
    from bookemo.settings import load_settings

    settings = load_settings(lake=lake)

    def start() -> "Run":
        from bookemo.flows.nightly import refresh

        return refresh(settings.lake, books, inbox, lexicon, force)

    with notifying(as_writer(settings.lake, "refresh")):
        run_flow(start)


def undo(
    run: Annotated[str, typer.Argument(help="A run's id, as `status` lists it, or `last`.")],
    lake: LakeOption = None,
) -> None:
    """Take a mistaken import back: its rows go, and rows that it changed are restored."""
    from bookemo.api import Lake
    from bookemo.sources.removal import find_run

    store = Lake(lake).store
    run_id = find_run(store, run)

    def start() -> "Run":
        from bookemo.flows.removing import undo

        return undo(run_id, store.location)

    with as_writer(store.location, "undo"):
        run_flow(start)


def forget(
    lake: LakeOption = None,
    reader: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="A reader_id, or the reader's id or name at the source."),
    ] = None,
    review: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A review_id, or the source's own.")
    ] = None,
    book: Annotated[
        list[str] | None, typer.Option(metavar="BOOK", help="An exact title, an ISBN or an id.")
    ] = None,
) -> None:
    """Erase a reader, a review or a book from every table and the report, for good."""
    from bookemo.api import Lake
    from bookemo.discovery.naming import Names
    from bookemo.sources.removal import note_forgotten

    if not (reader or review or book):
        raise InputError("Name what to forget with --reader, --review or --book.")
    store = Lake(lake).store

    def start() -> "Run":
        from bookemo.flows.removing import forget

        return forget(store.location)

    with as_writer(store.location, "forget"):
        book_ids = [Names(store).find(name, is_exact=True) for name in book or ()]
        note_forgotten(store, readers=reader or (), reviews=review or (), book_ids=book_ids)
        run_flow(start)
