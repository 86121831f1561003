"""What is known of the reader to recommend to: the books that they have, and their stars."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from bookemo.discovery.arrays import positions, strings
from bookemo.discovery.library import Library
from bookemo.errors import InputError, LakeError
from bookemo.lake.writer import reader_key
from bookemo.sources.ids import list_readers, possible_readers, reader_token
from bookemo.tables.catalog import RATINGS, REVIEWS

#: Whose reader ids a known format carries, whatever `--source` called it.
_ISSUERS = {"amazon", "goodreads", "ucsd"}


@dataclass(frozen=True)
class Taste:
    #: Stars by row of `books`; 0 for a book that they have but did not rate.
    stars: dict[int, float] = field(default_factory=dict)
    #: Their row among the lake's readers, if they are one.
    reader: int | None = None


def taste_of(
    library: Library,
    *,
    like: Sequence[str] = (),
    dislike: Sequence[str] = (),
    reader: str | None = None,
    export: Path | None = None,
) -> Taste:
    """What is named outright overrules the reader's or the export's stars."""
    if not (like or dislike or reader or export):
        raise InputError("Say what you like: --like BOOK, --reader ID or --from EXPORT.csv.")
    stars: dict[int, float] = {}
    row = _find_reader(library, reader.strip()) if reader else None
    if row is not None:
        books, given = library.stars.row(row)
        stars |= zip(books.tolist(), given.tolist(), strict=True)
    if export:
        from bookemo.discovery.lists import read_books

        stars |= read_books(library, export)
    liked, disliked = library.named(like).tolist(), library.named(dislike).tolist()
    if both := sorted(set(liked) & set(disliked)):
        raise InputError(f'"{library.title(both[0])}" is both liked and disliked. Leave one out.')
    return Taste(stars | dict.fromkeys(liked, 5.0) | dict.fromkeys(disliked, 1.0), row)


def _find_reader(library: Library, name: str) -> int:
    """By `reader_id`, or, where the lake has its key, by the source's own id or name."""
    store, token = library.store, None
    with suppress(LakeError):  # a snapshot has no key
        token = reader_token(reader_key(store), name)
    sources = {shard.source for table in (REVIEWS, RATINGS) for shard in store.shards(table)}
    possible = possible_readers(name, token, sources | _ISSUERS)
    rows = np.flatnonzero(positions(library.reader_ids, strings(possible)) >= 0).tolist()
    if not rows:
        raise InputError(
            f"{store.location} has no such reader. Give a `reader_id` of the table `readers`, or "
            "the id that their source knows them by."
        )
    if len(rows) > 1:
        found = list_readers((library.reader_ids[row].as_py() for row in rows), possible)
        raise InputError(
            f"Several sources have a reader of that name: {found}. Give the id in brackets."
        )
    return int(rows[0])
