"""Small lakes with made-up books, ratings and shares, so that no test leans on the model."""

from pathlib import Path

from bookemo.discovery.index import publish_similar
from bookemo.lake.store import Store
from bookemo.tables.catalog import BOOK_PROFILES, BOOK_REACTIONS, BOOKS
from bookemo.tables.reactions import REACTIONS
from tests.lakes import land_files, write_csv


def add_rows(store, name, rows):
    """Import the rows as a CSV file beside the lake."""
    blank = dict.fromkeys(key for row in rows for key in row)
    path = write_csv(Path(store.location).parent / f"{name}.csv", [blank | row for row in rows])
    assert not land_files(store, path)[1].refusals


def lake_of(folder, books):
    store = Store(folder / "lake")
    add_rows(store, "books", books)
    return store


def ids_of(store):
    return dict(zip(*store.read(BOOKS, ["title", "book_id"]).to_pydict().values(), strict=True))


def set_shares(store, shares, votes=None):
    """By title. A tenth of readers have each reaction that is not given, which is the usual."""
    ids = ids_of(store)
    rows = (
        {
            "book_id": ids[title],
            "reaction": name,
            "out_of": (votes or {}).get(title, 100),
            "share": given.get(name.partition("_")[2], 0.1),
            "expected_share": 0.1,
        }
        for title, given in shares.items()
        for name in REACTIONS
    )
    store.write(BOOK_REACTIONS, BOOK_REACTIONS.from_dicts(rows))


def titles(answers):
    return [answer["title"] for answer in answers]


_COLUMNS = ("title", "author", "genres", "pages", "publication_year", "description")
_BOOKS = [
    ("Crypt", "Bram Stoker", "Horror|Gothic", 400, 1897, "A horrible vampire haunts a castle."),
    ("Fangs", "Mary Shelley", "horror|gothic", 900, 1818, "The vampire leaves his castle."),
    ("Ghoul Gags", "Oscar Wilde", "Horror|Gothic|Humor", 90, 1887, "A clumsy ghost in a castle."),
    ("Punting", "Jerome K. Jerome", "Humor|Travel", 200, 1889, "A wonderful river holiday."),
    ("Tea Time", "Jane Austen", "Humor|Romance", 410, 1896, "A good village wedding."),
    ("Widow", "Thomas Hardy", "Tragedy|Romance", 500, 1891, "A village funeral by the river."),
    ("Unread", "Jack London", "Travel|Humor", 210, 1903, "A holiday on the river."),
    ("Bare \x1b[2J Title", None, None, None, None, None),
]
_SHARES = {
    "Crypt": {"fear": 0.6, "sadness": 0.3, "attention": 0.5},
    "Fangs": {"fear": 0.5, "sadness": 0.5, "attention": 0.4},
    "Ghoul Gags": {"fear": 0.4, "sadness": 0.05, "amusement": 0.3, "attention": 0.3},
    "Punting": {"amusement": 0.7, "sadness": 0.02},
    "Tea Time": {"amusement": 0.7, "sadness": 0.4, "attention_absent": 0.4},
    "Widow": {"sadness": 0.8},
}


def varied_lake(folder):
    store = lake_of(folder, [dict(zip(_COLUMNS, book, strict=True)) for book in _BOOKS])
    set_shares(store, _SHARES)
    ids, counts = ids_of(store), {"Crypt": (3, 4), "Widow": (6, 8), "Fangs": (4, 3)}
    profiles = (
        {"book_id": ids[title], "lexicon_sad": sad, "lexicon_fearful": fearful}
        for title, (sad, fearful) in counts.items()
    )
    store.write(BOOK_PROFILES, BOOK_PROFILES.from_dicts(profiles))
    publish_similar(store)
    return store
