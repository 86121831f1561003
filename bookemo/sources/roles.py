"""Settle the columns that have two usual meanings, and what kind of table it is.

`author` may be the reviewer, `title` the review's headline, `id` the book's, `name` either a
reviewer or a book, and `description` the review itself.
"""

import shlex
from collections.abc import Collection
from typing import Literal

from bookemo.errors import InputError
from bookemo.sources.evidence import Evidence
from bookemo.sources.files import TableFile, column_key
from bookemo.sources.titles import author_key, title_key

Kind = Literal["reviews", "ratings", "books", "authors"]

BOOK_NAMING_FIELDS = (
    "title", "book_id", "goodreads_book_id", "goodreads_work_id", "isbn13", "isbn", "asin", "url",
)  # fmt: skip
REVIEW_FIELDS = (
    "text", "review_id", "reader", "stars", "written_at", "revised_at", "like_count", "is_spoiler",
    "is_advance_copy",
)  # fmt: skip
_CATALOGUE_FIELDS = ("pages", "publisher", "site_rating", "site_rating_count")
_BOOK_DETAILS = (*_CATALOGUE_FIELDS, "genres", "series", "first_published_year", "published_year")
#: Mean words in a cell from which an unknown column may hold reviews. Catalogues have longer
#: cells of other things.
_PROSE_WORDS, _CATALOGUE_PROSE_WORDS = 2.5, 12
#: Reviews that bring a further "author" of a title, from which these are taken for reviewers.
#: Beside a column of reader ids it takes one more.
_FURTHER_AUTHORS = 2
#: An "id" that this share of the rows repeat, with other texts, cannot be the reviews' own.
_FREQUENT_REPEATS = 0.4
_FIRST_PERSON = r"\b(?:I|[Mm]y|me|[Ll]oved|[Hh]ated|[Bb]oring)\b"
_AVERAGE = r"^\d[.,](?!25|75|[05]0)\d\d"
_AUTHOR_IDS = r"^\[\{(?!.*['\"]name['\"]).*author_id"


