"""The Python interface: `bookemo.score` and `bookemo.Lake`. Methods import what they need."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from datetime import date
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any
from warnings import warn

from bookemo.errors import InputError
from bookemo.lake.store import Store
from bookemo.settings import load_settings

if TYPE_CHECKING:
    import pandas as pd


def score(
    texts: str | Iterable[str | None],
    *,
    lexicon: str | PathLike[str] | None = None,
    workers: int | None = None,
) -> "pd.DataFrame":
    """A row for each text, in order, with the columns of `review_scores`.

    Scores are null for a text that is missing or has no English. Many texts use every core.
    """
    import pandas as pd

    from bookemo.scoring.lexicon import read_lexicon
    from bookemo.scoring.texts import score_texts

    if isinstance(texts, pd.DataFrame):
        raise InputError("bookemo.score takes texts, not a table. Pass its column of texts.")
    given = [texts] if isinstance(texts, str) else texts
    scores = score_texts(
        (text if isinstance(text, str) else None if pd.isna(text) else str(text) for text in given),
        read_lexicon(Path(lexicon)) if lexicon else None,
        workers=workers,
    )
    frame: pd.DataFrame = scores.to_pandas(use_threads=False)  # they only slow a few rows down
    return frame.set_axis(texts.index) if isinstance(texts, pd.Series) else frame


class Lake:
    """A lake to read. Each method returns what its command prints with `--json`."""

    def __init__(self, path: str | PathLike[str] | None = None) -> None:
        self.store = Store.open(load_settings().lake if path is None else path)

    def __repr__(self) -> str:
        return f"Lake({self.store.location!r})"

    def table(self, name: str) -> "pd.DataFrame":
        """A whole table, such as `book_profiles`."""
        from bookemo.tables.catalog import PUBLIC_TABLES

        tables = {table.name: table for table in PUBLIC_TABLES}
        if name not in tables:
            raise InputError(f'There is no table "{name}". The tables are {", ".join(tables)}.')
        partition = ["source", "shard"] if tables[name].is_sharded else []
        rows = self.store.read(tables[name], tables[name].schema.names + partition)
        frame: pd.DataFrame = rows.to_pandas()
        return frame

    def status(
        self, *, max_age: str | None = None, of: str | None = None, deep: bool = False
    ) -> dict[str, Any]:
        """Row counts, what is stale, the last runs, and `problems`: none if all is well."""
        from bookemo.status import lake_status

        return lake_status(self.store, max_age=max_age, of=of, deep=deep)

    def show(
        self,
        book: str,
        *,
        since: str | date | None = None,
        until: str | date | None = None,
        source: str | Sequence[str] | None = None,
        advance_copies: bool = True,
    ) -> dict[str, Any]:
        """A book's profile, what sets it apart with quotations, and fans against critics."""
        from bookemo.discovery.naming import find_book
        from bookemo.profiles.selection import select
        from bookemo.profiles.view import view_book

        selection = select(self.store, since, until, source, advance_copies)
        return view_book(self.store, find_book(self.store, book), selection)

    def compare(
        self,
        *books: str | Iterable[str],
        out: str | PathLike[str] | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
        source: str | Sequence[str] | None = None,
        advance_copies: bool = True,
    ) -> dict[str, Any]:
        """The first book against the others, or else those most like it. `out` gets a page."""
        from bookemo.discovery.naming import Names
        from bookemo.profiles.comparison import compare_books
        from bookemo.profiles.selection import select

        selection = select(self.store, since, until, source, advance_copies)
        names = [name for book in books for name in ([book] if isinstance(book, str) else book)]
        comparison = compare_books(self.store, list(map(Names(self.store).find, names)), selection)
        if out is not None:
            from bookemo.report.comparison import write_comparison

            write_comparison(comparison, Path(out))
        return asdict(comparison)

    def export(
        self,
        out: str | PathLike[str],
        *,
        format: str = "csv",
        tables: str | Sequence[str] = (),
        text: bool = True,
        readers: bool = True,
        since: str | date | None = None,
        until: str | date | None = None,
        source: str | Sequence[str] | None = None,
        advance_copies: bool = True,
    ) -> dict[str, Any]:
        """Write CSV files, or with `format="parquet"` a frozen snapshot. Returns the manifest."""
        from bookemo.export.extract import Extract
        from bookemo.export.folder import export_lake
        from bookemo.profiles.selection import select

        selection = select(self.store, since, until, source, advance_copies)
        names = [tables] if isinstance(tables, str) else tables
        return export_lake(
            Extract(self.store, selection, text, readers), _local(out), format, names
        )

    def similar(
        self,
        book: str,
        *,
        by: str = "blend",
        genre: str | Iterable[str] = (),
        among: str | PathLike[str] | None = None,
        top: int = 10,
        on_note: Callable[[str], object] = warn,
    ) -> list[dict[str, Any]]:
        """The books most like one. `on_note` hears of entries of a file that were left out."""
        from bookemo.discovery.questions import Question

        return Question(self.store, genre, among, top, on_note).similar(book, by)

    def find(
        self,
        *,
        more: str | Iterable[str] = (),
        less: str | Iterable[str] = (),
        like: str | Iterable[str] = (),
        genre: str | Iterable[str] = (),
        among: str | PathLike[str] | None = None,
        rank: str = "books",
        top: int = 10,
        on_note: Callable[[str], object] = warn,
    ) -> list[dict[str, Any]]:
        """Books, or with `rank="genres"` genres, by reactions, "absorption" or "tone"."""
        from bookemo.discovery.questions import Question

        return Question(self.store, genre, among, top, on_note).find(more, less, like, rank)

    def recommend(
        self,
        *,
        like: str | Iterable[str] = (),
        dislike: str | Iterable[str] = (),
        reader: str | None = None,
        export: str | PathLike[str] | None = None,
        genre: str | Iterable[str] = (),
        among: str | PathLike[str] | None = None,
        like_minded: bool = False,
        top: int = 10,
        on_note: Callable[[str], object] = warn,
    ) -> list[dict[str, Any]]:
        """Books that the reader does not have yet, or the readers who feel most like them."""
        from bookemo.discovery.questions import Question

        question = Question(self.store, genre, among, top, on_note)
        return question.recommend(like, dislike, reader, export, like_minded=like_minded)

    def report(self, out: str | PathLike[str] | None = None) -> dict[str, str]:
        """Write the static site. `path` is its first page, and `url` opens that in a browser."""
        from bookemo.report.site import write_report

        index = write_report(self.store, load_settings(report=out and _local(out)).report)
        return {"path": str(index), "url": index.as_uri()}


def _local(out: str | PathLike[str]) -> Path:
    if (path := Path(out)).parts[:1] == ("s3:",):
        raise InputError(f"Exports and reports are written to a local folder, not to {out}.")
    return path
