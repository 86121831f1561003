"""The books most like one book, by the default blend or by one measure."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow.compute as pc

from bookemo.discovery import reasons
from bookemo.discovery.arrays import Flags, Floats, floats, positions
from bookemo.discovery.library import Found, Library
from bookemo.discovery.likeness import Blend, Likeness
from bookemo.discovery.terms import Kind
from bookemo.errors import InputError
from bookemo.tables.catalog import BOOK_PROFILES, BOOKS
from bookemo.tables.reactions import EMOTIONS, LEXICON_COLUMNS

#: Every book's score, NaN where it cannot be compared, and the reasons for any one book.
Measured = tuple[Floats, Callable[[int], list[str]]]

_NUMBERS = ("pages", "published_year", "site_rating", "site_rating_count")


def similar_books(library: Library, name: str, by: str, allowed: Flags, top: int) -> list[Found]:
    wanted = by.strip().lower().removesuffix("s")
    measure = next((m for key, m in MEASURES.items() if key.removesuffix("s") == wanted), None)
    if measure is None:
        raise InputError(f"--by {by}: choose one of {', '.join(MEASURES)}.")
    (book,) = library.named([name]).tolist()
    scores, explain = measure(library, book)
    scores[book] = np.nan
    return [
        library.found(other, scores[other], explain(other) or [reasons.NOTHING_SHARED])
        for other in library.best(scores, allowed, top)
    ]


def _blend(library: Library, book: int) -> Measured:
    scores = library.likeness.to(np.array([book]), np.ones(1))
    return scores, partial(reasons.in_common, library, book)


def _feelings(library: Library, book: int) -> Measured:
    votes, directions = library.feelings.votes, library.feelings.directions()
    _require(library, book, votes[book] > 0, "no scored reviews")
    scores = np.where(votes > 0, directions @ directions[book], np.nan)
    return scores, partial(reasons.same_feelings, library, book)


def _lexicon(library: Library, book: int) -> Measured:
    """The cosine of the summed counts of the paper's 35 emotions."""
    profiles = library.store.read(BOOK_PROFILES, ["book_id", *LEXICON_COLUMNS])
    rows = positions(profiles["book_id"], library.book_ids)
    counts = np.zeros((len(library), len(EMOTIONS)))
    counts[rows[rows >= 0]] = np.nan_to_num([floats(c) for c in profiles.columns[1:]]).T[rows >= 0]
    _require(library, book, counts[book].any(), "no lexicon words in its reviews")
    lengths = np.linalg.norm(counts, axis=1)

    def explain(other: int) -> list[str]:
        both = counts[book] * counts[other]
        names = [EMOTIONS[at].replace("_", " ") for at in np.argsort(-both)[:3] if both[at]]
        return [f"reviews of both use the lexicon's words for {', '.join(names)}"] if names else []

    return counts @ counts[book] / np.where(lengths, lengths * lengths[book], np.nan), explain


def _overlap(library: Library, book: int, kind: Kind) -> tuple[Floats, Floats]:
    """How many terms each book shares with this one, and how many the two have between them."""
    has = library.terms.only(kind)
    wanted = np.zeros(has.width)
    wanted[has.row(book)[0]] = 1
    shared = has.times(wanted)
    return shared, np.diff(has.starts) + wanted.sum() - shared


def _genres(library: Library, book: int) -> Measured:
    """Jaccard's index."""
    _require(library, book, bool(library.terms.of(book, Kind.GENRE)), "no genres")
    shared, either = _overlap(library, book, Kind.GENRE)
    return np.where(shared, shared / either, np.nan), partial(reasons.same_genres, library, book)


def _description(library: Library, book: int) -> Measured:
    has_words = bool(library.terms.of(book, Kind.WORD))
    _require(library, book, has_words, "no description with a word that another has")
    words = Likeness(library.terms, np.zeros((len(library), 0)), Blend(0, {Kind.WORD: 1}))
    scores = words.to(np.array([book]), np.ones(1))
    return np.where(scores, scores, np.nan), partial(reasons.same_words, library, book)


def _metadata(library: Library, book: int) -> Measured:
    """Euclidean distance, as 1 / (1 + distance), over what is known of this book.

    Numbers are standardised, since raw ones leave only the count of ratings to matter.
    """
    rows = library.store.read(BOOKS, [*_NUMBERS, "first_published_year", "publisher"])
    pages, _, rating, count = (floats(rows[name]) for name in _NUMBERS)
    year = floats(pc.coalesce(rows["first_published_year"], rows["published_year"]))
    squares = []
    for values in (np.log(pages), year, rating, np.log1p(count)):
        if np.isfinite(values[book]):
            gaps = (values - values[book]) / (np.nanstd(values) or 1)
            # An unknown value is as far off as two books are on average.
            squares.append(np.nan_to_num(gaps**2, nan=2))
    publishers = pc.utf8_lower(rows["publisher"])
    same_publisher = positions(publishers, publishers.slice(book, 1)) == 0
    if same_publisher[book]:
        squares.append(2.0 * ~same_publisher)
    for kind, is_known in (
        (Kind.GENRE, library.terms.of(book, Kind.GENRE)),
        (Kind.AUTHOR, library.names.books["authors"][book].as_py()),
    ):
        if is_known:
            shared, either = _overlap(library, book, kind)
            squares.append(2 * (1 - shared / either.clip(1)))
    _require(library, book, bool(squares), "no author, genres, publisher, year, pages or rating")

    def explain(other: int) -> list[str]:
        pairs = ((pages, "{:.0f} pages"), (year, "from {:.0f}"), (rating, "rated {:.2f}"))
        return [
            *reasons.same_author(library, book, other),
            *reasons.same_genres(library, book, other),
            *([f"both from {rows['publisher'][other]}"] if same_publisher[other] else []),
            *(
                f"{words.format(values[other])} against {values[book]:g}"
                for values, words in pairs
                if np.isfinite(values[[book, other]]).all()
            ),
        ]

    return 1 / (1 + np.sqrt(np.sum(squares, axis=0))), explain


def _require(library: Library, book: int, is_known: bool | np.bool_, lack: str) -> None:
    if not is_known:
        raise InputError(f'"{library.title(book)}" has {lack}. Leave out --by to use what it has.')


MEASURES: dict[str, Callable[[Library, int], Measured]] = {
    "blend": _blend,
    "feelings": _feelings,
    "lexicon": _lexicon,
    "genres": _genres,
    "description": _description,
    "metadata": _metadata,
}