class Roles:
    """Changes `columns`, the field of each column, in place. `fixed` fields are left alone."""

    def __init__(self, evidence: Evidence, columns: dict[str, str], fixed: Collection[str]) -> None:
        self.notes: list[str] = []
        self._evidence, self._table = evidence, evidence.table
        self._columns, self._fixed = columns, fixed

    def _is(self, field: str, *names: str) -> bool:
        """Whether the field came by one of these column names alone."""
        return field not in self._fixed and column_key(self._columns.get(field, "")) in names

    def _has(self, *fields: str) -> bool:
        return any(field in self._columns for field in fields)

    def _move(self, field: str, to: str) -> None:
        column = self._columns.pop(field)
        if to not in self._fixed:
            self._columns.setdefault(to, column)

    @property
    def _book_column(self) -> str | None:
        return next((self._columns[f] for f in BOOK_NAMING_FIELDS if f in self._columns), None)

    def settle_kind(self, *, is_one_book: bool, known: Collection[str]) -> Kind:
        columns = self._columns
        if "authors" in columns and self._evidence.share(columns["authors"], _AUTHOR_IDS):
            columns["author_ids"] = columns.pop("authors")
        if "text" not in columns and "text" not in self._fixed:
            self._settle_description(is_one_book=is_one_book)
        if "text" in columns:
            return "reviews"
        is_described = self._has("description", *_CATALOGUE_FIELDS)
        is_listing = is_described or (self._has("authors") and not self._has("stars"))
        if self._is("reader", "name") and is_listing and not self._has("title"):
            self._move("reader", "title")
        is_catalogue = not self._has("reader") and is_described
        if "text" not in self._fixed:
            self._refuse_unread_prose(known, is_catalogue=is_catalogue)
        if "stars" in columns and not is_catalogue and not self._has_averages():
            return "ratings"
        for review_field, book_field in (("stars", "site_rating"), ("review_id", "book_id")):
            if review_field in columns:
                self._move(review_field, book_field)
        for field in REVIEW_FIELDS:
            columns.pop(field, None)
        if not self._book_column:
            raise no_text(self._table, "COLUMN")
        return "books"

    def _has_averages(self) -> bool:
        stars = self._columns.get("stars")
        return bool(stars and not self._has("reader") and self._evidence.share(stars, _AVERAGE))

    def _settle_description(self, *, is_one_book: bool) -> None:
        if not self._is("description", "description", "summary", "desc"):
            return
        column, book = self._columns["description"], self._book_column
        if self._has(*_CATALOGUE_FIELDS) and (
            not self._has("reader") or self._is("reader", "name")
        ):
            return
        same, other = self._evidence.pairing(book, column) if book else (0, 0)
        if same > other or self._has_averages():
            return
        is_signed = self._has("reader") and (book or not self._is("reader", "name"))
        is_listed = self._has(*_BOOK_DETAILS)
        if is_one_book or is_signed or self._is("review_id", "reviewid", "commentid"):
            self._move("description", "text")
        elif not is_listed and (
            self._has("stars", "written_at")
            or not (book or self._has("authors"))
            or other >= len(self._evidence.values(column)) / 4 > 0
            or self._evidence.share(column, _FIRST_PERSON) >= 0.5
        ):
            raise InputError(
                f'{self._table.name}: the column "{column}" may hold reviews or the books\' '
                f"descriptions. Add {_option('text', column)} or {_option('description', column)}."
            )

    def _refuse_unread_prose(self, known: Collection[str], *, is_catalogue: bool) -> None:
        """Reviews under an unknown column name must not pass for books or ratings."""
        is_bare = not self._has("authors", *_BOOK_DETAILS)
        for column in self._table.columns:
            key, values = column_key(column), self._evidence.values(column)
            is_ours = column in self._columns.values() or key in known
            if is_ours or not values or any(word in key for word in ("title", "private")):
                continue
            words = sum(len(value.split()) for value in values) / len(values)
            is_only_other = is_bare and len(self._table.columns) == len(self._columns) + 1
            if words >= (_CATALOGUE_PROSE_WORDS if is_catalogue else _PROSE_WORDS) or (
                is_only_other and self._evidence.share(column, r"^[^\W\d]{3}") > 0.5
            ):
                raise no_text(self._table, column)

    def settle_review_columns(self) -> None:
        if self._has("text") and self._is("description", "description", "summary", "desc"):
            same, other = self._evidence.pairing(self._book_column, self._columns["description"])
            if other > same or (not same and self._is("description", "summary")):
                del self._columns["description"]  # the review's headline
        if self._is("review_id", "id") and self._has("text"):
            self._settle_id()
        if (
            self._is("title", "book")
            and self._evidence.share(self._columns["title"], r"^\d+$") == 1
        ):
            titles = [column for column in self._table.columns if column_key(column) == "title"]
            if titles:
                self._move("title", "book_id")
                self._columns["title"] = titles[0]
        if self._is("title", "title"):
            self._settle_headline()
        if self._is("authors", "author", "authorname", "writer"):
            self._settle_author()

    def _settle_id(self) -> None:
        column, book = self._columns["review_id"], self._book_column
        ids = self._evidence.values(column)
        if len(set(ids)) == len(ids):
            return
        repeats = self._evidence.pairing(column, self._columns["text"]).other
        is_frequent = repeats > _FREQUENT_REPEATS * len(ids)
        if not repeats or not (book or is_frequent):
            return
        if not book or not (
            self._evidence.pairing(column, book).other or self._evidence.pairing(book, column).other
        ):
            self._move("review_id", "book_id")
        elif is_frequent:
            raise InputError(
                f'{self._table.name}: different reviews share a value of "{column}". Add '
                f"{_option('book_id', column)}, {_option('reader', column)} or --map review_id=."
            )

    def _settle_headline(self) -> None:
        ids = [self._columns[field] for field in BOOK_NAMING_FIELDS[1:] if field in self._columns]
        if ids:
            same, other = self._evidence.pairing(ids[0], self._columns["title"], title_key)
            if other > same:
                self._leave_out("title", "it differs between reviews of one book")

    def _settle_author(self) -> None:
        column, book = self._columns["authors"], self._book_column
        same, other = self._evidence.pairing(book, column, author_key)
        reader = self._columns.get("reader")
        if self._evidence.share(column, r"^(?:https?:|www\.|@)|\w@\w"):
            self._move("authors", "reader")
        elif reader and not column_key(reader).endswith(("id", "url")):
            return  # the reviewer's name has a column of its own
        elif other > same:
            if not self._has("title") or other >= _FURTHER_AUTHORS + bool(reader):
                self._move("authors", "reader")
            elif not reader:
                raise InputError(
                    f'{self._table.name}: the column "{column}" may name the books\' authors or '
                    "the reviewers. "
                    f"Add {_option('authors', column)} or {_option('reader', column)}."
                )
        elif not book or not (same or self._is_beside_title(column)):
            self._leave_out("authors", "it may name the reviewers")

    def _is_beside_title(self, column: str) -> bool:
        """With one review of each book, only its place shows whose name a column holds."""
        if not self._has("title"):
            return False
        title, author = map(self._table.columns.index, (self._columns["title"], column))
        text = self._table.columns.index(self._columns.get("text", column))
        return abs(author - title) == 1 or title < author <= text

    def _leave_out(self, field: str, reason: str) -> None:
        column = self._columns.pop(field)
        self.notes.append(
            f'The column "{column}" was left out, as {reason}. '
            f"If it is the book's, add {_option(field, column)}."
        )


def _option(field: str, column: str) -> str:
    return f"--map {shlex.quote(f'{field}={column}')}"


def no_text(table: TableFile, column: str) -> InputError:
    return InputError(
        f"{table.name} has no column that is known to hold reviews; its columns are "
        f"{listed(table)}. Add {_option('text', column)}, or --map text= if it has no reviews."
    )


def listed(table: TableFile) -> str:
    return ", ".join(f'"{column[:30]}"' for column in table.columns[:40]) or "none"
