"""The readers who feel most like a given one."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bookemo.discovery.arrays import Flags, Floats, Integers, floats, positions
from bookemo.discovery.library import PLACES, Library
from bookemo.discovery.sparse import Sparse
from bookemo.discovery.taste import Taste
from bookemo.profiles.words import WORDS
from bookemo.tables.catalog import REVIEW_SCORES, REVIEWS
from bookemo.tables.reactions import FEELINGS, REACTION_THRESHOLD

#: Agreement is averaged as if over this many more books, so one shared book cannot top the list.
_PRIOR_BOOKS = 2
#: Stars this far apart are neither agreement nor disagreement. Two readers at random are 1 apart.
_NEUTRAL_GAP = 1.5


@dataclass(frozen=True)
class FoundReader:
    reader_id: str
    shared_book_count: int
    score: float
    reasons: list[str]


@dataclass(frozen=True)
class _Reviews:
    """The scored reviews that have a reader."""

    readers: Integers
    books: Integers
    #: A row for each of `FEELINGS`.
    felt: Flags


def like_minded_readers(library: Library, taste: Taste, *, top: int = 10) -> list[FoundReader]:
    """By stars and feelings on the books that both have, and by what their reviews feel overall."""
    own = np.full(len(library), np.nan)
    own[list(taste.stars)] = list(taste.stars.values())
    shared = library.stars.where(np.isfinite(own)[library.stars.columns])
    gaps = np.abs(shared.values - own[shared.columns])
    is_rated = (shared.values > 0) & (own[shared.columns] > 0)
    agreement = _per_reader(shared, (1 - gaps / _NEUTRAL_GAP).clip(-1) * is_rated)
    reviews = _read_reviews(library) if taste.reader is not None else None
    if reviews and taste.reader in reviews.readers:
        agreement = (agreement + _agreement_in_feeling(reviews, taste, len(shared))) / 2
    counts = np.diff(shared.starts)
    scores = (agreement / (counts + _PRIOR_BOOKS)).round(PLACES)
    scores[np.arange(len(scores)) == taste.reader] = 0

    def explain(reader: int) -> list[str]:
        books, stars = shared.row(reader)
        said = _feelings_shared(reviews, taste, reader) if reviews else []
        if len(books):
            said.append(f"{len(books)} in common, such as {library.title(books[stars.argmax()])}")
        if (both := (stars > 0) & (own[books] > 0)).any():
            said.append(f"stars {np.abs(stars - own[books])[both].mean():.1f} apart on average")
        return said or ["their reviews leave out the same feelings"]

    best = np.argsort(-scores, kind="stable")[:top]
    return [
        FoundReader(library.reader_ids[at].as_py(), int(counts[at]), float(scores[at]), explain(at))
        for at in best[scores[best] > 0].tolist()
    ]


def _per_reader(matrix: Sparse, values: Floats) -> Floats:
    return np.bincount(matrix.rows, values, len(matrix)).astype(np.float64)


def _read_reviews(library: Library) -> _Reviews | None:
    store, parts, felt = library.store, [], []
    for shard in store.shards(REVIEW_SCORES):
        scores = store.read_file(REVIEW_SCORES, shard, ["review_id", *FEELINGS])
        scores = scores.filter(pc.is_valid(scores[FEELINGS[0]]))
        reviews = store.read_file(REVIEWS, shard, ["review_id", "reader_id", "book_id"])
        at = positions(scores["review_id"], reviews["review_id"])
        parts.append(reviews.take(at[at >= 0]).drop_columns("review_id"))
        felt.append([floats(scores[name])[at >= 0] >= REACTION_THRESHOLD for name in FEELINGS])
    if not parts:
        return None
    rows = pa.concat_tables(parts)
    readers = positions(rows["reader_id"], library.reader_ids)
    books = positions(rows["book_id"], library.book_ids)
    known = (readers >= 0) & (books >= 0)
    return _Reviews(readers[known], books[known], np.hstack(felt)[:, known])


def _agreement_in_feeling(reviews: _Reviews, taste: Taste, reader_count: int) -> Floats:
    """The sum of the cosines on each shared book, and of one over all their reviews."""
    usual = reviews.felt.mean(axis=1, dtype=np.float32)
    is_own = reviews.readers == taste.reader
    own_review = np.full(reviews.books.max() + 1, -1)
    own_review[reviews.books[is_own]] = np.flatnonzero(is_own)
    at = np.flatnonzero(own_review[reviews.books] >= 0)
    at = at[np.unique(reviews.readers[at].astype(np.int64) << 32 | reviews.books[at], True)[1]]
    ours, theirs = (reviews.felt[:, rows].T - usual for rows in (own_review[reviews.books[at]], at))
    on_books = np.bincount(reviews.readers[at], _cosines(ours, theirs), reader_count)

    counts = np.bincount(reviews.readers, minlength=reader_count)
    overall = np.empty((reader_count, len(FEELINGS)), np.float32)
    for column, felt in enumerate(reviews.felt):
        overall[:, column] = (
            np.bincount(reviews.readers, felt, reader_count) - counts * usual[column]
        )
    sure = counts / (counts + _PRIOR_BOOKS)
    agreement: Floats = on_books + sure * _cosines(overall, overall[[taste.reader or 0]])
    return agreement


def _cosines(ours: Floats, theirs: Floats) -> Floats:
    lengths = np.linalg.norm(ours, axis=1) * np.linalg.norm(theirs, axis=1)
    cosines: Floats = (ours * theirs).sum(axis=1) / lengths.clip(1e-6)
    return cosines


def _feelings_shared(reviews: _Reviews, taste: Taste, reader: int) -> list[str]:
    ours, theirs = (reviews.felt[:, reviews.readers == each] for each in (taste.reader, reader))
    if not ours.size or not theirs.size:
        return []
    both = np.minimum(ours.mean(axis=1), theirs.mean(axis=1))
    telling = np.argsort(reviews.felt.mean(axis=1) - both, kind="stable")
    words = [WORDS[FEELINGS[at]] for at in telling if both[at]][:3]
    return [f"in the reviews of both: {', '.join(words)}"] if words else []
