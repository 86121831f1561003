"""Read a user's own books: a plain list, a table, or a Goodreads or StoryGraph export."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from bookemo.discovery.arrays import Flags
from bookemo.discovery.library import Library
from bookemo.errors import InputError
from bookemo.sources.files import column_key, open_table, suffix_of
from bookemo.sources.files.streams import open_text
from bookemo.sources.mapping import BOOK_NAMING_FIELDS, FIELDS, ImportOptions, choose_layout
from bookemo.sources.records import Mention
from bookemo.sources.rows import RowReader
from bookemo.sources.web.book_list import parse_line

#: Entries in one list: twice the books of the largest lake that we measure.
LIST_LIMIT = 200_000
_READ = {*BOOK_NAMING_FIELDS, "authors", "stars"}
_NAMING = {alias for field in BOOK_NAMING_FIELDS for alias in FIELDS[field]}

Entry = tuple[str | Mention, float | None]


def books_among(library: Library, path: Path) -> Flags:
    allowed = np.zeros(len(library), bool)
    allowed[list(read_books(library, path, with_stars=False))] = True
    return allowed


def read_books(library: Library, path: Path, *, with_stars: bool = True) -> dict[int, float]:
    """The file's books that the lake has, with their stars; 0 for none."""
    entries = list(islice(_entries(library, path, with_stars=with_stars), LIST_LIMIT + 1))
    if len(entries) > LIST_LIMIT:
        raise InputError(f"{path} lists over {LIST_LIMIT:,} books, which is the limit.")
    book_ids = library.names.match([name for name, _ in entries])
    rows = library.rows(book_id or "" for book_id in book_ids).tolist()
    books: dict[int, float] = {}
    for row, (_, stars) in zip(rows, entries, strict=True):
        if row >= 0:
            books[row] = stars or books.get(row, 0)
    if not books:
        raise InputError(
            f"None of the {len(entries)} entries of {path} names one book of this lake. "
            "Give a title or an ISBN on each line, or a table with a title or ISBN column."
        )
    if missing := [name for row, (name, _) in zip(rows, entries, strict=True) if row < 0]:
        first = missing[0] if isinstance(missing[0], str) else missing[0].title or missing[0].own_id
        library.on_note(
            f"{len(missing)} of the {len(entries)} entries of {path} name no book of this lake, "
            f'or several, and were left out. The first is "{first}".'
        )
    return books


def _entries(library: Library, path: Path, *, with_stars: bool) -> Iterator[Entry]:
    # Reviews and notes are never read, and the other columns cannot be mistaken for anything.
    read = _READ if with_stars else _READ - {"stars"}
    options = ImportOptions(mapping={field: "" for field in FIELDS if field not in read})
    table = open_table(path, is_known=options.is_known)
    if not _NAMING & set(map(column_key, table.columns)):
        if suffix_of(path) in (".xlsx", ".parquet", ".json", ".jsonl", ".ndjson"):
            raise InputError(f'{path} has no column of titles or ISBNs. Name one "title".')
        with open_text(path) as file:
            lines = (parse_line(raw.strip().replace("\t", " - ")) for raw in file)
            yield from ((line.text.replace('"', ""), None) for line in lines if line)
        return
    reader = RowReader(table, choose_layout(table, options), options)
    for row, mention, review in reader:
        if row.fault:
            library.on_note(f"Line {row.line} of {path} was left out: {row.fault}.")
        elif mention.title and mention == Mention(title=mention.title):
            yield mention.title, review.stars
        elif mention.names_a_book:
            yield mention, review.stars
    if count := reader.unreadable["stars"]:
        library.on_note(f"{count} ratings of {path} could not be read, and count as unrated.")
