"""The books most like each book, for `similar_books`, without comparing every pair.

A large lake is cut into groups of books that are near in feelings and genres, several times over,
and each group is compared in full. Books that share rare words or an author are compared too.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from bookemo.discovery.arrays import Floats, Integers, packed, unpacked
from bookemo.discovery.library import PLACES, Library
from bookemo.discovery.likeness import BLEND, Likeness
from bookemo.discovery.sparse import Sparse
from bookemo.discovery.steps import Step
from bookemo.discovery.terms import Kind
from bookemo.lake.store import Store
from bookemo.tables.catalog import BOOK_REACTIONS, BOOKS, SIMILAR_BOOKS
from bookemo.tables.columns import Column
from bookemo.tables.table import Table

NEIGHBOURS = 10
#: Up to this many books, comparing every pair takes no longer than the search would.
EXACT_BOOKS = 2_500
#: Each further cutting costs as much again, and finds fewer new neighbours.
_CUTTINGS, _GROUP_BOOKS = 3, 400
_GENRE_AXES = 24
#: A book is looked up by its heaviest terms, each of which lists its heaviest books.
_LOOKUP_TERMS, _BOOKS_OF_A_TERM, _TERM_MATES = 20, 24, 20
_BATCH_BOOKS = 500

_MATES = Table(
    "_steps/term_mates",
    "row of `books`, in a lake too large to compare every pair",
    (
        Column("mates_key", pa.binary(4 * _TERM_MATES), "Rows that share its rarer terms; or -1."),
        Column("scores_key", pa.binary(4 * _TERM_MATES), "The terms' part of their likeness."),
    ),
)


def _make_mates(store: Store) -> tuple[pa.Table]:
    library = Library(store)
    count = len(library) if len(library) > EXACT_BOOKS else 0
    mates = np.full((count, _TERM_MATES), -1, np.int32)
    scores = np.zeros(mates.shape, np.float32)
    if count:
        _find_mates(library, mates, scores)
    return (pa.table([packed(mates), packed(scores)], schema=_MATES.schema),)


def _find_mates(library: Library, mates: Integers, scores: Floats) -> None:
    from scipy.sparse import csr_array, vstack

    def scipy(matrix: Sparse) -> csr_array:
        parts = matrix.values, matrix.columns, matrix.starts.astype(np.int32)
        return csr_array(parts, shape=(len(matrix), matrix.width), copy=True)

    def ours(matrix: csr_array) -> Sparse:
        return Sparse(matrix.indptr, matrix.indices, matrix.data, matrix.shape[1])

    likeness = Likeness(library.terms, np.zeros((len(library), 0)))
    is_word = library.terms.kinds != Kind.GENRE
    lookups = [
        scipy(terms.where(is_word[terms.columns]).heaviest(_LOOKUP_TERMS))
        for terms in map(likeness.terms_of, _batches(library))
    ]
    lists = scipy(ours(vstack(lookups).T.tocsr()).heaviest(_BOOKS_OF_A_TERM))
    for books, lookup in zip(_batches(library), lookups, strict=True):
        found = ours(lookup @ lists)
        found = found.where(found.columns != books[found.rows]).heaviest(_TERM_MATES)
        cells = books[found.rows], np.arange(len(found.rows)) - found.starts[found.rows]
        mates[cells] = found.columns
        own = scipy(likeness.terms_of(books))[found.rows]
        scores[cells] = own.multiply(scipy(likeness.terms_of(found.columns))).sum(axis=1)


def _batches(library: Library) -> list[Integers]:
    return list(np.array_split(np.arange(len(library)), 1 + len(library) // _BATCH_BOOKS))


MATES_STEP = Step((_MATES,), (BOOKS,), _make_mates)


class _Best:
    """Each book's best neighbours so far, with the keys that rank them."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self.books = np.full((len(library), NEIGHBOURS), -1)
        self.keys = np.full(self.books.shape, -np.inf)

    def offer(self, books: Integers, others: Integers, scores: Floats) -> None:
        keys = self._library.keys(scores, others)
        keys[(others == books[:, None]) | (others < 0)] = -np.inf
        others = np.broadcast_to(others, keys.shape)
        if keys.shape[1] > NEIGHBOURS:
            best = np.argpartition(keys, -NEIGHBOURS)[:, -NEIGHBOURS:]
            others, keys = np.take_along_axis(others, best, 1), np.take_along_axis(keys, best, 1)
        keys[(others[:, :, None] == self.books[books][:, None, :]).any(axis=2)] = -np.inf
        others, keys = np.hstack([self.books[books], others]), np.hstack([self.keys[books], keys])
        best = np.argsort(-keys, kind="stable")[:, :NEIGHBOURS]
        self.books[books] = np.take_along_axis(others, best, 1)
        self.keys[books] = np.take_along_axis(keys, best, 1)


def _make_similar(store: Store) -> tuple[pa.Table]:
    library = Library(store)
    best, everything = _Best(library), np.arange(len(library))
    if len(library) > EXACT_BOOKS:
        _offer_mates(library, best)
    for group in _groups(library) if len(library) > EXACT_BOOKS else [everything]:
        best.offer(group, group[None, :], library.likeness.among(group))
    books, ranks = np.nonzero(np.isfinite(best.keys))
    columns = [
        library.book_ids.take(books),
        library.book_ids.take(best.books[books, ranks]),
        ranks + 1,
        (np.floor(best.keys[books, ranks]) / 10**PLACES).clip(-1, 1),
    ]
    return (pa.table(columns, schema=SIMILAR_BOOKS.schema),)


SIMILAR_STEP = Step((SIMILAR_BOOKS,), (BOOKS, BOOK_REACTIONS), _make_similar)


def _offer_mates(library: Library, best: _Best) -> None:
    (rows,) = library.steps.load(MATES_STEP)
    mates, scores = unpacked(rows["mates_key"], np.int32), unpacked(rows["scores_key"], np.float32)
    feelings = library.likeness.feelings
    for books in _batches(library):
        felt = np.einsum("ik,ijk->ij", feelings[books], feelings[mates[books]])
        best.offer(books, mates[books], scores[books] + felt)


def _groups(library: Library) -> Iterator[Integers]:
    random = np.random.default_rng(0)
    points = np.hstack([library.likeness.feelings, _genre_points(library, random)])
    pending: list[Integers] = [np.arange(len(library))] * _CUTTINGS
    while pending:
        books = pending.pop()
        if len(books) <= _GROUP_BOOKS:
            yield books
            continue
        # From a random direction towards the widest, but not so far that every cutting is alike.
        near = points[books]
        near -= near.mean(axis=0)
        axis = random.standard_normal(points.shape[1], np.float32)
        for _ in range(2):
            axis = (near @ axis) @ near
            axis /= max(np.linalg.norm(axis), 1e-9)
        order = np.argsort((near @ axis).round(PLACES), kind="stable")
        parts = -(-len(books) // _GROUP_BOOKS)
        pending += np.split(books[order], [len(books) * (parts // 2) // parts])


def _genre_points(library: Library, random: np.random.Generator) -> Floats:
    """A random projection, which roughly keeps the distances between books."""
    terms = library.terms
    genres = terms.matrix.where((terms.kinds == Kind.GENRE)[terms.matrix.columns])
    size = np.sqrt(BLEND.terms[Kind.GENRE] / _GENRE_AXES)
    count = genres.columns.max(initial=0) + 1
    axes = [genres.times(random.choice([-size, size], count)) for _ in range(_GENRE_AXES)]
    return np.array(axes, np.float32).T
