"""Turn the rows of a file into mentions and reviews."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import cache, lru_cache, partial
from typing import Any

from bookemo.errors import InputError
from bookemo.limits import REMEMBERED_LIMIT, TEXT_LIMIT
from bookemo.sources import values
from bookemo.sources.dates import AmbiguousDateError, DateOrder, order_shown, parse_date
from bookemo.sources.files import Row, TableFile, column_key
from bookemo.sources.genres import genres_from_shelves
from bookemo.sources.mapping import REVIEW_FIELDS, ImportOptions, Layout
from bookemo.sources.records import Mention, Review
from bookemo.tables.columns import COLUMNS

AMBIGUOUS_DATE = "written_at (day or month first? add --date-order dmy or mdy)"
#: Characters in a title, a list of authors or any other short field.
_FIELD_LIMIT = 20_000
#: Ratings from 6 to 10 that are rarer than this are taken for slips.
_SLIP_SHARE = 0.002
_LONG_FIELDS = ("description", "shelves")
_NAME_FIELDS = ("title", "authors", "series", "reader")
#: A spreadsheet's last row, where it has these for a title and no author or id.
_TOTALS = ("total", "totals", "total:", "grand total")
_PROFILE_LINK = re.compile(r"/(?:users?|profiles?|members?|people)/|/review/list")

Parser = Callable[[str], Any]
#: A value, and the name to count it under if it could not be read.
Parsed = tuple[Any, str | None]


def _bounded(parse: Callable[[str], float | None], column: str) -> Parser:
    low, high = COLUMNS[column].bounds

    def bounded(value: str) -> float | None:
        number = parse(value)
        if number and not low <= number <= high:
            raise ValueError(value)
        return number or None

    return bounded


_BOOK_PARSERS: dict[str, Parser] = {
    "authors": values.parse_authors,
    "description": str,
    "author_ids": partial(values.parse_names, key="author_id"),
    "book_id": values.parse_id,
    "goodreads_book_id": values.parse_goodreads_id,
    "goodreads_work_id": values.parse_goodreads_id,
    "isbn13": values.parse_isbn,
    "isbn": values.parse_isbn,
    "asin": lambda value: values.parse_id(value).upper().zfill(10),
    "genres": values.parse_names,
    "shelves": lambda value: genres_from_shelves(values.parse_items(value, "|;,")),
    "first_published_year": values.parse_year,
    "published_year": values.parse_year,
    "pages": _bounded(values.parse_count, "pages"),
    "site_rating": _bounded(values.parse_stars, "site_rating"),
    "site_rating_count": values.parse_count,
    "site_review_count": values.parse_count,
}


def _parsed(name: str, parse: Parser, cell: str | None) -> Parsed:
    value = values.trim_name(cell) if name in _NAME_FIELDS else values.trim(cell)
    if value and len(value) > (TEXT_LIMIT if name in _LONG_FIELDS else _FIELD_LIMIT):
        return None, name
    try:
        return (parse(value) if value else None), None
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
    return Mention(
        title=values.parse_words(name), authors=values.parse_authors(author) if author else ()
    )


class RowReader:
    """Reads one table, counting the optional values that it cannot read, which become null."""

    def __init__(
        self, table: TableFile, layout: Layout, options: ImportOptions, book: Mention | None = None
    ) -> None:
        self.unreadable: Counter[str] = Counter()
        self._table, self._layout, self._options, self._book = table, layout, options, book
        self._review_fields = [name for name in layout.columns if name in REVIEW_FIELDS]
        self._book_fields = [name for name in layout.columns if name not in REVIEW_FIELDS]
        self._scale = options.scale or layout.scale or 5
        self._rated = self._over_five = self._up_to_ten = 0
        is_list = column_key(layout.columns.get("authors", "")).endswith("authors")
        self._book_parsers = _BOOK_PARSERS | {
            "authors": partial(values.parse_authors, is_list=is_list)
        }
        # These columns repeat a few values over many rows.
        remembered = lru_cache(maxsize=REMEMBERED_LIMIT)
        self._mention = remembered(self._read_mention)
        self._date_order = cache(self._order_in_file)
        parsers: dict[str, Parser] = {
            "stars": partial(values.parse_stars, scale=self._scale),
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
        text_at, id_at, reader_at = (
            fields.index(name) if name in fields else None
            for name in ("text", "review_id", "reader")
        )
        read_mention, read_id, parsers = self._mention, self._read_id, self._parsers
        fewest_stars, most_stars = COLUMNS["stars"].bounds
        for row in self._table.rows([self._layout.columns[name] for name in fields]):
            _, cells, fault = row
            if fault:
                yield row, Mention(), Review()
                continue
            mention, unreadable = read_mention(tuple(cells[split:]))
            for name in unreadable:
                self.unreadable[name] += 1
            text = None if text_at is None else cells[text_at]
            review = Review(
                None if text and len(text) < 5 and text in values.NO_WORDS else text,
                None if id_at is None else read_id("review_id", cells[id_at]),
                None if reader_at is None else read_id("reader", cells[reader_at]),
            )
            for at, name, parse in parsers:
                value, fault = parse(cells[at])
                if fault:
                    self.unreadable[fault] += 1
                setattr(review, name, value)
            if review.stars:
                self._rated += 1
                if not fewest_stars <= review.stars <= most_stars:
                    self._drop_stars(review)
            yield row, mention, review
        self._refuse_wider_scale()

    def _drop_stars(self, review: Review) -> None:
        self._over_five += 1
        self._up_to_ten += (review.stars or 0) <= 10
        self.unreadable["stars"] += 1
        review.stars = None

    def _read_id(self, name: str, cell: str | None) -> str | None:
        if not cell or (len(cell) > 4 and cell.isalnum()):  # most are, and need no more work
            return cell or None
        value: str | None
        value, fault = _parsed(name, values.parse_id, cell)
        if fault:
            self.unreadable[fault] += 1
        is_profile = name == "review_id" and _PROFILE_LINK.search(cell)
        return None if is_profile or value in ("None", "NA") else value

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
            value, fault = _parsed(name, self._book_parsers.get(name, values.parse_words), cell)
            if value not in (None, ()):
                found[name] = value
            if fault:
                unreadable.append(fault)
        mention = _mention_of(found)
        is_bare = not mention.authors and not mention.own_id and "authors" in self._book_fields
        if is_bare and (mention.title or "").lower() in _TOTALS:
            mention = Mention()
        if not mention.names_a_book and not self._book:
            mention = replace(mention, source_book_id=self._faulty_id(cells))
        if self._book:
            given = {name: getattr(self._book, name) for name in _GIVEN_FIELDS}
            mention = replace(mention, **{name: value for name, value in given.items() if value})
        return mention, unreadable

    def _faulty_id(self, cells: tuple[str | None, ...]) -> str | None:
        """An ISBN with a wrong check digit still tells one of the file's books from another."""
        for name, cell in zip(self._book_fields, cells, strict=True):
            if name in ("isbn13", "isbn") and (own_id := _parsed(name, values.parse_id, cell)[0]):
                return str(own_id)
        return None

    def _refuse_wider_scale(self) -> None:
        """One stray 7 is a typing slip. More show a scale on which a 4 is not four stars."""
        is_ten_point = self._up_to_ten >= max(2, _SLIP_SHARE * self._rated)
        if is_ten_point or self._over_five > self._rated / 3:
            raise InputError(
                f"{self._table.name}: {self._over_five} of {self._rated} ratings in the column "
                f'"{self._layout.columns["stars"]}" are above {self._scale:g}. '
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
    elif not own_id and "title" not in found and not _PROFILE_LINK.search(address):
        own_id = url
    isbn = found.pop("isbn", None) or _parsed("asin", values.parse_isbn, found.get("asin"))[0]
    found.setdefault("isbn13", isbn)
    found.setdefault("genres", found.pop("shelves", ()))
    return Mention(source_book_id=own_id, **found)
