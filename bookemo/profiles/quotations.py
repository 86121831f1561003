"""Choose sentences to quote from their scores and offsets, then fetch only those."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from bookemo.lake.store import Shard, Store
from bookemo.profiles.votes import Integers
from bookemo.tables.catalog import REVIEWS
from bookemo.tables.reactions import REACTIONS

#: A quotation of this many characters says something by itself and fits two lines.
SHORTEST, LONGEST = 50, 170
#: What a sentence's score loses by being e times too short or long, and gains by e times the likes.
_LENGTH_COST, _LIKES_GAIN = 0.25, 0.005


@dataclass(frozen=True)
class Quotation:
    text: str
    review_id: str
    source: str
    stars: float | None


class Sentences:
    """Hands out each book's best sentences, each once, and never a possible spoiler.

    `found` has a row for each reaction in a sentence, whose `review` is a row of `reviews`.
    """

    def __init__(self, reviews: pa.Table, found: pa.Table, camps: Integers) -> None:
        review, start = found["review"].to_numpy(), found["start"].to_numpy()
        length = np.maximum(found["end"].to_numpy() - start, 1)
        merit = (
            found["score"].to_numpy()
            - _LENGTH_COST * np.abs(np.log(length / length.clip(SHORTEST, LONGEST)))
            + _LIKES_GAIN * np.log1p(reviews["like_count"].fill_null(0).to_numpy()[review])
        )
        groups = reviews["book"].to_numpy()[review] * len(REACTIONS) + found["reaction"].to_numpy()
        # Copies of a review have one key, so they are not quoted twice either.
        texts = reviews["copy_key"].fill_null(0).to_numpy()
        texts = np.where(texts == 0, -1 - np.arange(len(texts)), texts)
        rows = np.flatnonzero(_is_safe(reviews, found, texts))
        self._rows = rows[np.lexsort((-merit[rows], groups[rows]))]
        self._groups = groups[self._rows]
        self._camps, self._texts, self._starts = camps[review], texts[review], start
        self._taken: set[tuple[int, int, int]] = set()

    def take(self, book: int, reaction: int, camp: int | None = None) -> int | None:
        """The row of `found` with the best sentence left, if any."""
        group = book * len(REACTIONS) + reaction
        for row in self._rows[slice(*self._groups.searchsorted((group, group + 1)))]:
            sentence = book, int(self._texts[row]), int(self._starts[row])
            if camp in (None, self._camps[row]) and sentence not in self._taken:
                self._taken.add(sentence)
                return int(row)
        return None


def _is_safe(reviews: pa.Table, found: pa.Table, texts: Integers) -> np.ndarray:
    review = found["review"].to_numpy()
    is_flagged = reviews["is_spoiler"].fill_null(False).to_numpy()
    is_spoiler = found["is_spoiler"].fill_null(True).to_numpy() | is_flagged[review]
    has_spoiler = is_flagged | (np.bincount(review[is_spoiler], minlength=len(texts)) > 0)
    # Another source's copy of a review may have lost its flag or markup.
    is_bare_copy = np.isin(texts, texts[has_spoiler]) & ~has_spoiler
    is_barred = is_bare_copy | np.isin(texts, texts[is_flagged]) | reviews["is_stale"].to_numpy()
    return np.asarray(~is_spoiler & ~is_barred[review])


def fetch_quotations(
    store: Store, shards: Sequence[Shard], reviews: pa.Table, found: pa.Table, rows: Sequence[int]
) -> Iterator[tuple[int, Quotation]]:
    """These rows of `found` with their text, reading only the row groups that hold them."""
    chosen = found.take(pa.array(rows, pa.int64()))
    owners = reviews.select(["review_id", "stars", "text_hash", "shard", "row"]).take(chosen[0])
    numbers, places = owners["shard"].to_numpy(), owners["row"].to_numpy()
    facts, starts, ends = owners.to_pylist(), chosen["start"].to_pylist(), chosen["end"].to_pylist()
    for number in np.unique(numbers):
        own = np.flatnonzero(numbers == number)
        for at, (text, text_hash) in _texts(store, shards[number], places, own):
            # The text is missing in a snapshot without it, and differs if a run has just edited it.
            if text and text_hash == facts[at]["text_hash"]:
                sentence = " ".join(text[starts[at] : ends[at]].split())
                review_id, stars = facts[at]["review_id"], facts[at]["stars"]
                yield rows[at], Quotation(sentence, review_id, shards[number].source, stars)


def _texts(
    store: Store, shard: Shard, places: Integers, own: Integers
) -> Iterator[tuple[int, tuple[str | None, int | None]]]:
    with store.open_file(store.path(REVIEWS, shard)) as file:
        first = 0
        for group in range(file.num_row_groups):
            end = first + file.metadata.row_group(group).num_rows
            if len(inside := own[(places[own] >= first) & (places[own] < end)]):
                rows = file.read_row_group(group, ["text", "text_hash"])
                columns = rows.take(places[inside] - first).to_pydict().values()
                yield from zip(inside.tolist(), zip(*columns, strict=True), strict=True)
            first = end
