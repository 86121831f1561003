"""Lakes whose scores are written directly, so that tests do not depend on the model."""

import random
from datetime import UTC, datetime

from bookemo.lake.store import Shard, Store
from bookemo.lake.writer import writing
from bookemo.profiles.aggregate import publish_profiles
from bookemo.sources.ids import make_hash
from bookemo.sources.shards import write_shard
from bookemo.sources.titles import title_key
from bookemo.tables import catalog
from bookemo.tables.reactions import EKMAN, LEXICON_COLUMNS, REACTIONS

NOW = datetime(2025, 6, 1, tzinfo=UTC)
FUNNY, SAD, SCARY = "feeling_amusement", "feeling_sadness", "feeling_fear"
LOVED, BORED = "feeling_delight", "feeling_boredom"


def review(book, *felt, **columns):
    """`felt` are its reactions. `is_scored=False` leaves its scores null."""
    return {"book_id": book, "felt": felt, "is_scored": True, "sentence_count": 3, **columns}


def readers(book, count, shares, **columns):
    """Reviews of which exactly these shares have each reaction."""
    chosen = {
        name: set(random.Random(f"{book}{name}").sample(range(count), round(share * count)))
        for name, share in shares.items()
    }
    return [
        review(book, *(name for name in shares if at in chosen[name]), **columns)
        for at in range(count)
    ]


def write_reviews(store, reviews, source="shop", number=0, *, with_scores=True):
    shard, rows = Shard(source, f"s{number:04}"), []
    for at, given in enumerate(reviews):
        text = given.get("text", f"This is synthetic review {at} of {shard}, of a fair length.")
        defaults = {"review_id": f"r{make_hash(f'{shard}{at}')}", "run_id": "run", "stars": 4}
        rows.append({**defaults, "text": text, "text_hash": make_hash(text), **given})
    write_shard(store, catalog.REVIEWS, shard, catalog.REVIEWS.from_dicts(rows))
    if not with_scores:
        return
    sentences = [
        {**row, "reaction": name, "score": row.get("score", 0.9), "start": 0}
        | {"end": len(row["text"]), "is_spoiler": row.get("is_marked", False)}
        for row in rows
        for name in row["felt"]
    ]
    notes = {"reviews": store.footer(catalog.REVIEWS, shard).content}
    for table, made in (
        (catalog.SENTENCE_REACTIONS, sentences),
        (catalog.REVIEW_SCORES, map(_scores, rows)),
    ):
        store.write(table, table.from_dicts(made), shard, notes=notes)


def _scores(row):
    if not row["is_scored"]:
        return {"review_id": row["review_id"], "book_id": row["book_id"]}
    felt = {name: 0.5 if name in row["felt"] else 0.49 for name in REACTIONS}
    return {
        **felt,
        **{f"ekman_{name}": max(map(felt.get, names)) for name, names in EKMAN.items()},
        **dict.fromkeys(LEXICON_COLUMNS, 0),
        "polarity": 0.1,
        "subjectivity": 0.5,
        "sentiment": 0.3,
        "predicted_stars": 3,
        **row,
    }


def publish(store, run_id="run"):
    with writing(store, "a test"):
        return publish_profiles(store, run_id, NOW)


def make_lake(folder, *shards, titles=None, is_published=True, **sources):
    """Each of `shards` is a list of reviews; `sources` name further ones."""
    store = Store(folder)
    with writing(store, "a test"):
        for number, reviews in enumerate(shards):
            write_reviews(store, reviews, number=number)
        for source, reviews in sources.items():
            write_reviews(store, reviews, source)
        ids = {row["book_id"] for reviews in (*shards, *sources.values()) for row in reviews}
        titles = dict(sorted(({book: book.title() for book in ids} | (titles or {})).items()))
        books = [{"book_id": book, "title": title} for book, title in titles.items()]
        keys = [
            {"key": f"title:{title_key(title)}", "book_id": book, "matched_by": "first"}
            for book, title in titles.items()
        ]
        store.write(catalog.BOOKS, catalog.BOOKS.from_dicts(books))
        store.write(catalog.BOOK_KEYS, catalog.BOOK_KEYS.from_dicts(keys))
    if is_published:
        publish(store)
    return store


def profiles(store):
    return {row["book_id"]: row for row in store.read(catalog.BOOK_PROFILES).to_pylist()}


def reactions(store):
    rows = store.read(catalog.BOOK_REACTIONS).to_pylist()
    return {(row["book_id"], row["reaction"]): row for row in rows}
