"""Place books on a plane, so that those whose readers react alike lie close together."""

import numpy as np

from bookemo.profiles.shares import Reals, effect
from bookemo.profiles.words import MOODS
from bookemo.report.books import Books
from bookemo.tables.reactions import REACTIONS

_COLUMNS = [REACTIONS.index(mood.reaction) for mood in MOODS]
#: An end of an axis is named by up to two moods, which have at least this weight in it.
_END_WORDS, _LEAST_LOADING = 2, 0.2
#: Past this many votes a profile is steady, so more give the book no more say in the axes.
_STEADY_VOTES = 50


def place_books(books: Books) -> tuple[Reals, list[dict[str, list[int]]]]:
    """Each book's first two principal components, and the reactions at the ends of each axis."""
    profiles = effect(books.share[:, _COLUMNS], books.expected[:, _COLUMNS])
    profiles *= [mood.weight for mood in MOODS]
    weights = np.minimum(books.votes, _STEADY_VOTES)
    profiles -= weights @ profiles / max(weights.sum(), 1)
    axes = np.linalg.eigh(profiles.T * weights @ profiles).eigenvectors.T[:-3:-1]
    # An eigenvector's sign is arbitrary. Fixing it keeps the map from flipping between nights.
    axes = np.array([axis * np.sign(axis[np.abs(axis).argmax()]) for axis in axes])
    return profiles @ axes.T, [{"low": _end(-axis), "high": _end(axis)} for axis in axes]


def _end(axis: Reals) -> list[int]:
    return [_COLUMNS[at] for at in np.argsort(-axis)[:_END_WORDS] if axis[at] >= _LEAST_LOADING]
