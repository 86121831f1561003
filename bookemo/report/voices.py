"""What some books' readers said, packed for voices.js: quotations, camps and years."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bookemo.discovery.arrays import strings
from bookemo.lake.store import Store
from bookemo.profiles.quotations import Quotation
from bookemo.profiles.selection import EVERYTHING
from bookemo.profiles.tally import LENGTHS, length_classes, reviews_of, with_scores
from bookemo.profiles.voices import Camp, read_voices
from bookemo.profiles.votes import vote_of
from bookemo.tables.catalog import REVIEWS
from bookemo.tables.reactions import REACTION_THRESHOLD, REACTIONS

#: A longer sentence is cut, so that a review without full stops is not reprinted whole.
LONGEST_QUOTATION = 400
_PLACES = {name: at for at, name in enumerate(REACTIONS)}
_COLUMNS = ("reader_id", "copy_key", "written_at")
_IS_DATED = pc.field("written_at").is_valid()


def voices_of(store: Store, book_ids: list[str]) -> dict[str, dict[str, Any]]:
    packed: dict[str, dict[str, Any]] = {
        book_id: {
            "quotes": {_PLACES[name]: _quoted(own) for name, own in voices.quotations.items()},
            "fans": _camp(voices.fans),
            "critics": _camp(voices.critics),
            "years": {},
        }
        for book_id, voices in read_voices(store, book_ids).items()
    }
    for book, year, counts in _years(store, strings(book_ids)):
        packed[book_ids[book]]["years"][year] = counts
    return packed


def _quoted(quotation: Quotation) -> list[Any]:
    text = quotation.text
    cut = text if len(text) <= LONGEST_QUOTATION else f"{text[:LONGEST_QUOTATION]}…"
    return [cut, quotation.stars and round(quotation.stars, 1)]


def _camp(camp: Camp) -> list[Any]:
    points = [
        [_PLACES[point.reaction], point.reader_count, point.quotation and _quoted(point.quotation)]
        for point in camp.points
    ]
    return [camp.out_of, points]


def _years(store: Store, book_ids: pa.Array) -> Iterator[tuple[int, int, list[int]]]:
    """A book, a year, and its votes followed by the place and count of each reaction found.

    The places after the reactions' count the votes of each length class.
    """
    if not (ballots := list(_ballots(store, book_ids))):
        return
    # A vote falls in the year of its first review, and expresses what any of its reviews does.
    rows = pa.concat_tables(ballots).sort_by("written_at")
    books, years = rows["book"].to_numpy(), pc.year(rows["written_at"]).to_numpy()
    first = vote_of(books, rows["reader_id"], rows["copy_key"])
    is_first = first == np.arange(len(first))
    flags = np.column_stack([rows[name].to_numpy() for name in REACTIONS])
    np.logical_or.at(flags, first[~is_first], flags[~is_first])
    flags = np.hstack([flags, np.eye(len(LENGTHS), dtype=bool)[length_classes(rows)]])

    votes = np.flatnonzero(is_first)
    votes = votes[np.argsort(books[votes], kind="stable")]
    books, years = books[votes], years[votes]
    starts = np.flatnonzero(np.diff(books, prepend=-1) | np.diff(years, prepend=-1))
    hits = np.add.reduceat(flags[votes], starts, dtype=np.int32)
    group, reaction = np.nonzero(hits)
    pairs = np.column_stack([reaction, hits[group, reaction]]).ravel().tolist()
    ends = (2 * np.searchsorted(group, np.arange(len(starts) + 1))).tolist()
    heads = np.column_stack([books[starts], years[starts], np.diff(starts, append=len(books))])
    for at, (book, year, count) in enumerate(heads.tolist()):
        yield book, year, [count, *pairs[ends[at] : ends[at + 1]]]


def _ballots(store: Store, book_ids: pa.Array) -> Iterator[pa.Table]:
    """The books' scored and dated reviews, with a flag for each reaction."""
    for shard in store.shards(REVIEWS):
        if reviews := reviews_of(store, shard, book_ids, _COLUMNS, EVERYTHING):
            rows = with_scores(store, shard, reviews, ["sentence_count", *REACTIONS])
            if rows := rows.filter(pc.field(REACTIONS[0]).is_valid() & _IS_DATED):
                flags = {name: rows[name].to_numpy() >= REACTION_THRESHOLD for name in REACTIONS}
                kept = {name: rows[name] for name in ("book", "sentence_count", *_COLUMNS)}
                yield pa.table(kept | flags)
