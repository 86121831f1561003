"""Decide which column of a file holds which field, or say what the user has to decide."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files
from itertools import islice
from typing import Any, Literal

from bookemo.errors import InputError
from bookemo.sources.dates import DateOrder
from bookemo.sources.files import TableFile, column_key
from bookemo.sources.values import amazon_asin, goodreads_book_id, trim

_NAMES = tomllib.loads(files("bookemo.sources").joinpath("column_names.toml").read_text("utf-8"))
FIELDS: dict[str, list[str]] = {
    name: [column_key(alias) for alias in aliases] for name, aliases in _NAMES["fields"].items()
}
BOOK_NAMING_FIELDS = (
    "title", "book_id", "goodreads_book_id", "goodreads_work_id", "isbn13", "isbn", "asin", "url",
)  # fmt: skip
REVIEW_FIELDS = (
    "text", "review_id", "reader", "stars", "written_at", "revised_at", "like_count", "is_spoiler",
    "is_advance_copy",
)  # fmt: skip
_CATALOGUE_FIELDS = ("description", "pages", "publisher", "site_rating", "site_rating_count")
_KNOWN = {alias for aliases in FIELDS.values() for alias in aliases}
_SAMPLE_ROWS = 200
#: So many "authors" of one title are its reviewers. Real namesakes rarely reach it.
_REVIEWERS_OF_A_TITLE = 4

Kind = Literal["reviews", "ratings", "books", "authors"]
Sample = dict[str, list[str | None]]


@dataclass(frozen=True)
class ImportOptions:
    source: str | None = None
    #: The title, ISBN or address of the book that all the reviews are about, and its author.
    book: str | None = None
    author: str | None = None
    #: Each file holds the reviews of one book, and is named after it.
    book_per_file: bool = False
    #: Field to column; an empty column leaves the field out.
    mapping: Mapping[str, str] = field(default_factory=dict)
    scale: float | None = None
    date_order: DateOrder | None = None
    encoding: str | None = None

    def is_known(self, key: str) -> bool:
        return key in _KNOWN or any(
            key == column_key(name) for name in self.mapping.values() if name
        )


@dataclass(frozen=True)
class Layout:
    kind: Kind
    #: Field to column.
    columns: dict[str, str]
    format: str | None = None
    #: Whose ids a known format carries.
    issuer: str | None = None
    #: One reader's own shelves, with a row for each book whether rated or not.
    is_library: bool = False
    date_order: DateOrder | None = None


def parse_mapping(pairs: list[str]) -> dict[str, str]:
    """`--map`'s FIELD=COLUMN pairs. A field may be called by any of its usual column names."""
    mapping = {}
    for pair in pairs:
        name, equals, column = pair.partition("=")
        if not equals or not (known := _field_called(column_key(name))):
            names = ", ".join(name for name, aliases in FIELDS.items() if aliases)
            raise InputError(f"--map {pair}: expected FIELD=COLUMN, with a field among {names}.")
        mapping[known] = column.strip()
    return mapping


@cache
def _field_called(key: str) -> str | None:
    named = [name for name, aliases in FIELDS.items() if aliases and column_key(name) == key]
    return next(iter(named or (name for name, aliases in FIELDS.items() if key in aliases)), None)


@lru_cache(maxsize=64)
def _by_name(header: tuple[str, ...]) -> tuple[str | None, dict[str, Any], dict[str, list[str]]]:
    """The format's name and settings, and each field's candidate columns, from the header alone."""
    present: dict[str, str] = {}
    for column in header:
        present.setdefault(column_key(column), column)
    name, known = next(
        (
            (name, known)
            for name, known in _NAMES["formats"].items()
            if all(column_key(column) in present for column in known["columns"])
        ),
        (None, {}),
    )
    aliases = FIELDS | {key: [column_key(to)] for key, to in known.get("fields", {}).items()}
    candidates = {
        key: [present[alias] for alias in names if alias and alias in present]
        for key, names in aliases.items()
    }
    return name, known, candidates


def choose_layout(table: TableFile, options: ImportOptions) -> Layout:
    name, known, candidates = _by_name(table.columns)
    given = _given_columns(table, options)
    if candidates["author_id"]:
        return Layout("authors", {key: candidates[key][0] for key in ("author_id", "author")}, name)
    sample = _sample(table)
    columns = {
        key: column
        for key, names in candidates.items()
        if key not in given
        and (column := next((n for n in names if _fits(key, n, sample, given)), None))
    } | {key: column for key, column in given.items() if column}
    kind = _settle_kind(table, columns, sample, is_sure=name is not None or "text" in given)
    if kind != "books":
        _settle_book(table, columns, sample, options, given)
    return Layout(
        kind,
        columns,
        name,
        known.get("issuer"),
        known.get("is_library", False),
        options.date_order or known.get("date_order"),
    )


def text_column(table: TableFile, options: ImportOptions) -> str:
    """The column of texts, for a command that needs no book."""
    candidates = _by_name(table.columns)[2]["text"] or [
        column for column in table.columns if column_key(column) == "sentence"
    ]
    if column := _given_columns(table, options).get("text") or next(iter(candidates), None):
        return column
    raise _no_text(table, "COLUMN")


