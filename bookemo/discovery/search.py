"""Rank books, or genres, by more of some qualities and less of others."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from bookemo.discovery import reasons
from bookemo.discovery.arrays import Flags, Floats, Integers
from bookemo.discovery.library import PLACES, Found, Library
from bookemo.discovery.likeness import Likeness
from bookemo.discovery.qualities import Quality, measure_quality, quality_names
from bookemo.discovery.terms import Kind
from bookemo.errors import InputError
from bookemo.sources.genres import genre_key
from bookemo.tables.reactions import REACTIONS

#: A genre is ranked from this many books, and shrunk as if so many usual ones were added.
GENRE_BOOKS = 3
#: Beside a liked book, going this many standard deviations the wanted way is change enough.
#: Without a cap, "like this but less bleak" would give the lake's comedies, however unlike.
_CHANGE_ENOUGH = 2
_GENRES_NAMED = 10

Wishes = list[tuple[int, Quality]]


@dataclass(frozen=True)
class FoundGenre:
    genre: str
    book_count: int
    score: float
    reasons: list[str]


def find_books(
    library: Library, wishes: Wishes, like: Sequence[str], allowed: Flags, top: int
) -> list[Found]:
    liked = library.named(like)
    told = tuple(REACTIONS.index(wish.name) for _, wish in wishes if wish.name in REACTIONS)
    if len(liked):
        scores = _like_but(library, liked, wishes, told)
        scores[liked] = np.nan
    else:
        scores = _wished(wishes) if wishes else library.standing

    def explain(book: int) -> list[str]:
        said = [_told(library, quality, book, liked) for _, quality in wishes]
        if len(liked):
            nearest = liked[library.likeness.among(np.append(book, liked))[0, 1:].argmax()]
            shared = reasons.in_common(library, nearest, book, told)
            said += reasons.about(library, nearest, shared) if len(liked) > 1 else shared
        return said or [reasons.NOTHING_SHARED if len(liked) else "it fits, and is widely read"]

    return [
        library.found(book, scores[book], explain(book))
        for book in library.best(scores, allowed, top)
    ]


def rank_genres(library: Library, wishes: Wishes, allowed: Flags, top: int) -> list[FoundGenre]:
    """Each book counts once in each of its genres, however many reviews it has."""
    if not wishes:
        raise InputError("Say what to rank genres by, as in --more absorption or --less tone.")
    scores, has = _wished(wishes), library.terms.only(Kind.GENRE)
    counted = allowed & np.isfinite(scores)
    counts = has.summed(counted.astype(float))

    def totals(values: Floats) -> Floats:
        return has.summed(np.where(counted, values, 0))

    means = totals(scores) / (counts + GENRE_BOOKS)
    ranked = np.flatnonzero(counts >= GENRE_BOOKS)
    if not len(ranked):
        library.on_note(f"No genre has {GENRE_BOOKS} books that can be ranked by this.")
    sums = [(quality, totals(quality.values), totals(quality.usual)) for _, quality in wishes]
    return [
        FoundGenre(
            library.terms.names[genre].as_py(),
            int(counts[genre]),
            round(float(means[genre]), PLACES),
            [
                f"{quality.told(values[genre] / counts[genre])} over {counts[genre]:.0f} books, "
                f"usually {quality.number(usual[genre] / counts[genre])}"
                for quality, values, usual in sums
            ],
        )
        for genre in ranked[np.argsort(-means[ranked], kind="stable")][:top].tolist()
    ]


def of_genres(library: Library, genres: Sequence[str]) -> Flags:
    """The books that have them all."""
    allowed = np.ones(len(library), bool)
    if not genres:
        return allowed
    terms = library.terms
    known = terms.names.slice(0, int(np.sum(terms.kinds == Kind.GENRE))).to_pylist()
    for genre in genres:
        if (key := genre_key(genre)) not in known:
            raise InputError(
                f'No book in {library.store.location} has the genre "{genre}". '
                + _genre_advice(key, known)
            )
        allowed &= terms.matrix.times(np.arange(terms.matrix.width) == known.index(key)) > 0
    return allowed


def _genre_advice(key: str, known: list[str]) -> str:
    if not known:
        return "None has genres yet: import a list of books."
    if near := get_close_matches(key[:100], known):
        return f"Did you mean {' or '.join(near)}?"
    return f"Its genres include {', '.join(known[:_GENRES_NAMED])}."


def wishes_of(library: Library, more: Sequence[str], less: Sequence[str]) -> Wishes:
    wanted = {1: quality_names(more), -1: quality_names(less)}
    if both := sorted(set(wanted[1]) & set(wanted[-1])):
        raise InputError(f"{both[0]} is named by both --more and --less. Leave one out.")
    return [(sign, measure_quality(library, n)) for sign, names in wanted.items() for n in names]


def _deviations(sign: int, quality: Quality) -> Floats:
    deviations: Floats = sign * quality.marks / (np.nanstd(quality.marks) or 1)
    return deviations


def _wished(wishes: Wishes) -> Floats:
    """Half the mean and half the worst, so that one wish met twice over does not hide another."""
    met = np.array([_deviations(*wish) for wish in wishes])
    scores: Floats = (met.mean(axis=0) + met.min(axis=0)) / 2
    return scores


def _like_but(library: Library, liked: Integers, wishes: Wishes, told: tuple[int, ...]) -> Floats:
    """Likeness in all else plus the wanted change; NaN for a book that goes the wrong way."""
    likeness = Likeness(library.terms, library.feelings.directions(told))
    scores = likeness.to(liked, np.full(len(liked), 1 / len(liked)))
    if not wishes:
        return scores
    if len(others := np.delete(scores, liked)):
        scores /= others.std() or 1
    for sign, quality in wishes:
        change = _deviations(sign, quality)
        if len(known := liked[np.isfinite(change[liked])]):
            change -= change[known].mean()
            change[sign * quality.values <= sign * quality.values[known].mean()] = np.nan
        scores += np.minimum(change, _CHANGE_ENOUGH) / len(wishes)
    return scores


def _told(library: Library, quality: Quality, book: int, liked: Integers) -> str:
    told = quality.told(quality.values[book])
    if quality.name != "tone":
        told += f" (of {library.feelings.votes[book]:,.0f})"
    if not len(known := liked[np.isfinite(quality.values[liked])]):
        return f"{told}, usually {quality.number(quality.usual[book])}"
    name = library.title(known[0]) if len(known) == 1 else "the books that you like"
    return f"{told}, against {quality.number(quality.values[known].mean())} for {name}"
