"""Say in words what two books have in common."""

import numpy as np

from bookemo.discovery.feelings import EMPHASIS
from bookemo.discovery.library import Library
from bookemo.discovery.terms import Kind, author_terms
from bookemo.profiles.marks import MARK_READERS
from bookemo.profiles.words import WORDS
from bookemo.tables.reactions import REACTIONS

#: Half of Cohen's "small" effect. A share nearer than this to the usual is not worth naming.
_NOTABLE = 0.1
#: About two telling words in common. One is chance.
_NOTABLE_WORDS = 0.03
NOTHING_SHARED = "little is known to be in common; it is the nearest left"


def in_common(library: Library, book: int, other: int, without: tuple[int, ...] = ()) -> list[str]:
    """`other` is the book found. `without` leaves out reactions that are told elsewhere."""
    return [
        *same_feelings(library, book, other, without),
        *same_author(library, book, other),
        *same_genres(library, book, other),
        *same_words(library, book, other, _NOTABLE_WORDS),
    ] or _same_title(library, book, other)


def same_feelings(
    library: Library, book: int, other: int, without: tuple[int, ...] = ()
) -> list[str]:
    feelings = library.feelings
    ours, theirs = feelings.marks[book], feelings.marks[other]
    pair = [book, other]
    # A reaction that a reader or two had, or were expected to have, says nothing of a book.
    readers = np.maximum(feelings.share[pair], feelings.expected[pair]) * feelings.votes[pair, None]
    is_witnessed = (readers.round() >= MARK_READERS).all(axis=0)
    for sign, often in ((1, "more often"), (-1, "less often")):
        both = np.minimum(sign * ours, sign * theirs) * is_witnessed
        both[list(without)] = 0
        telling = np.argsort(-both * EMPHASIS, kind="stable")[:3]
        if shares := [
            f"{WORDS[REACTIONS[at]]} ({feelings.share[other, at]:.0%} here, "
            f"{feelings.share[book, at]:.0%} there)"
            for at in telling
            if both[at] >= _NOTABLE
        ]:
            return [f"readers of both, {often} than usual: {', '.join(shares)}"]
    return []


def same_author(library: Library, book: int, other: int) -> list[str]:
    keys = library.terms.shared(book, other, Kind.AUTHOR)[1]
    authors = library.names.books["authors"][other].as_py() or []
    return [f"both by {name}" for name in authors if set(author_terms(name)) & set(keys)][:1]


def same_genres(library: Library, book: int, other: int) -> list[str]:
    genres = library.terms.shared(book, other, Kind.GENRE)[1]
    return [f"both are {', '.join(genres[:4])}"] if genres else []


def same_words(library: Library, book: int, other: int, least: float = 0) -> list[str]:
    cosine, words = library.terms.shared(book, other, Kind.WORD)
    return [f"both descriptions mention {', '.join(words[:5])}"] if cosine > least else []


def _same_title(library: Library, book: int, other: int) -> list[str]:
    words = library.terms.shared(book, other, Kind.TITLE)[1]
    return [f"both titles have {', '.join(words[:3])}"] if words else []


def about(library: Library, book: int, shared: list[str]) -> list[str]:
    """Name the book that the reasons compare with, where it could be one of several."""
    return [f"like {library.title(book)}: {shared[0]}", *shared[1:]] if shared else []
