"""Keep the mentions, and derive `books` and `book_keys` from them."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bookemo.lake.sql import query
from bookemo.lake.store import Store, fingerprint
from bookemo.sources.ids import make_hash
from bookemo.sources.matching import Naming, match_books
from bookemo.sources.overrides import load_overrides
from bookemo.sources.shards import write_shard
from bookemo.sources.titles import author_key
from bookemo.tables.catalog import (
    AUTHORS,
    BOOK_DETAILS,
    BOOK_IDS,
    BOOK_KEYS,
    BOOKS,
    MENTION_BOOKS,
    MENTIONS,
    PREDICTED_GENRES,
    RATINGS,
    REVIEWS,
)
from bookemo.tables.table import Table

#: Raised when matching or merging would give another result.
_VERSION = 1
#: Has no rows. Its footer says which matching the shards were last stamped with.
_STAMPED = Table("_steps/stamped", "nothing", ("book_id",))
_TOTALS = ("site_rating", "site_rating_count", "site_review_count")
_FIRST_GIVEN = [
    name for name in ("title", "authors", *BOOK_IDS, *BOOK_DETAILS) if name not in _TOTALS
]


def numbered(rows: pa.Table) -> pa.Table:
    return rows.append_column("position", pa.array(np.arange(len(rows))))


def changed_mentions(store: Store, mentions: Iterable[dict[str, Any]], run_id: str) -> pa.Table:
    """Those that are new, or that say something else than they last did."""
    stored = store.read(MENTIONS, ["mention_id", "row_hash"])
    latest = dict(zip(*stored.to_pydict().values(), strict=True))
    rows = (
        row | {"row_hash": make_hash(repr(sorted(row.items()))), "run_id": run_id}
        for row in mentions
    )
    return MENTIONS.from_dicts(r for r in rows if latest.get(r["mention_id"]) != r["row_hash"])


def add_mentions(store: Store, rows: pa.Table) -> None:
    """Keep each mention's first version, which fixes its place, and its last two, for `undo`."""
    if not len(rows):
        return
    rows = pa.concat_tables([store.read(MENTIONS), rows])
    kept = query(
        """SELECT position FROM mentions
        QUALIFY row_number() OVER (PARTITION BY mention_id ORDER BY position DESC) <= 2
            OR position = min(position) OVER (PARTITION BY mention_id)
        ORDER BY position""",
        mentions=numbered(rows.select(["mention_id"])),
    )
    store.write(MENTIONS, rows.take(kept["position"]))


def add_authors(store: Store, authors: list[tuple[str, str]], run_id: str) -> int:
    if not authors:
        return 0
    stored = store.read(AUTHORS)
    known = set(stored["author_id"].to_pylist())
    new = AUTHORS.from_dicts(
        {"author_id": author_id, "author": name, "run_id": run_id}
        for author_id, name in dict(authors).items()
        if author_id not in known
    )
    store.write(AUTHORS, pa.concat_tables([stored, new]))
    return len(new)


def publish_books(store: Store, check: Callable[[pa.Table], object] = lambda books: None) -> None:
    """Bring `books`, `book_keys` and the reviews' `book_id` in line with the mentions."""
    overrides = load_overrides(store)
    inputs = fingerprint(_VERSION, store.contents(MENTIONS, AUTHORS, PREDICTED_GENRES), overrides)
    is_current = store.is_current(BOOKS, inputs) and store.footer(MENTION_BOOKS)
    if not is_current or not ((keys := store.footer(BOOK_KEYS)) and keys.inputs):
        mentions = _with_author_names(store, store.read(MENTIONS))
        _match(store, mentions)
        books = _merge(store, mentions)
        check(books)
        store.write(BOOKS, books, inputs=inputs)
    _restamp(store)


def with_book_ids(rows: pa.Table, mention_books: pa.Table) -> pa.Table:
    at = pc.index_in(rows["mention_id"], mention_books["mention_id"].combine_chunks())
    others = [name for name in rows.column_names if name != "book_id"]
    return rows.select(others).append_column("book_id", mention_books["book_id"].take(at))


