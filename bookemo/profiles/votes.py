"""One reader, one vote: group a book's reviews by who wrote them and by what they repeat."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Integers = NDArray[np.int64]


def vote_of(books: Integers, *keys: pa.ChunkedArray) -> Integers:
    """For each review, the position of the first review of its vote.

    Reviews of one book that share any non-null key are one vote, also through a third review.
    """
    pairs = [_repeats(books, key) for key in keys]
    left, right = (np.concatenate(side) for side in zip(*pairs, strict=True))
    first = np.arange(len(books))
    while (is_apart := first[left] != first[right]).any():
        left, right = left[is_apart], right[is_apart]
        ends = first[left], first[right]
        np.minimum.at(first, np.maximum(*ends), np.minimum(*ends))
        while not np.array_equal(shortened := first[first], first):
            first = shortened
    return first


def _repeats(books: Integers, key: pa.ChunkedArray) -> tuple[Integers, Integers]:
    """Pairs of positions that chain together the reviews with the same book and key."""
    codes = key.combine_chunks().dictionary_encode().indices.fill_null(-1).to_numpy()
    known = np.flatnonzero(codes >= 0)
    both = books[known] * len(books) + codes[known]
    order = np.argsort(both)
    is_repeat = np.diff(both[order]) == 0
    return known[order[:-1][is_repeat]], known[order[1:][is_repeat]]
