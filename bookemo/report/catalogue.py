"""The data that depends on all books at once: the summary, the catalogue and the profiles.

Any new review shifts what is usual, and so every book's lift. These files are therefore always
rewritten together, from whole columns. data.js unpacks them.
"""

from collections.abc import Iterator
from statistics import NormalDist
from typing import Any

import numpy as np
import pyarrow.compute as pc

from bookemo.discovery.arrays import positions
from bookemo.lake.store import Store, fingerprint
from bookemo.profiles.comparison import FALSE_DISCOVERIES, FEWEST_TESTED
from bookemo.profiles.marks import MARK_LIFT, MARK_READERS, find_marks
from bookemo.profiles.moods import MOOD_REVIEWS
from bookemo.profiles.shares import PRIOR_VOTES, Z_95, reference_shares
from bookemo.profiles.words import MOODS, WORDS, book_name
from bookemo.report.book_map import place_books
from bookemo.report.books import Books, read_books
from bookemo.report.details import bucket_of
from bookemo.report.figures import count_shards, review_figures, reviews_per_book
from bookemo.report.folder import ReportFolder
from bookemo.report.scripts import packed, script, script_path
from bookemo.tables import catalog as tables
from bookemo.tables.reactions import REACTION_MEANINGS

_PART = "catalogue"
_SOURCES = (
    tables.BOOKS, tables.REVIEWS, tables.RATINGS, tables.READERS, tables.REVIEW_SCORES,
    tables.BOOK_PROFILES, tables.BOOK_REACTIONS, tables.SIMILAR_BOOKS,
)  # fmt: skip
#: About 300 kB, which a book's page loads without a noticeable wait.
CHUNK_BOOKS = 500
#: A share is stored as exactly as the lake has it, and a lift to within 2% from 1/32 to 32.
_SHARE_STEPS, _LIFT_STEPS = 10_000, 25
#: What fits on the first page, and on a book's.
_MOST_REVIEWED, _MOOD_EXAMPLES, _SIMILAR_BOOKS = 7, 3, 6
#: The genres that a book can be compared with; rarer ones are only filters.
_PROFILED_GENRES = 300

Entry = dict[str, Any]


