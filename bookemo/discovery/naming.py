"""Find the book that a user means by a title, an ISBN, an id or an address."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from bookemo.discovery.arrays import only
from bookemo.errors import InputError
from bookemo.lake.store import Store
from bookemo.sources.records import Mention
from bookemo.sources.titles import author_key, fold, split_series, title_key
from bookemo.sources.values import amazon_asin, goodreads_book_id, parse_isbn
from bookemo.tables.catalog import BOOK_KEYS, BOOKS

#: The longest titles, with their authors, take about half of this.
NAME_LIMIT = 1_000
#: RapidFuzz's ratio for one slip in seven letters. A title this close is taken as meant.
_SLIP = 85
#: The best slip must beat the next by about one letter in twenty.
_SLIP_MARGIN = 5
#: Below this, titles share little but common letters, and are not worth suggesting.
_NEAR_MISS = 55
_LISTED = 10
_BEFORE_AUTHOR = re.compile(r",? by |[,;] ?| [-–—/|] ", re.IGNORECASE)
_SUBTITLE = re.compile(r":|;| [-–—] | \(|, [Oo]r,? ")
_SLUG = re.compile(r"(\d+)[-.][^\W\d][\w-]*")


class Book(NamedTuple):
    book_id: str
    title: str | None
    authors: list[str] | None
    series_position: str | None = None

    def __str__(self) -> str:
        by = f" by {', '.join(self.authors[:2])}" if self.authors else ""
        return f"{self.title or '(no title)'}{by} [{self.book_id}]"

    def is_by(self, author: str) -> bool:
        return any(
            author_key(author) == author_key(own) or _words(author) <= _words(own)
            for own in self.authors or ()
        )


def find_book(store: Store, name: str) -> str:
    """The `book_id` of the one book that the name fits."""
    return Names(store).find(name)


class Names:
    """A lake's books and keys, read once for any number of names."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.books = store.read(BOOKS, Book._fields)

    @cached_property
    def _keys(self) -> pa.Table:
        return self._store.read(BOOK_KEYS, ["key", "book_id"])

    def find(self, name: str, *, is_exact: bool = False) -> str:
        """`is_exact` takes no part of a title and no misspelling, for what cannot be undone."""
        name = " ".join(name.split())
        if not name or len(name) > NAME_LIMIT:
            raise InputError(f"Name a book by title, ISBN or id, in 1 to {NAME_LIMIT} characters.")
        books = self._exact([name])[0]
        if not books and not is_exact:
            books = self._partly(name) or self._misspelt(name)
        if len(books) == 1:
            return books[0].book_id
        if books:
            raise InputError(
                f'"{name}" fits {len(books)} books. Add "by AUTHOR", or give the id:'
                + _listed(books)
            )
        titles = [title for title, _ in _readings(name)]
        near = [book for _, book in self._near(titles, _NEAR_MISS)][:5]
        raise InputError(
            f'No book in {self._store.location} is called "{name}". '
            + (f"The nearest are:{_listed(near)}" if near else "Check the name, or import it.")
        )

    def match(self, entries: Sequence[str | Mention]) -> list[str | None]:
        """Each entry's book, or None. Most of a list may be missing here, so nothing is guessed."""
        return [books[0].book_id if len(books) == 1 else None for books in self._exact(entries)]

    def _exact(self, entries: Sequence[str | Mention]) -> list[list[Book]]:
        """By id or whole title. All the entries share one pass over the keys."""
        keys = [_keys_of(entry) for entry in entries]
        readings = [_readings(entry) for entry in entries]
        wanted = {key for groups in keys for group in groups for key in group}
        wanted |= {f"title:{title_key(title)}" for each in readings for title, _ in each}
        wanted |= {f"title:{title_key(_main(title))}" for each in readings for title, _ in each}
        keyed = self._keyed(wanted)
        found = []
        for (sure, unsure), ways in zip(keys, readings, strict=True):
            books = next((keyed[key] for key in sure if keyed[key]), [])
            for title, author in ways:
                books = books or _narrowed(keyed[f"title:{title_key(title)}"], title, author)
            books = books or list({b.book_id: b for key in unsure for b in keyed[key]}.values())
            for title, author in ways:
                books = books or _narrowed(self._subtitled(title), title, author)
                # "Dune: House Atreides" is not "Dune": only the author can vouch for a shorter one.
                shorter = keyed[f"title:{title_key(_main(title))}"]
                books = books or [book for book in shorter if author and book.is_by(author)]
            found.append(books)
        return found

    def _keyed(self, keys: set[str]) -> defaultdict[str, list[Book]]:
        rows = only(self._keys, "key", keys).to_pydict()
        books = {book.book_id: book for book in self._with_ids([*rows["book_id"], *keys])}
        keyed = defaultdict(list, {key: [books[key]] for key in keys & books.keys()})
        for key, book_id in zip(rows["key"], rows["book_id"], strict=True):
            if key not in books and book_id in books:
                keyed[key].append(books[book_id])
        return keyed

    def _with_ids(self, book_ids: Iterable[str]) -> list[Book]:
        return [Book(**row) for row in only(self.books, "book_id", book_ids).to_pylist()]

    @cached_property
    def _titles(self) -> pa.Table:
        """Every normalised title, of any edition, with its book."""
        rows = self._keys.filter(pc.match_substring_regex(self._keys["key"], r"^title:[^|]+$"))
        return rows.set_column(0, "key", pc.utf8_slice_codeunits(rows["key"], len("title:")))

    @cached_property
    def _by_main_title(self) -> dict[str, list[int]]:
        titles = self.books["title"]
        rows = pc.indices_nonzero(pc.match_substring_regex(titles, _SUBTITLE.pattern))
        found = defaultdict(list)
        for row, title in zip(rows.to_pylist(), titles.take(rows).to_pylist(), strict=True):
            # The last word is far cheaper than a title's key, and leaves few to compare.
            found[_last_word(_main(title))].append(row)
        return found

    def _subtitled(self, title: str) -> list[Book]:
        """The books that have this title before a subtitle."""
        return [
            Book(**self.books.slice(row, 1).to_pylist()[0])
            for row in self._by_main_title.get(_last_word(title), ())
            if title_key(_main(self.books["title"][row].as_py())) == title_key(title)
        ]

    def _partly(self, name: str) -> list[Book]:
        """By a source's own id, by a title and then its author, or by some of a title's words."""
        own_ids = self._keys.filter(pc.ends_with(self._keys["key"], f":{_encodable(name)}"))
        if books := self._with_ids(own_ids["book_id"].to_pylist()):
            return books
        words = name.split()
        splits = [(" ".join(words[:-n]), " ".join(words[-n:])) for n in (1, 2, 3) if words[:-n]]
        keyed = self._keyed({f"title:{title_key(title)}" for title, _ in splits})
        for title, rest in splits:
            if books := [b for b in keyed[f"title:{title_key(title)}"] if b.is_by(rest)]:
                return books
        for title, author in _readings(name):
            rows = self._titles
            for word in _encodable(title_key(title)).split():
                rows = rows.filter(pc.match_substring(rows["key"], word))
            wanted = set(title_key(title).split())
            pairs = zip(*rows.to_pydict().values(), strict=True)
            book_ids = [book_id for key, book_id in pairs if wanted <= set(key.split())]
            if books := _narrowed(self._with_ids(book_ids), title, author):
                return books
        return []

    def _misspelt(self, name: str) -> list[Book]:
        for title, author in _readings(name):
            near = [
                (ratio, book)
                for ratio, book in self._near([title], _SLIP)
                if _narrowed([book], title, author) and _volume(title) == _volume(book.title or "")
            ]
            if near:
                return [book for ratio, book in near if ratio > near[0][0] - _SLIP_MARGIN]
        return []

    @cached_property
    def _title_keys(self) -> list[str]:
        return list(self._titles["key"].to_pylist())

    def _near(self, titles: list[str], least: float) -> list[tuple[float, Book]]:
        from rapidfuzz import fuzz, process

        ratios: dict[str, float] = {}
        for title in titles:
            for _, ratio, row in process.extract(
                title_key(title), self._title_keys, scorer=fuzz.ratio, score_cutoff=least, limit=20
            ):
                book_id = self._titles["book_id"][row].as_py()
                ratios[book_id] = max(ratio, ratios.get(book_id, 0))
        books = self._with_ids(ratios)
        return sorted(((ratios[book.book_id], book) for book in books), key=lambda pair: -pair[0])


