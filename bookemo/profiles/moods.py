"""Give each book the one word that best tells it from other books."""

import numpy as np

from bookemo.profiles.shares import Floats, Shares, effect
from bookemo.profiles.words import MOODS, NO_MOOD
from bookemo.tables.reactions import REACTIONS

#: Scored reviews from which a book has a mood. With 20, a share of a third is known to ±0.2.
MOOD_REVIEWS = 20
#: One reader is an anecdote.
MOOD_READERS = 2
#: A mood that takes more of a lake than this no longer tells its books apart.
MOOD_CROWD = 0.3
#: A book leaves a crowded mood only for another that is at least this part as strong.
NEARLY_AS_TRUE = 0.6

MOOD_COLUMNS = np.array([REACTIONS.index(mood.reaction) for mood in MOODS])
MOOD_WEIGHTS: Floats = np.array([mood.weight for mood in MOODS])
# A lake of three books cannot keep any mood under 30%.
_CROWD_BOOKS = 10


def mood_profile(shares: Shares, books: np.ndarray, usual: Floats) -> Floats:
    """How far each of the books stands above `usual` in each of `MOODS`."""
    cells = np.ix_(books, MOOD_COLUMNS)
    return effect(shares.share[cells], usual[cells]) * MOOD_WEIGHTS


def choose_moods(shares: Shares, books: np.ndarray, *, is_lake: bool) -> list[str]:
    """The moods of the books at these positions. In a whole lake, crowded moods are thinned."""
    # Against the lake alone, no book in a lake of comedies would be funny.
    strength = mood_profile(shares, books, (shares.expected + shares.reference) / 2)
    hits = shares.hits[np.ix_(books, MOOD_COLUMNS)]
    least = np.array([mood.least_share for mood in MOODS]) * shares.votes[books]
    strength[hits < np.maximum(MOOD_READERS, least)] = -np.inf
    chosen = np.where(np.isfinite(strength).any(axis=1), strength.argmax(axis=1), len(MOODS))
    if is_lake and len(books) >= _CROWD_BOOKS:
        _thin_crowds(chosen, strength)
    names = [*(mood.name for mood in MOODS), NO_MOOD]
    return [names[mood] for mood in chosen]


def _thin_crowds(chosen: np.ndarray, strength: Floats) -> None:
    """Move the closest calls of each crowded mood to their next mood that has room."""
    room = int(MOOD_CROWD * len(chosen))
    counts = np.bincount(chosen, minlength=len(MOODS))[: len(MOODS)]
    for mood in np.flatnonzero(counts > room):
        books = np.flatnonzero(chosen == mood)
        lead = strength[books, mood] - np.sort(strength[books], axis=1)[:, -2]
        for book in books[np.argsort(lead, kind="stable")]:
            if counts[mood] <= room:
                break
            best, others = strength[book, mood], np.where(counts < room, strength[book], -np.inf)
            if others.max() >= best - (1 - NEARLY_AS_TRUE) * abs(best):
                chosen[book] = others.argmax()
                counts[mood] -= 1
                counts[chosen[book]] += 1
