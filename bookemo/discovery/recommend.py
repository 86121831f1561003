"""Recommend books from what other readers rated, and from content where they rated little.

EASE (Steck, 2019) needs the inverse of a books-by-books matrix, which no large lake can hold. So
it is solved for each question, over the reader's books and those that their neighbours have most.
The settings here were chosen on the validation split of `benchmarks/recommendations.py`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bookemo.discovery import reasons
from bookemo.discovery.arrays import Flags, Floats, Integers
from bookemo.discovery.library import Found, Library
from bookemo.discovery.likeness import BLEND, Likeness
from bookemo.discovery.sparse import Sparse
from bookemo.discovery.taste import Taste

#: By whole stars, from unrated to five. Even a book rated low shows what its reader picks up.
READ_WEIGHTS = np.array([0.8, 0.7, 0.7, 0.9, 1, 1], np.float32)
#: The same for the one who asks, whose one star must push its like away.
ASKED_WEIGHTS = np.array([0.5, -0.2, 0.3, 0.85, 1, 1])
#: A dislike says more about what a book is like than about who else reads it.
DISLIKE_IN_CONTENT = 3
#: The most books that EASE is solved over, of the reader's own and in all: about 40 ms.
OWN_BOOKS, SOLVED_BOOKS = 200, 600
#: EASE's penalty, to which each book adds its own count of readers.
PENALTY = 120
#: Someone who reads everything says little about any two books, by this power of their number.
DAMPING, USUAL_BOOKS = 0.25, 8
#: How much the nearest readers' votes add, as a part of EASE's best score.
NEIGHBOUR_WEIGHT = 0.3
#: The weight of content for books that many have rated, and what it gains where nobody has.
CONTENT_WEIGHT, COLD_WEIGHT = 0.05, 0.7
#: A book with this many readers is halfway between the two.
HALF_WARM_READERS = 1
#: Content is fitted, by ridge regression, to the reader's stars plus this many times EASE's scores.
EASE_IN_CONTENT, CONTENT_PENALTY = 3, 1
#: Next reads follow genres and authors more than they follow feelings.
CONTENT = BLEND._replace(feelings=0.02)
#: Enough to order books that nothing else tells apart.
_POPULAR_WEIGHT = 0.001
#: A reason says that a reader liked a book from this many stars.
_LIKED_STARS = 4


@dataclass(frozen=True)
class _Solved:
    #: In order.
    books: Integers
    #: What having each book adds to the score of each.
    ease: Floats
    #: Turns scores of the books into weights on their content.
    ridge: Floats


class Recommender:
    def __init__(self, library: Library) -> None:
        self._library = library
        stars = library.stars
        lengths = np.diff(stars.starts)
        # A reader of one book links it to no other.
        self._reader_rows = np.flatnonzero(lengths > 1)
        self._stars, self._lengths = stars.take(self._reader_rows), lengths[self._reader_rows]
        self._read = self._stars.with_values(READ_WEIGHTS[_whole(self._stars.values)])
        self._readers = np.bincount(self._read.columns, minlength=len(library))
        self._solved = _Solved(np.full(1, -1), np.empty((1, 1)), np.empty((1, 1)))

    @cached_property
    def _content(self) -> Likeness:
        return Likeness(self._library.terms, self._library.feelings.directions(), CONTENT)

    def recommend(self, taste: Taste, allowed: Flags, top: int) -> list[Found]:
        allowed = allowed.copy()
        allowed[list(taste.stars)] = False
        scores = self.scores(taste, allowed)
        return [
            self._library.found(book, scores[book], self._explain(taste, book))
            for book in self._library.best(scores, allowed, top)
        ]

    def scores(self, taste: Taste, allowed: Flags) -> Floats:
        """For every book; those that are not allowed may be scored less well."""
        own, weights = self._weighted(taste)
        votes = self._neighbours_votes(taste, own, weights)
        solved = self._solve(own, votes * allowed)
        places = np.searchsorted(solved.books, own)
        scores = np.zeros(len(self._library))
        scores[solved.books] = weights @ solved.ease[places]

        wanted = EASE_IN_CONTENT * scores[solved.books]
        wanted[places] += np.where(weights < 0, DISLIKE_IN_CONTENT, 1) * weights
        content = self._content.to(solved.books, solved.ridge @ wanted.astype(np.float32))

        votes[own] = 0
        if votes.any():
            scores += NEIGHBOUR_WEIGHT * scores[votes > 0].max(initial=0) * votes / votes.max()
        warmth = self._readers / (self._readers + HALF_WARM_READERS)
        # If the reader's own books are unrated, ratings say nothing about any other book either.
        warmth *= warmth[own].max(initial=0)
        scores += (CONTENT_WEIGHT + COLD_WEIGHT * (1 - warmth) ** 2) * content
        return scores + _POPULAR_WEIGHT * self._library.standing

    def _weighted(self, taste: Taste) -> tuple[Integers, Floats]:
        books = np.array(sorted(taste.stars), np.int64)
        weights = ASKED_WEIGHTS[_whole(np.array([taste.stars[book] for book in books.tolist()]))]
        telling = np.lexsort([-self._readers[books], -np.abs(weights)])[:OWN_BOOKS]
        return books[telling], weights[telling]

    def _neighbours_votes(self, taste: Taste, own: Integers, weights: Floats) -> Floats:
        """What other readers have, each counting by the cube of what they share with this one."""
        wanted = np.zeros(len(self._library))
        wanted[own] = weights
        shared = self._read.times(wanted).clip(0)
        shared[self._reader_rows == taste.reader] = 0
        near = np.flatnonzero(shared)
        return self._read.take(near).summed(shared[near] ** 3 / self._lengths[near])

    def _solve(self, own: Integers, votes: Floats) -> _Solved:
        """A small lake is solved whole, and once for any number of readers."""
        others = np.setdiff1d(np.flatnonzero(self._readers), own)
        others = others[np.lexsort([-self._readers[others], -votes[others]])]
        books = np.union1d(own, others[: SOLVED_BOOKS - len(own)])
        if not np.array_equal(books, self._solved.books):
            kernel = self._content.among(books)
            np.fill_diagonal(kernel, 1 + CONTENT_PENALTY)
            self._solved = _Solved(books, self._ease(books), np.linalg.inv(kernel))
        return self._solved

    def _ease(self, books: Integers) -> Floats:
        places = np.full(len(self._library), -1)
        places[books] = np.arange(len(books))
        read = self._read.where((places >= 0).take(self._read.columns))
        damping = (USUAL_BOOKS / self._lengths[read.rows]).astype(np.float32) ** DAMPING
        gram = Sparse(read.starts, places[read.columns], read.values * damping, len(books)).gram()
        np.fill_diagonal(gram, 2 * gram.diagonal() + PENALTY)
        inverse = np.linalg.inv(gram)
        weights = -inverse / inverse.diagonal()
        np.fill_diagonal(weights, 0)
        return weights

    def _explain(self, taste: Taste, book: int) -> list[str]:
        library, solved, said = self._library, self._solved, []
        own, weights = self._weighted(taste)
        own, weights = own[weights > 0], weights[weights > 0]
        if not len(own):
            return ["it is among the least like what you disliked"]
        parts = weights * solved.ease[np.searchsorted(solved.books, own)][
            :, solved.books == book
        ].sum(axis=1)
        for at in np.argsort(-parts, kind="stable")[:2]:
            if parts[at] > 0 and (both := self._both(own[at], book)):
                said.append(f"{both} {library.title(own[at])}")
        nearest = own[self._content.among(np.append(book, own))[0, 1:].argmax()]
        said += reasons.about(library, nearest, reasons.in_common(library, nearest, book))
        return said or [reasons.NOTHING_SHARED]

    def _both(self, book: int, other: int) -> str:
        ours, theirs = (self._stars.where(self._stars.columns == each) for each in (book, other))
        stars = np.minimum(
            ours.values[np.isin(ours.rows, theirs.rows)],
            theirs.values[np.isin(theirs.rows, ours.rows)],
        )
        fans = np.sum(stars >= _LIKED_STARS)
        count, verb = (fans, "liked") if fans else (len(stars), "read")
        return f"{count} reader{'s' * int(count > 1)} {verb} both this and" if count else ""


def _whole(stars: Floats) -> Integers:
    """Half stars round up, and the least rating is one star, since 0 stands for none."""
    return np.where(stars > 0, np.floor(stars + 0.5).clip(1), 0).astype(np.int64)
