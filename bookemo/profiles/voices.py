"""What a book's readers say: quotations without spoilers, and fans against critics."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bookemo.lake.store import Shard, Store
from bookemo.profiles.quotations import Quotation, Sentences, fetch_quotations
from bookemo.profiles.selection import EVERYTHING, Selection
from bookemo.profiles.tally import reviews_of, with_scores
from bookemo.profiles.votes import Integers, vote_of
from bookemo.profiles.words import WORDS
from bookemo.tables.catalog import REVIEWS, SENTENCE_REACTIONS
from bookemo.tables.reactions import REACTIONS

#: Four and five stars make a fan, one and two a critic. Unrated reviews go by predicted stars.
FAN_STARS, CRITIC_STARS = 3.75, 2.5
#: The most reactions told of a camp.
CAMP_POINTS = 4
_FANS, _CRITICS, _OTHERS = range(3)
_COLUMNS = ("reader_id", "copy_key", "text_hash", "stars", "is_spoiler", "like_count")


@dataclass
class Point:
    """A reaction that one camp expresses more than the book's other readers do."""

    reaction: str
    words: str
    reader_count: int
    share: float
    quotation: Quotation | None = None


@dataclass
class Camp:
    out_of: int = 0
    points: list[Point] = field(default_factory=list)


@dataclass
class Voices:
    #: By reaction. No sentence is quoted twice for one book.
    quotations: dict[str, Quotation] = field(default_factory=dict)
    fans: Camp = field(default_factory=Camp)
    critics: Camp = field(default_factory=Camp)


def read_voices(
    store: Store,
    book_ids: Iterable[str],
    selection: Selection = EVERYTHING,
    quoted: Mapping[str, Sequence[str]] | None = None,
) -> dict[str, Voices]:
    """The voices of any number of books, in one pass. Memory grows with their reviews.

    `quoted` gives each book the reactions to quote, the first having first choice. By default
    they are all that its readers express, the commonest first.
    """
    voices = {book_id: Voices() for book_id in book_ids}
    if (read := _read(store, pa.array(list(voices), pa.string()), selection)) is None:
        return voices
    shards, reviews, found = read
    camps, votes, hits = _count_camps(len(voices), reviews, found)
    sentences = Sentences(reviews, found, camps)
    # Until its text is fetched, each sentence is known by its row of `found`.
    for_books: dict[int, tuple[Voices, str]] = {}
    for_points: dict[int, Point] = {}
    for book, (book_id, own) in enumerate(voices.items()):
        totals = hits[book].sum(axis=0)
        commonest = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)].tolist()
        for reaction in commonest if quoted is None else map(REACTIONS.index, quoted[book_id]):
            if (row := sentences.take(book, reaction)) is not None:
                for_books[row] = own, REACTIONS[reaction]
        for number, camp in ((_FANS, own.fans), (_CRITICS, own.critics)):
            camp.out_of = int(votes[book, number])
            camp.points = _points(hits[book, number], camp.out_of, totals, int(votes[book].sum()))
            for point in camp.points:
                row = sentences.take(book, REACTIONS.index(point.reaction), number)
                if row is not None:
                    for_points[row] = point
    rows = [*for_books, *for_points]
    for row, quotation in fetch_quotations(store, shards, reviews, found, rows):
        if row in for_points:
            for_points[row].quotation = quotation
        else:
            for_books[row][0].quotations[for_books[row][1]] = quotation
    return voices


def _read(
    store: Store, book_ids: pa.Array, selection: Selection
) -> tuple[list[Shard], pa.Table, pa.Table] | None:
    """The shards, the books' scored reviews, and the reactions found in their sentences."""
    shards, reviews, found = selection.shards(store), [], []
    earlier = 0
    for number, shard in enumerate(shards):
        content = (footer := store.footer(REVIEWS, shard)) and footer.content
        if (rows := reviews_of(store, shard, book_ids, _COLUMNS, selection)) is None:
            continue
        rows = with_scores(store, shard, rows, ["predicted_stars"])
        rows = rows.filter(rows["predicted_stars"].is_valid())
        sentences = _sentences_of(store, shard, rows["review_id"])
        # Offsets and spoiler marks from an earlier text could quote anything of an edited one.
        made = store.footer(SENTENCE_REACTIONS, shard)
        is_stale = made is None or made.notes.get("reviews") != content
        rows = rows.append_column("is_stale", pa.repeat(is_stale, len(rows)))
        reviews.append(rows.append_column("shard", pa.repeat(number, len(rows))))
        found.append(sentences.set_column(0, "review", pc.add(sentences[0], earlier)))
        earlier += len(rows)
    if not any(reviews):
        return None
    return shards, pa.concat_tables(reviews), pa.concat_tables(found)


def _sentences_of(store: Store, shard: Shard, review_ids: pa.ChunkedArray) -> pa.Table:
    """Reviews and reactions are given as places, in `review_ids` and in `REACTIONS`."""
    names = ["review_id", "reaction", "score", "start", "end", "is_spoiler"]
    rows = store.read_file(SENTENCE_REACTIONS, shard, names)
    rows = rows.set_column(0, "review", pc.index_in(rows["review_id"], review_ids))
    rows = rows.filter(rows["review"].is_valid())
    return rows.set_column(1, "reaction", pc.index_in(rows["reaction"], pa.array(REACTIONS)))


def _count_camps(
    book_count: int, reviews: pa.Table, found: pa.Table
) -> tuple[Integers, Integers, Integers]:
    """Each review's camp, the votes by book and camp, and those with each reaction."""
    books = reviews["book"].to_numpy()
    first = vote_of(books, reviews["reader_id"], reviews["copy_key"])
    stars = pc.coalesce(reviews["stars"], reviews["predicted_stars"]).to_numpy()
    stars = np.bincount(first, stars)[first] / np.bincount(first)[first]
    camps = np.select([stars >= FAN_STARS, stars < CRITIC_STARS], [_FANS, _CRITICS], _OTHERS)
    votes = np.zeros((book_count, _OTHERS + 1), np.int64)
    voters = np.unique(first)
    np.add.at(votes, (books[voters], camps[voters]), 1)
    hits = np.zeros((*votes.shape, len(REACTIONS)), np.int64)
    said = first[found["review"].to_numpy()] * len(REACTIONS) + found["reaction"].to_numpy()
    voters, reactions = np.divmod(np.unique(said), len(REACTIONS))
    np.add.at(hits, (books[voters], camps[voters], reactions), 1)
    return camps, votes, hits


def _points(hits: Integers, votes: int, all_hits: Integers, all_votes: int) -> list[Point]:
    if not votes:
        return []
    lead = hits / votes - (all_hits - hits) / max(all_votes - votes, 1)
    # One reader's remark stands for a camp only where no two agree.
    lead[hits < min(2, hits.max())] = 0
    leading = [at for at in np.argsort(-lead, kind="stable")[:CAMP_POINTS] if lead[at] > 0]
    return [
        Point(REACTIONS[at], WORDS[REACTIONS[at]], int(hits[at]), round(int(hits[at]) / votes, 4))
        for at in sorted(leading, key=lambda at: -hits[at])
    ]