def namings(mentions: pa.Table) -> list[Naming]:
    """One for each mention, in order of arrival."""
    columns = (mentions[name].to_pylist() for name in Naming._fields)
    return list({row[0]: Naming(*row) for row in zip(*columns, strict=True)}.values())


def _with_author_names(store: Store, mentions: pa.Table) -> pa.Table:
    authors = store.read(AUTHORS, ["author_id", "author"])
    if not len(authors):
        return mentions
    names = dict(zip(*authors.to_pydict().values(), strict=True))
    found = [
        [names[author_id] for author_id in author_ids or () if author_id in names] or None
        for author_ids in mentions["author_ids"].to_pylist()
    ]
    keys = [named and author_key(named[0]) for named in found]
    for name, values in (("authors", found), ("author_key", keys)):
        filled = pc.coalesce(mentions[name], pa.array(values, mentions[name].type))
        mentions = mentions.set_column(mentions.column_names.index(name), name, filled)
    return mentions


def _match(store: Store, mentions: pa.Table) -> None:
    named, overrides = namings(mentions), load_overrides(store)
    inputs = fingerprint(_VERSION, named, overrides)
    if store.is_current(BOOK_KEYS, inputs) and store.is_current(MENTION_BOOKS, inputs):
        return  # only details changed, as the site's totals do every night
    matches = match_books(named, overrides)
    keys: dict[tuple[str, str], str] = {}
    for naming, match in zip(named, matches, strict=True):
        retired = [match.own_book_id] if match.own_book_id != match.book_id else []
        for key in naming.keys() + retired:
            keys.setdefault((key, match.book_id), match.matched_by)
    rows = ({"key": key, "book_id": book, "matched_by": by} for (key, book), by in keys.items())
    store.write(BOOK_KEYS, BOOK_KEYS.from_dicts(rows), inputs=inputs)
    books = {
        "mention_id": [naming.mention_id for naming in named],
        "book_id": [match.book_id for match in matches],
    }
    store.write(MENTION_BOOKS, pa.table(books, MENTION_BOOKS.schema), inputs=inputs)


def _merge(store: Store, mentions: pa.Table) -> pa.Table:
    """Each field from the first mention that has it, as that mention last gave it.

    The site's totals come from the most rated mention, since some sources count a single edition.
    """
    first_given = ", ".join(f"arg_min({name}, rank) AS {name}" for name in _FIRST_GIVEN)
    totals = ", ".join(f"arg_max({name}, weight) AS {name}" for name in _TOTALS)
    return query(
        f"""WITH versions AS (
            SELECT m.*, b.book_id, b.position * 1e9::BIGINT - m.position AS rank,
                if(m.position = max(m.position) OVER (PARTITION BY mention_id),
                   coalesce(site_rating_count, 0), -1) * 1e9::HUGEINT + m.position AS weight
            FROM mentions m JOIN mention_books b USING (mention_id)
        ), merged AS (
            SELECT book_id, min(rank) AS first, {first_given}, {totals} FROM versions GROUP BY 1
        )
        SELECT merged.* REPLACE (coalesce(merged.genres, predicted.genres) AS genres),
            merged.genres IS NULL AND predicted.genres IS NOT NULL AS is_genre_predicted
        FROM merged LEFT JOIN predicted USING (book_id) ORDER BY first""",
        mentions=numbered(mentions),
        mention_books=numbered(store.read(MENTION_BOOKS)),
        predicted=store.read(PREDICTED_GENRES),
    )


def _restamp(store: Store) -> None:
    """Move the reviews and ratings of books that merged or parted."""
    matched = store.contents(MENTION_BOOKS)
    if store.is_current(_STAMPED, matched):
        return
    mention_books = store.read(MENTION_BOOKS)
    for table in (REVIEWS, RATINGS):
        for shard in store.shards(table):
            stamped = store.read_file(table, shard, ["mention_id", "book_id"])
            if not with_book_ids(stamped, mention_books)["book_id"].equals(stamped["book_id"]):
                rows = with_book_ids(store.read_file(table, shard), mention_books)
                write_shard(store, table, shard, rows)
    store.write(_STAMPED, _STAMPED.schema.empty_table(), inputs=matched)
