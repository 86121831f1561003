"""Group books by profile: SVD, then k-means with the k that separates them best."""

import warnings

import numpy as np

from bookemo.profiles.moods import mood_profile
from bookemo.profiles.shares import Floats, Shares
from bookemo.profiles.words import MOODS, NO_MOOD

#: Books from which a lake is clustered, and the fewest that a cluster has on average.
LEAST_BOOKS, BOOKS_PER_CLUSTER = 12, 3
#: More groups than this are no longer an overview.
MOST_CLUSTERS = 12
#: Kaufman and Rousseeuw's mark of a reasonable structure. Below it, a lake of n books gets at
#: least √(n/2) clusters, though that rule asks for no more than `OVERVIEW_CLUSTERS`.
CLEAR_SILHOUETTE, OVERVIEW_CLUSTERS = 0.5, 8
#: The components kept explain this much of the variance.
VARIANCE_KEPT = 0.9
#: The centres are fitted on this many books. Ids are hashes, so the first are a steady sample.
SAMPLE_BOOKS = 1_000
_STARTS = 4
#: A cluster's name has up to three marks, each at least this part of its strongest.
_NAME_MARKS, _MARK_FLOOR = 3, 0.4


def name_clusters(shares: Shares, books: np.ndarray) -> list[str | None]:
    """The clusters of the books at these positions; None in a lake too small or too uniform."""
    profiles = mood_profile(shares, books, shares.expected)
    if len(np.unique(profiles[:SAMPLE_BOOKS].round(2), axis=0)) < 2 or len(books) < LEAST_BOOKS:
        return [None] * len(books)
    labels = _cluster(_reduce(profiles))
    names: dict[int, str] = {}
    for label in np.argsort(-np.bincount(labels), kind="stable")[: len(set(labels))]:
        names[label] = _name(profiles[labels == label].mean(axis=0), set(names.values()))
    return [names[label] for label in labels]


def _reduce(profiles: Floats) -> Floats:
    mean = profiles[:SAMPLE_BOOKS].mean(axis=0)
    _, spread, axes = np.linalg.svd(profiles[:SAMPLE_BOOKS] - mean, full_matrices=False)
    kept = np.searchsorted(np.cumsum(spread**2), VARIANCE_KEPT * np.sum(spread**2)) + 1
    # Rounding hides the last bits, which differ with the number of BLAS threads.
    points: Floats = ((profiles - mean) @ axes[:kept].T).round(6)
    return points


def _cluster(points: Floats) -> np.ndarray:
    from scipy.cluster.vq import kmeans2, vq
    from scipy.spatial.distance import cdist

    sample = points[:SAMPLE_BOOKS]
    distances = cdist(sample, sample)
    most = min(MOST_CLUSTERS, len(sample) // BOOKS_PER_CLUSTER, len(np.unique(sample, axis=0)))
    candidates = []
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of an empty cluster
        for count in range(2, most + 1):
            fits = (kmeans2(sample, count, minit="++", rng=seed) for seed in range(_STARTS))
            candidates.append(min(fits, key=lambda fit: np.sum((sample - fit[0][fit[1]]) ** 2)))
    scores = np.array([_silhouette(distances, labels) for _, labels in candidates]).round(6)
    if scores.max() < CLEAR_SILHOUETTE:
        # Without clear groups the silhouette always favours two: the funny books and the rest.
        least = min(int(np.sqrt(len(sample) / 2)), OVERVIEW_CLUSTERS, most)
        scores[: least - 2] = -1
    return np.asarray(vq(points, candidates[scores.argmax()][0])[0])


def _silhouette(distances: Floats, labels: np.ndarray) -> float:
    """Rousseeuw's mean silhouette. scikit-learn has it, but takes a second to import."""
    members = labels[:, None] == np.unique(labels)
    sizes, totals = members.sum(axis=0), distances @ members
    company = members @ sizes - 1
    within = totals[members] / np.maximum(company, 1)
    nearest = np.where(members, np.inf, totals / sizes).min(axis=1)
    return float(np.mean((company > 0) * (nearest - within) / np.maximum(nearest, within)))


def _name(centre: Floats, taken: set[str]) -> str:
    order = np.argsort(-centre, kind="stable")
    marks = int(np.sum(centre[order[:_NAME_MARKS]] > max(0, _MARK_FLOOR * centre.max())))
    names = (
        ", ".join(MOODS[mood].name for mood in order[:count]) or NO_MOOD
        for count in range(marks, len(order) + 1)
    )
    return next(name for name in names if name not in taken)
