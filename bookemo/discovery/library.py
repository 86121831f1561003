"""A lake's books as rows of arrays, each loaded when a question first needs it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from bookemo.discovery.arrays import Flags, Floats, Integers, floats, positions, strings
from bookemo.discovery.feelings import Feelings, load_feelings
from bookemo.discovery.likeness import Likeness
from bookemo.discovery.naming import Names
from bookemo.discovery.sparse import Sparse
from bookemo.discovery.stars import load_reader_ids, load_stars
from bookemo.discovery.steps import Steps
from bookemo.discovery.terms import Terms, load_terms
from bookemo.lake.store import Store
from bookemo.tables.catalog import BOOKS

#: Scores are compared and given to this many places. Further ones vary with the BLAS in use.
PLACES = 4


@dataclass(frozen=True)
class Found:
    book_id: str
    title: str | None
    authors: list[str]
    score: float
    reasons: list[str]


class Library:
    def __init__(self, store: Store, on_note: Callable[[str], object] = lambda note: None) -> None:
        """`on_note` hears what a user should know beside an answer, such as books not found."""
        self.store, self.on_note = store, on_note
        self.steps, self.names = Steps(store), Names(store)
        self.book_ids = self.names.books["book_id"]

    def __len__(self) -> int:
        return len(self.book_ids)

    @cached_property
    def terms(self) -> Terms:
        return load_terms(self.steps)

    @cached_property
    def feelings(self) -> Feelings:
        return load_feelings(self.steps)

    @cached_property
    def stars(self) -> Sparse:
        return load_stars(self.steps, len(self))

    @cached_property
    def reader_ids(self) -> pa.ChunkedArray:
        return load_reader_ids(self.steps)

    @cached_property
    def likeness(self) -> Likeness:
        return Likeness(self.terms, self.feelings.directions())

    @cached_property
    def standing(self) -> Floats:
        """From 0 to under 1, higher for the more read, and never equal: it settles ties."""
        on_site = floats(self.store.read(BOOKS, ["site_rating_count"])["site_rating_count"])
        order = np.argsort(-(self.feelings.votes + np.nan_to_num(on_site)), kind="stable")
        standing = np.empty(len(self))
        standing[order[::-1]] = np.arange(len(self)) / len(self)
        return standing

    def rows(self, book_ids: Iterable[str]) -> Integers:
        """-1 for an id that is not in `books`."""
        return positions(strings(book_ids), self.book_ids)

    def named(self, names: Iterable[str]) -> Integers:
        return self.rows(dict.fromkeys(map(self.names.find, names)))

    def title(self, book: int) -> str:
        return str(self.names.books["title"][book].as_py() or self.book_ids[book])

    def keys(self, scores: Floats, books: Integers) -> Floats:
        """What the books are ranked by."""
        keys: Floats = np.rint(scores * 10**PLACES).astype(np.float64) + self.standing[books]
        return keys

    def best(self, scores: Floats, allowed: Flags, top: int) -> list[int]:
        books = np.flatnonzero(allowed & np.isfinite(scores))
        return list(books[np.argsort(-self.keys(scores[books], books))[:top]].tolist())

    def found(self, book: int, score: float, reasons: list[str]) -> Found:
        (row,) = self.names.books.slice(book, 1).to_pylist()
        score = round(float(score), PLACES) + 0.0
        return Found(row["book_id"], row["title"], row["authors"] or [], score, reasons)
