"""Turn the rows of a file into mentions and reviews."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache, lru_cache, partial
from typing import Any

from bookemo.errors import InputError
from bookemo.sources import values
from bookemo.sources.dates import AmbiguousDateError, DateOrder, order_shown, parse_date
from bookemo.sources.files import Row, TableFile
from bookemo.sources.genres import genres_from_shelves
from bookemo.sources.mapping import REVIEW_FIELDS, ImportOptions, Layout
from bookemo.sources.records import Mention, Review

AMBIGUOUS_DATE = "written_at (day or month first? add --date-order dmy or mdy)"

Parser = Callable[[str], Any]
#: A value, and the name to count it under if it could not be read.
Parsed = tuple[Any, str | None]


def _bounded(parse: Callable[[str], float | None], low: float, high: float) -> Parser:
    def bounded(value: str) -> float | None:
        number = parse(value)
        if number and not low <= number <= high:
            raise ValueError(value)
        return number or None

    return bounded


_BOOK_PARSERS: dict[str, Parser] = {
    "authors": values.parse_authors,
    "author_ids": partial(values.parse_names, key="author_id"),
    "book_id": values.parse_id,
    "goodreads_book_id": values.parse_id,
    "goodreads_work_id": values.parse_id,
    "isbn13": values.parse_isbn,
    "isbn": values.parse_isbn,
    "asin": lambda value: values.parse_id(value).upper().zfill(10),
    "genres": values.parse_names,
    "shelves": lambda value: genres_from_shelves(values.parse_items(value, "|;,")),
    "first_published_year": values.parse_year,
    "published_year": values.parse_year,
    "pages": _bounded(values.parse_count, 1, 200_000),
    "site_rating": _bounded(values.parse_stars, 0, 5),
    "site_rating_count": values.parse_count,
    "site_review_count": values.parse_count,
}


def _parsed(name: str, parse: Parser, cell: str | None) -> Parsed:
    try:
        return (parse(value) if (value := values.trim(cell)) else None), None
    except AmbiguousDateError:
        return None, AMBIGUOUS_DATE
    except ValueError:
        return None, name


def named_book(name: str, author: str | None = None) -> Mention:
    """The book that `--book` names: a Goodreads address, an ISBN or a title."""
    if book_id := values.goodreads_book_id(name):
        return Mention(goodreads_book_id=book_id)
    if len(name) >= 10 and (isbn := _parsed("isbn", values.parse_isbn, name)[0]):
        return Mention(isbn13=isbn)
    return Mention(title=name.strip(), authors=values.parse_authors(author) if author else ())


class RowReader:
    """Reads one table, counting the optional values that it cannot read, which become null."""

    def __init__(
        self, table: TableFile, layout: Layout, options: ImportOptions, book: Mention | None = None
    ) -> None:
        self.unreadable: Counter[str] = Counter()
        self._table, self._layout, self._options, self._book = table, layout, options, book
        self._review_fields = [name for name in layout.columns if name in REVIEW_FIELDS]
        self._book_fields = [name for name in layout.columns if name not in REVIEW_FIELDS]
        self._rated = self._over_five = 0
        # These columns repeat a few values over many rows.
        remembered = lru_cache(maxsize=20_000)
        self._mention = remembered(self._read_mention)
        self._date_order = cache(self._order_in_file)
        parsers: dict[str, Parser] = {
            "stars": partial(values.parse_stars, scale=options.scale or 5),
            "written_at": self._read_date,
            "revised_at": self._read_date,
            "like_count": values.parse_count,
            "is_spoiler": values.parse_flag,
            "is_advance_copy": values.parse_flag,
        }
        self._parsers = [
            (at, name, remembered(partial(_parsed, name, parsers[name])))
            for at, name in enumerate(self._review_fields)
            if name in parsers
        ]

    def __iter__(self) -> Iterator[tuple[Row, Mention, Review]]:
        fields, split = self._review_fields + self._book_fields, len(self._review_fields)
        for row in self._table.rows([self._layout.columns[name] for name in fields]):
            if row.fault:
                yield row, Mention(), Review()
                continue
            mention, unreadable = self._mention(tuple(row.cells[split:]))
            if unreadable:
                self.unreadable.update(unreadable)
            yield row, mention, self._read_review(row.cells)
        self._refuse_wider_scale()

    def _read_review(self, cells: Sequence[str | None]) -> Review:
        found: dict[str, Any] = dict(zip(self._review_fields, cells, strict=False))
        for at, name, parse in self._parsers:
            found[name], unreadable = parse(cells[at])
            if unreadable:
                self.unreadable[unreadable] += 1
        review_id, reader = values.trim(found.pop("review_id", None)), found.pop("reader", None)
        review = Review(**found)
        review.source_review_id = review_id and self._read_id("review_id", review_id)
        review.reader = (reader := values.trim(reader)) and self._read_id("reader", reader)
        if review.text and len(review.text) < 5 and review.text.lower() in ("null", "nan"):
            review.text = None
        if review.stars:
            self._rated += 1
            if not 0.01 <= review.stars <= 5:
                self._over_five += 1
                self.unreadable["stars"] += 1
                review.stars = None
        return review

    def _read_id(self, name: str, value: str) -> str | None:
        try:
            return values.parse_id(value)
        except ValueError:
            self.unreadable[name] += 1
            return None

    def _read_date(self, value: str) -> datetime:
        try:
            return parse_date(value, self._layout.date_order)
        except AmbiguousDateError:
            return parse_date(value, self._date_order())

    def _order_in_file(self) -> DateOrder | None:
        names = [name for name in ("written_at", "revised_at") if name in self._review_fields]
        rows = self._table.rows([self._layout.columns[name] for name in names])
        return order_shown(cell for row in rows for cell in row.cells)

    def _read_mention(self, cells: tuple[str | None, ...]) -> tuple[Mention, list[str]]:
        found: dict[str, Any] = {}
        unreadable = []
        for name, cell in zip(self._book_fields, cells, strict=True):
            value, fault = _parsed(name, _BOOK_PARSERS.get(name, str), cell)
            if value not in (None, ()):
                found[name] = value
            if fault:
                unreadable.append(fault)
        mention = _mention_of(found)
        if self._book:
            given = {name: getattr(self._book, name) for name in _GIVEN_FIELDS}
            mention = replace(mention, **{name: value for name, value in given.items() if value})
        return mention, unreadable

    def _refuse_wider_scale(self) -> None:
        """A stray 7 is a typing slip. Many show a scale on which a 4 is not four stars either."""
        share = self._over_five / max(self._rated, 1)
        if share > 1 / 3 or (self._over_five >= 3 and share >= 0.05):
            raise InputError(
                f"{self._table.name}: {self._over_five} of {self._rated} ratings in the column "
                f'"{self._layout.columns["stars"]}" are above {self._options.scale or 5:g}. '
                "Name the top of the scale, as in --scale 10, or leave them out with --map stars=."
            )


_GIVEN_FIELDS = ("title", "authors", "isbn13", "goodreads_book_id")


def _mention_of(found: dict[str, Any]) -> Mention:
    own_id, url = found.pop("book_id", None), found.pop("url", None)
    if "/" in found.get("title", "") and found["title"].startswith(("http", "www.")):
        url = found.pop("title")
    address = url or own_id or ""
    if book_id := values.goodreads_book_id(address):
        found.setdefault("goodreads_book_id", book_id)
    elif asin := values.amazon_asin(address):
        found.setdefault("asin", asin)
    elif not own_id and "title" not in found:
        own_id = url
    isbn = found.pop("isbn", None) or _parsed("asin", values.parse_isbn, found.get("asin"))[0]
    found.setdefault("isbn13", isbn)
    found.setdefault("genres", found.pop("shelves", ()))
    if "title" in found:
        found["title"] = " ".join(found["title"].split())
    return Mention(source_book_id=own_id, **found)
