"""What a book is without its reviews: TF-IDF weights of its genres, words, title and authors."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from importlib.resources import files

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bookemo.discovery.arrays import Floats, Integers, strings
from bookemo.discovery.sparse import SPARSE_COLUMNS, Sparse
from bookemo.discovery.steps import Step, Steps, batches
from bookemo.lake.store import Store
from bookemo.sources.genres import genre_key
from bookemo.sources.titles import fold
from bookemo.tables.catalog import BOOKS
from bookemo.tables.columns import TEXT, Column
from bookemo.tables.table import Table

#: A book keeps its heaviest terms of each kind. More did not improve recommendations.
TERMS_KEPT = 48
#: Each book is taken to have one more term, as rare as one book in seven, that matches nothing.
#: Otherwise two books known only as "fiction" would be a perfect match in genre.
_UNKNOWN_WEIGHT = 2
_WORD = re.compile(r"[^\W\d_]{3,40}")
_CONTRACTION = re.compile(r"['’]\w{1,2}\b")


class Kind(IntEnum):
    GENRE = 0
    WORD = 1
    TITLE = 2
    AUTHOR = 3


_BOOK_TERMS = Table("_steps/book_terms", "row of `books`", SPARSE_COLUMNS)
_TERMS = Table(
    "_steps/terms",
    "genre, word or author",
    (Column("kind", pa.int8(), "Which of them."), Column("term_key", TEXT, "Its one spelling.")),
)


@dataclass(frozen=True)
class Terms:
    #: Books by terms. A book's terms of one kind have a length of at most 1.
    matrix: Sparse
    kinds: Integers
    names: pa.ChunkedArray

    def of(self, book: int, kind: Kind) -> dict[int, float]:
        terms, weights = self.matrix.row(book)
        is_kind = self.kinds[terms] == kind
        return dict(zip(terms[is_kind].tolist(), weights[is_kind].tolist(), strict=True))

    def shared(self, book: int, other: int, kind: Kind) -> tuple[float, list[str]]:
        """Their cosine, and the terms behind it, the most telling first."""
        ours, theirs = self.of(book, kind), self.of(other, kind)
        products = {term: weight * theirs[term] for term, weight in ours.items() if term in theirs}
        terms = sorted(products, key=lambda term: -products[term])
        return sum(products.values()), [self.names[term].as_py() for term in terms]

    def only(self, kind: Kind) -> Sparse:
        """Whether each book has each term of one kind."""
        matrix = self.matrix.where((self.kinds == kind)[self.matrix.columns])
        return matrix.with_values(np.ones_like(matrix.values))


@cache
def _stop_words() -> frozenset[str]:
    lists = (files("bookemo.text") / "stop_words.txt", files(__package__) / "blurb_words.txt")
    lines = (line for file in lists for line in file.read_text("utf-8").splitlines())
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def _words(token: str) -> list[str]:
    words = _WORD.findall(fold(_CONTRACTION.sub("", token)))
    return [word for word in words if word not in _stop_words()]


def author_terms(name: str) -> list[str]:
    """The whole name: across a catalogue, a surname and an initial fit many people."""
    return [key] if (key := "".join(filter(str.isalnum, fold(name)))) else []


class _Counter:
    """Counts one kind of term. Python sees each distinct token once; Arrow does the rest."""

    def __init__(self, terms_of: Callable[[str], list[str]]) -> None:
        self.ids: dict[str, int] = {}
        self._batches: list[Sparse] = []
        self._ids_of = cache(
            lambda token: [self.ids.setdefault(term, len(self.ids)) for term in terms_of(token)]
        )

    def add(self, lists: pa.Array) -> None:
        tokens = pc.dictionary_encode(pc.list_flatten(lists), null_encoding="encode")
        ids = [self._ids_of(token or "") for token in tokens.dictionary.to_pylist()]
        flat = np.array([term for terms in ids for term in terms], np.int64)
        by_token = Sparse(np.cumsum([0, *map(len, ids)]), flat, np.zeros(len(flat), np.float32), 0)
        found = by_token.take(tokens.indices.to_numpy())
        books = pc.list_parent_indices(lists).to_numpy()[found.rows]
        pairs, counts = np.unique(books << 32 | found.columns, return_counts=True)
        terms = (pairs & 0xFFFFFFFF).astype(np.int32)
        self._batches.append(
            Sparse.of_entries(pairs >> 32, terms, counts.astype(np.float32), (len(lists), 0))
        )

    def weighted(self, *, keeps_lone_terms: bool) -> Iterator[Sparse]:
        """Batch by batch. A term of one book alone matches nothing, and would crowd out others."""
        spread = np.zeros(len(self.ids))
        for batch in self._batches:
            spread += np.bincount(batch.columns, minlength=len(spread))
        rarity = np.log((1 + sum(map(len, self._batches))) / spread).astype(np.float32)
        while self._batches:
            batch = self._batches.pop(0)
            batch = batch.with_values((1 + np.log(batch.values)) * rarity[batch.columns])
            whole = _lengths(batch)
            batch = batch.where(spread[batch.columns] > (0 if keeps_lone_terms else 1))
            batch = batch.heaviest(TERMS_KEPT)
            yield batch.with_values(batch.values / whole[batch.rows])


def _lengths(matrix: Sparse) -> Floats:
    squares = np.bincount(matrix.rows, matrix.values**2, len(matrix))
    return np.sqrt(squares + _UNKNOWN_WEIGHT**2).astype(np.float32)


def _make(store: Store) -> tuple[pa.Table, pa.Table]:
    genres = _Counter(lambda genre: [key] if (key := genre_key(genre)) else [])
    counters = [genres, _Counter(_words), _Counter(_words), _Counter(author_terms)]
    for batch in batches(store, BOOKS, ["genres", "description", "title", "authors"]):
        for counter, column in zip(counters, batch.columns, strict=True):
            is_text = pa.types.is_string(column.type)
            counter.add(pc.utf8_split_whitespace(column) if is_text else column)
    sizes = [len(counter.ids) for counter in counters]
    firsts, made = np.cumsum([0, *sizes]), []
    weighted = (counter.weighted(keeps_lone_terms=counter is genres) for counter in counters)
    for parts in zip(*weighted, strict=True):
        rows = np.concatenate([part.rows for part in parts])
        order = np.argsort(rows, kind="stable")
        terms = np.concatenate([part.columns + firsts[kind] for kind, part in enumerate(parts)])
        weights = np.concatenate([part.values for part in parts])
        matrix = Sparse.of_entries(rows, terms[order], weights[order], (len(parts[0]), 0))
        made.append(pa.record_batch(matrix.as_columns(), schema=_BOOK_TERMS.schema))
    names = strings(name for counter in counters for name in counter.ids)
    kinds = np.repeat(list(Kind), sizes).astype(np.int8)
    book_terms = pa.Table.from_batches(made, _BOOK_TERMS.schema)
    return book_terms, pa.table([kinds, names], schema=_TERMS.schema)


TERMS_STEP = Step((_BOOK_TERMS, _TERMS), (BOOKS,), _make)


def load_terms(steps: Steps) -> Terms:
    books, terms = steps.load(TERMS_STEP)
    matrix = Sparse.of_table(books, len(terms))
    return Terms(matrix, terms["kind"].to_numpy(), terms["term_key"])