def write_catalogue(store: Store, folder: ReportFolder, version: str) -> None:
    inputs = fingerprint(version, store.contents(*_SOURCES))
    if folder.is_current(_PART, inputs):
        return
    books = read_books(store)
    chunks = [f"profiles-{number}" for number in range(-(-len(books.rows) // CHUNK_BOOKS))]
    names = ["lake", "catalogue", *chunks]
    counted = count_shards(store, folder.notes(_PART).get(version, {}))
    with folder.rebuilding(_PART, inputs, list(map(script_path, names))) as notes:
        notes[version] = counted
        for name, value in zip(names, _values(store, books, review_figures(counted)), strict=True):
            folder.write(script_path(name), script(name, value))


def _values(store: Store, books: Books, figures: Entry) -> Iterator[Entry]:
    columns = _columns(books)
    summary = _summary(store, books, columns, figures)
    yield summary
    yield _catalogue(books, columns, summary)
    similar = _similar(store, books)
    for start in range(0, len(books.rows), CHUNK_BOOKS):
        rows = slice(start, start + CHUNK_BOOKS)
        yield {
            "hits": packed(books.hits[rows], "<u4"),
            "similar": similar[rows],
            **{
                name: packed(np.rint(getattr(books, name)[rows] * _SHARE_STEPS), "<u2")
                for name in ("share", "low", "high", "expected")
            },
        }


def _columns(books: Books) -> dict[str, list[Any]]:
    rows = books.rows.to_pydict()
    return {
        "id": rows["book_id"],
        "title": list(map(book_name, rows["book_id"], rows["title"])),
        "authors": [", ".join(authors or ()) for authors in rows["authors"]],
        "isbn": [isbn or "" for isbn in rows["isbn13"]],
        "genres": [list(dict.fromkeys(genres or ())) for genres in rows["genres"]],
        "mood": rows["mood"],
        "cluster": rows["cluster"],
        "reviews": rows["review_count"],
        "votes": rows["out_of"],
        "stars": [stars and round(stars, 2) for stars in rows["mean_stars"]],
    }


def _summary(store: Store, books: Books, columns: dict[str, list[Any]], figures: Entry) -> Entry:
    def entry(book: int) -> Entry:
        return {name: column[book] for name, column in columns.items()}

    def groups(column: str) -> list[Entry]:
        return [
            {"name": name, "books": len(own), "examples": list(map(entry, own[:_MOOD_EXAMPLES]))}
            for name, own in _members([[name] if name else [] for name in columns[column]])
        ]

    moods = {mood.reaction: mood.name for mood in MOODS}
    rates = books.hits.sum(axis=0) / max(books.votes.sum(), 1)
    return {
        **{name: figures.pop(name) for name in ("classes", "languages", "sources")},
        "totals": figures | {
            "books": len(books.rows),
            "readers": store.count(tables.READERS),
            "ratings": store.count(tables.RATINGS),
            "titled": len(books.rows) - books.rows["title"].null_count,
            "authored": sum(map(bool, columns["authors"])),
            "withGenres": sum(map(bool, columns["genres"])),
            "reviewed": sum(map(bool, columns["reviews"])),
        },
        "reactions": [
            {"at": at, "name": name, "meaning": meaning, "words": WORDS[name]}
            | {"mood": moods.get(name), "rate": rates[at]}
            | {"byLength": reference_shares()[:, at].tolist()}
            for at, (name, meaning) in enumerate(REACTION_MEANINGS.items())
        ],
        "moods": groups("mood"),
        "clusters": groups("cluster"),
        "genres": _genres(books, columns["genres"]),
        "mostReviewed": list(map(entry, range(min(_MOST_REVIEWED, len(books.rows))))),
        "reviewsPerBook": reviews_per_book(columns["reviews"]),
        "moodVotes": MOOD_REVIEWS,
        "priorVotes": PRIOR_VOTES,
        "markReaders": MARK_READERS,
        "markLift": MARK_LIFT,
        "z": Z_95,
        # For each number of tests, the z score that the k-th strongest needs in order to stand.
        "discoveryScores": [
            [
                round(-NormalDist().inv_cdf(FALSE_DISCOVERIES * rank / tests / 2), 6)
                for rank in range(1, tests + 1)
            ]
            for tests in range(len(rates) + 1)
        ],
        "fewestTested": FEWEST_TESTED,
        "packing": {
            "shareSteps": _SHARE_STEPS, "liftSteps": _LIFT_STEPS, "chunkBooks": CHUNK_BOOKS,
        },
    }  # fmt: skip


def _members(names_by_book: list[list[str]]) -> list[tuple[str, list[int]]]:
    """Each name with the positions of its books, the commonest name first."""
    members: dict[str, list[int]] = {}
    for book, names in enumerate(names_by_book):
        for name in names:
            members.setdefault(name, []).append(book)
    return sorted(members.items(), key=lambda item: (-len(item[1]), item[0]))


def _genres(books: Books, genres_by_book: list[list[str]]) -> list[Entry]:
    votes, genres = books.votes, []
    for rank, (name, own) in enumerate(_members(genres_by_book)):
        genre: Entry = {"name": name, "books": len(own)}
        if rank < _PROFILED_GENRES:
            genre["votes"] = votes[own].sum()
            genre["hits"] = books.hits[own].sum(axis=0).tolist()
            genre["expected"] = (votes[own] @ books.expected[own]).round(2).tolist()
        genres.append(genre)
    return genres


def _catalogue(books: Books, columns: dict[str, list[Any]], summary: Entry) -> Entry:
    moods, clusters, genres = (
        {group["name"]: at for at, group in enumerate(summary[kind])}
        for kind in ("moods", "clusters", "genres")
    )
    lifts = np.where(books.votes[:, None] > 0, books.lift.clip(1 / 32, 32), 1)
    places, axes = place_books(books)
    return columns | {
        "genres": [[genres[name] for name in names] for names in columns["genres"]],
        "mood": [moods.get(name, -1) for name in columns["mood"]],
        "cluster": [clusters.get(name, -1) for name in columns["cluster"]],
        "bucket": [bucket_of(book_id, len(books.rows)) for book_id in columns["id"]],
        "marks": find_marks(books.hits, books.share, books.low, books.expected, books.lift),
        "lifts": packed(np.rint(np.log2(lifts) * _LIFT_STEPS), "i1"),
        "places": packed(places, "<f4"),
        "axes": axes,
    }


def _similar(store: Store, books: Books) -> list[list[int]]:
    pairs = store.read(tables.SIMILAR_BOOKS, filter=pc.field("rank") <= _SIMILAR_BOOKS)
    pairs = pairs.sort_by("rank")
    sides = (positions(pairs[name], books.rows["book_id"]) for name in pairs.column_names[:2])
    similar: list[list[int]] = [[] for _ in range(len(books.rows))]
    for book, other in zip(*(side.tolist() for side in sides), strict=True):
        if book >= 0 and other >= 0:
            similar[book].append(other)
    return similar