def _keys_of(entry: str | Mention) -> tuple[list[str], list[str]]:
    """The keys that settle it, and those that yield to a title: "1984" is a Goodreads id too."""
    if isinstance(entry, Mention):
        ids = {
            "goodreads-work:": entry.goodreads_work_id,
            "goodreads:": entry.goodreads_book_id,
            "isbn:": entry.isbn13,
            "asin:": entry.asin,
            "": entry.source_book_id,
        }
        return [kind + value for kind, value in ids.items() if value], []
    sure, unsure = [entry, entry.lower()], [f"asin:{entry.upper()}", f"openlibrary:{entry.upper()}"]
    if book_id := goodreads_book_id(entry.lower()):
        sure.append(f"goodreads:{book_id}")
    if asin := amazon_asin(entry):
        sure.append(f"asin:{asin}")
    with suppress(ValueError):
        isbn = parse_isbn(asin or entry.strip('="'))
        (sure if len(entry) >= 10 else unsure).append(f"isbn:{isbn}")
    slug = _SLUG.fullmatch(entry)
    return sure, [*unsure, f"goodreads:{slug[1] if slug else entry}"]


def _readings(entry: str | Mention) -> list[tuple[str, str | None]]:
    """Each way to take it as a title and an author, the likeliest first."""
    if isinstance(entry, Mention):
        return [(entry.title, next(iter(entry.authors), None))] if entry.title else []
    marks = list(_BEFORE_AUTHOR.finditer(entry))[-3:]
    marks.sort(key=lambda mark: ("by" not in mark[0].lower(), -mark.start()))
    return [(entry, None), *((entry[: mark.start()], entry[mark.end() :]) for mark in marks)]


def _narrowed(books: list[Book], title: str, author: str | None) -> list[Book]:
    """Those by the author, or else those with none; and the volume, if the title names one."""
    if author:
        books = [b for b in books if b.is_by(author)] or [b for b in books if not b.authors]
    if position := split_series(title).position:
        books = [book for book in books if book.series_position in (position, None)]
    return books


def _main(title: str) -> str:
    return _SUBTITLE.split(title, maxsplit=1)[0] or title


def _last_word(title: str) -> str:
    return "".join(filter(str.isalnum, fold(title.rpartition(" ")[2])))


def _volume(title: str) -> list[str]:
    """A slip in these makes another book."""
    return re.findall(r"\d+|\b[ivx]+$", title_key(title))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", fold(text))) or {text}


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _listed(books: list[Book]) -> str:
    more = f"\n  and {len(books) - _LISTED} more" if len(books) > _LISTED else ""
    return "".join(f"\n  {book}" for book in books[:_LISTED]) + more
