"""Place books on a plane, so that those whose readers react alike lie close together."""

import numpy as np

from bookemo.profiles.moods import MOOD_COLUMNS, MOOD_WEIGHTS
from bookemo.profiles.shares import Floats, effect
from bookemo.report.books import Books

#: An end of an axis is named by up to two moods, which have at least this weight in it.
_END_WORDS, _LEAST_LOADING = 2, 0.2
#: Past this many votes a profile is steady, so more give the book no more say in the axes.
_STEADY_VOTES = 50


def place_books(books: Books) -> tuple[Floats, list[dict[str, list[int]]]]:
    """Each book's first two principal components, and the reactions at the ends of each axis."""
    profiles = effect(books.share[:, MOOD_COLUMNS], books.expected[:, MOOD_COLUMNS])
    profiles *= MOOD_WEIGHTS
    weights = np.minimum(books.votes, _STEADY_VOTES)
    profiles -= weights @ profiles / max(weights.sum(), 1)
    axes = np.linalg.eigh(profiles.T * weights @ profiles).eigenvectors.T[:-3:-1]
    # An eigenvector's sign is arbitrary. Fixing it keeps the map from flipping between nights.
    axes = np.array([axis * np.sign(axis[np.abs(axis).argmax()]) for axis in axes])
    return profiles @ axes.T, [{"low": _end(-axis), "high": _end(axis)} for axis in axes]


def _end(axis: Floats) -> list[int]:
    heaviest = np.argsort(-axis)[:_END_WORDS]
    return [int(MOOD_COLUMNS[at]) for at in heaviest if axis[at] >= _LEAST_LOADING]
