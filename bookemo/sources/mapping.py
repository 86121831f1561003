"""Decide which column of a file holds which field, or say what the user has to decide."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

from bookemo.errors import InputError
from bookemo.sources.dates import DateOrder
from bookemo.sources.evidence import Evidence
from bookemo.sources.files import TableFile, column_key
from bookemo.sources.roles import BOOK_NAMING_FIELDS, REVIEW_FIELDS, Kind, Roles, listed
from bookemo.sources.titles import title_key
from bookemo.sources.values import amazon_asin, goodreads_book_id

__all__ = [
    "BOOK_NAMING_FIELDS", "FIELDS", "REVIEW_FIELDS", "ImportOptions", "Layout", "choose_layout",
    "parse_mapping", "text_column",
]  # fmt: skip

_NAMES = tomllib.loads(files("bookemo.sources").joinpath("column_names.toml").read_text("utf-8"))
FIELDS: dict[str, list[str]] = {
    name: [column_key(alias) for alias in aliases] for name, aliases in _NAMES["fields"].items()
}
_KNOWN = {alias for aliases in FIELDS.values() for alias in aliases}
_SCALED_STARS = re.compile(
    r"(?:my )?(?:rating|stars|score)[ _(\[]*"
    r"(?:out[ _]of|/|[01] ?(?:-|–|to))[ _]*([1-9]\d{0,2})[)\]]?",
    re.IGNORECASE,
)
_LIST = r"""^(?:\[\{|\{)["'][\w ]+["']: ?|^\[["'](?s:.*)(?:["']\]$|["'], ?["'])"""
#: Columns that are scored where a file has no usual column of reviews.
_ONLY_TEXT = ("sentence", "description", "summary", "texts", "sentences")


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
    #: The top rating, where the column's name gives it.
    scale: float | None = None
    notes: tuple[str, ...] = ()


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


def choose_layout(table: TableFile, options: ImportOptions) -> Layout:
    evidence, given = Evidence(table), _given_columns(table, options)
    name, known = _find_format(evidence)
    columns = _by_name(evidence, known.get("fields", {}), given)
    if "author_id" in columns and "author" in columns:
        return Layout("authors", {key: columns[key] for key in ("author_id", "author")}, name)
    columns = {key: column for key, column in columns.items() if FIELDS[key]}
    # A known format has no column of two meanings.
    roles = Roles(evidence, columns, FIELDS if name else given)
    kind = roles.settle_kind(is_one_book=bool(options.book or options.book_per_file), known=_KNOWN)
    if kind != "books":
        roles.settle_review_columns()
        _check_book(evidence, columns, options)
    if kind == "reviews" and not name:
        _refuse_lists(evidence, columns["text"])
    scaled = _SCALED_STARS.fullmatch(columns.get("stars", ""))
    return Layout(
        kind,
        columns,
        name,
        known.get("issuer"),
        known.get("is_library", False),
        options.date_order or known.get("date_order"),
        float(scaled[1]) if scaled else None,
        tuple(roles.notes),
    )


def text_column(table: TableFile, options: ImportOptions) -> str:
    """The column of texts, for a command that needs no book."""
    evidence = Evidence(table)
    others = (name for key in _ONLY_TEXT for name in table.columns if column_key(name) == key)
    column = _by_name(evidence, {}, _given_columns(table, options)).get("text") or next(others, "")
    if not column:
        raise InputError(
            f"{table.name} has no column that is known to hold texts; its columns are "
            f"{listed(table)}. Add --map text=COLUMN, or a header row if it has none."
        )
    _refuse_lists(evidence, column)
    return column


def _present(table: TableFile) -> dict[str, str]:
    """Each column by its key; of two with one key, the first."""
    return {column_key(column): column for column in reversed(table.columns)}


def _find_format(evidence: Evidence) -> tuple[str | None, dict[str, Any]]:
    present = _present(evidence.table)

    def shows(sign: dict[str, Any]) -> bool:
        patterns = sign.get("values", {})
        return (
            all(column_key(column) in present for column in (*sign["columns"], *patterns))
            and not any(
                key in present for field in sign.get("without", ()) for key in FIELDS[field]
            )
            and all(evidence.share(present[column_key(c)], p) > 0.5 for c, p in patterns.items())
        )

    for name, known in _NAMES["formats"].items():
        if any(map(shows, [known, *known.get("trimmed", ())])):
            return name, known
    return None, {}


def _by_name(evidence: Evidence, own: dict[str, str], given: dict[str, str]) -> dict[str, str]:
    """Each field's column: the given one, the format's `own`, or the likeliest of its names."""
    present, columns = _present(evidence.table), {}
    for key, aliases in (FIELDS | {key: [column_key(to)] for key, to in own.items()}).items():
        names = [present[alias] for alias in aliases if alias and alias in present]
        if key == "stars":
            names += filter(_SCALED_STARS.fullmatch, evidence.table.columns)
        names = [n for n in names if n not in given.values() and _fits(key, n, evidence)]
        if key == "text" and len(names) > 1:
            names.sort(key=lambda name: not evidence.values(name))
        if column := given.get(key, names[0] if names else ""):
            columns[key] = column
    return columns


def _given_columns(table: TableFile, options: ImportOptions) -> dict[str, str]:
    given = {}
    for key, name in options.mapping.items():
        alike = [column for column in table.columns if column_key(column) == column_key(name)]
        if name and name not in table.columns and not alike:
            raise InputError(f'{table.name} has no column "{name}". It has {listed(table)}.')
        given[key] = name if not name or name in table.columns else alike[0]
    return given


def _fits(key: str, column: str, evidence: Evidence) -> bool:
    """Whether a column's values bear out what its name suggests."""
    if key == "text" and column_key(column) in ("comments", "reviews", "review"):
        return evidence.share(column, r"^[\d,. ]+(?:[kK]|reviews?|comments?)?$") < 1  # their number
    if key == "url" and column_key(column) in ("url", "link"):  # it may be the reviewer's page
        return any(goodreads_book_id(url) or amazon_asin(url) for url in evidence.values(column))
    return True


def _refuse_lists(evidence: Evidence, column: str) -> None:
    """Such a cell is not one text, and its records may name the reviewers."""
    if evidence.share(column, _LIST) > 0.5:
        raise InputError(
            f'{evidence.table.name} has lists in its column "{column}". Give each review a row of '
            "its own, or name another column with --map text=COLUMN."
        )


def _check_book(evidence: Evidence, columns: dict[str, str], options: ImportOptions) -> None:
    table, naming = evidence.table, [key for key in BOOK_NAMING_FIELDS if key in columns]
    if not naming and not (options.book or options.book_per_file):
        raise InputError(
            f"{table.name} does not say which book its reviews are about; its columns are "
            f"{listed(table)}. Add --book TITLE, --book-per-file or --map title=COLUMN."
        )
    if options.book and naming and evidence.pairing(None, columns[naming[0]], title_key).other:
        raise InputError(
            f'{table.name} names several books in its column "{columns[naming[0]]}". Leave out '
            f"--book, or add --map {naming[0]}= if that column holds something else."
        )