def _given_columns(table: TableFile, options: ImportOptions) -> dict[str, str]:
    given = {}
    for key, name in options.mapping.items():
        alike = [column for column in table.columns if column_key(column) == column_key(name)]
        if name and name not in table.columns and not alike:
            raise InputError(f'{table.name} has no column "{name}". It has {_listed(table)}.')
        given[key] = name if not name or name in table.columns else alike[0]
    return given


def _sample(table: TableFile) -> Sample:
    rows = (row.cells for row in table.read(range(len(table.columns))) if row.fault is None)
    cells = list(islice(rows, _SAMPLE_ROWS))
    return {column: [row[at] for row in cells] for at, column in enumerate(table.columns)}


def _values(sample: Sample, column: str) -> list[str]:
    return [value for cell in sample[column] if (value := trim(cell))]


def _fits(key: str, column: str, sample: Sample, given: dict[str, str]) -> bool:
    """Whether a column's values bear out what its name suggests."""
    if column in given.values():
        return False
    if key == "text" and column_key(column) in ("comments", "reviews", "review"):
        values = _values(sample, column)  # it may be their number
        return not values or not all(re.fullmatch(r"[\d,. ]+", value) for value in values)
    if key == "url" and column_key(column) in ("url", "link"):  # it may be the reviewer's page
        return any(goodreads_book_id(url) or amazon_asin(url) for url in _values(sample, column))
    return True


def _settle_kind(
    table: TableFile, columns: dict[str, str], sample: Sample, *, is_sure: bool
) -> Kind:
    if "text" in columns:
        ids = _values(sample, columns["review_id"]) if "review_id" in columns else []
        if column_key(columns.get("review_id", "")) == "id" and len(set(ids)) < 0.6 * len(ids):
            columns.setdefault("book_id", columns.pop("review_id"))
        return "reviews"
    if column_key(columns.get("reader", "")) == "name" and "title" not in columns:
        columns["title"] = columns.pop("reader")
    is_catalogue = "reader" not in columns and any(key in columns for key in _CATALOGUE_FIELDS)
    if not is_sure:
        _refuse_unread_prose(table, columns, sample, is_catalogue=is_catalogue)
    if "stars" in columns and not is_catalogue:
        return "ratings"
    for review_field, book_field in (("stars", "site_rating"), ("review_id", "book_id")):
        if review_field in columns:
            columns.setdefault(book_field, columns[review_field])
    for key in REVIEW_FIELDS:
        columns.pop(key, None)
    if not any(key in columns for key in BOOK_NAMING_FIELDS):
        raise _no_text(table, "COLUMN")
    return "books"


def _refuse_unread_prose(
    table: TableFile, columns: dict[str, str], sample: Sample, *, is_catalogue: bool
) -> None:
    """A file of reviews under an unknown column name must not pass for one of books or ratings."""
    read = {column for key, column in columns.items() if key != "description" or is_catalogue}
    for column in table.columns:
        if (
            column in read
            or "title" in column_key(column)
            or not (values := _values(sample, column))
        ):
            continue
        words = sum(len(value.split()) for value in values) / len(values)
        if words >= (12 if is_catalogue else 2.5):
            raise _no_text(table, column)


def _settle_book(
    table: TableFile,
    columns: dict[str, str],
    sample: Sample,
    options: ImportOptions,
    given: dict[str, str],
) -> None:
    naming = [key for key in BOOK_NAMING_FIELDS if key in columns]
    if not naming and not (options.book or options.book_per_file):
        raise InputError(
            f"{table.name} does not say which book its reviews are about; its columns are "
            f"{_listed(table)}. Add --book TITLE, --book-per-file or --map title=COLUMN."
        )
    books = sample[columns[naming[0]]] if naming else [None] * _SAMPLE_ROWS
    if options.book and len({trim(book) for book in books} - {None}) > 1:
        raise InputError(
            f'{table.name} names several books in its column "{columns[naming[0]]}". Leave out '
            f"--book, or add --map {naming[0]}= if that column holds something else."
        )
    if "authors" in given or column_key(columns.get("authors", "")) not in ("author", "authorname"):
        return
    authors = defaultdict(set)
    for book, author in zip(books, sample[columns["authors"]], strict=False):
        authors[book].add(author)
    most = max((len(names - {None, ""}) for names in authors.values()), default=0)
    if most >= (_REVIEWERS_OF_A_TITLE if naming[:1] == ["title"] else 2) or not naming:
        columns.setdefault("reader", columns.pop("authors"))


def _no_text(table: TableFile, column: str) -> InputError:
    return InputError(
        f"{table.name} has no column that is known to hold reviews; its columns are "
        f"{_listed(table)}. Add --map text={column}, or --map text= if it has no reviews."
    )


def _listed(table: TableFile) -> str:
    return ", ".join(f'"{column[:30]}"' for column in table.columns[:40])
