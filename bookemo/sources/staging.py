"""Rows on their way into the lake, with their ids made and their readers hashed.

Reviews wait on disk, so that memory stays flat and a file that turns out to be cut off leaves
nothing behind.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import feather

from bookemo.limits import REMEMBERED_LIMIT, TEXT_LIMIT
from bookemo.sources import ids
from bookemo.sources.behind import OneBehind
from bookemo.sources.ids import Origin
from bookemo.sources.records import Mention, Review
from bookemo.sources.titles import author_key, split_series, title_key
from bookemo.tables.catalog import BOOK_IDS
from bookemo.tables.columns import COLUMNS, Reason
from bookemo.text.disclosures import discloses_advance_copy
from bookemo.text.markup import to_plain

STAGED = pa.schema(
    [("is_numbered", pa.bool_())]
    + [
        (name, COLUMNS[name].type)
        for name in (
            "file", "line", "source", "review_id", "mention_id", "reader_id", "source_review_id",
            "source_book_id", "stars", "text", "spoiler_spans", "quote_spans", "written_at",
            "revised_at", "like_count", "is_spoiler", "is_advance_copy", "sampling", "copy_key",
            "text_hash", "row_hash",
        )
    ]
)  # fmt: skip
_PART_ROWS, _PART_CHARACTERS = 20_000, 16_000_000
#: What `quarantine` keeps of a text that is too long: enough to recognise it by.
_EXCERPT_CHARACTERS = 1000
_MENTION_FIELDS = [field.name for field in fields(Mention)]


class _Book(NamedTuple):
    mention_id: str
    key: str
    own_id: str | None
    #: What a review's row hash covers. Editions of a work repeat its reviews, which is no edit.
    version: str


class Staging:
    def __init__(self, folder: Path, reader_key: bytes) -> None:
        #: Rows of `mentions`, by id.
        self.mentions: dict[str, dict[str, Any]] = {}
        #: For each mention, the input rows that held only the book.
        self.book_rows: Counter[str] = Counter()
        self.authors: list[tuple[str, str]] = []
        #: Rows of `quarantine`.
        self.rejects: list[dict[str, Any]] = []
        self.files: list[str] = []
        self._folder, self._key = folder, reader_key
        self._parts: list[tuple[Path, int]] = []
        self._rows: list[tuple[Any, ...]] = []
        self._count = self._characters = 0
        self._dropped: list[range] = []
        self._books: dict[tuple[str, Mention], _Book] = {}
        self._replaced: dict[str, dict[str, Any] | None] = {}
        self._new_book_rows: list[str] = []
        self._behind = OneBehind()

    def close(self) -> None:
        self._behind.close()

    @contextmanager
    def all_or_nothing(self, file: str) -> Iterator[None]:
        """Forget what was added inside, if it fails."""
        first, rejects, authors = self._count, len(self.rejects), len(self.authors)
        self._replaced, self._new_book_rows = {}, []
        try:
            yield
        except BaseException:
            self._dropped.append(range(first, self._count))
            del self.rejects[rejects:], self.authors[authors:]
            self.book_rows -= Counter(self._new_book_rows)
            self._books.clear()
            for mention_id, earlier in self._replaced.items():
                if earlier:
                    self.mentions[mention_id] = earlier
                else:
                    del self.mentions[mention_id]
            raise
        self.files.append(file)

    def add_book(
        self,
        source: str,
        mention: Mention,
        reviews: Iterable[Review],
        origin: str,
        *,
        has_tokens: bool = False,
    ) -> None:
        """A book and its reviews from a site, whose ids hold everywhere. `origin` is the page."""
        page = Origin(source, source, origin, has_tokens=has_tokens)
        self.add_mention(page, mention)
        for review in reviews:
            self.add_review(page, None, mention, review)

    def add_mention(self, origin: Origin, mention: Mention) -> None:
        """A row that holds only a book."""
        mention_id = self._book(origin.issuer, mention).mention_id
        self.book_rows[mention_id] += 1
        self._new_book_rows.append(mention_id)

    def add_review(
        self, origin: Origin, line: int | None, mention: Mention, review: Review
    ) -> None:
        marked_up = review.text or ""
        if not mention.names_a_book:
            return self.reject(origin, line, Reason.NO_BOOK, "it names no book", mention, review)
        if len(marked_up) > TEXT_LIMIT:
            review.text = marked_up[:_EXCERPT_CHARACTERS]
            detail = f"its text has {len(marked_up):,} characters; the limit is {TEXT_LIMIT:,}"
            return self.reject(origin, line, Reason.TOO_LONG, detail, mention, review)
        text, spoilers, quotes = to_plain(marked_up)
        if not text and not review.stars:
            if origin.is_library:
                return self.add_mention(origin, mention)
            return self.reject(origin, line, Reason.EMPTY, "it is blank", mention, review)

        book, token = self._book(origin.issuer, mention), self._token(origin, review)
        review_id, is_numbered = ids.make_review_id(origin, book.key, review, text)
        text_hash = ids.make_hash(f"{text}{quotes}" if quotes else text)
        details = (
            review.written_at, review.revised_at, review.like_count, review.is_spoiler,
            review.is_advance_copy,
        )  # fmt: skip
        times = [moment and moment.timestamp() for moment in details[:2]]  # quicker to print
        row_hash = ids.make_hash(
            f"{text_hash}{book.version}{token}{review.stars}{spoilers}{times}{details[2:]}"
        )
        self._rows.append((
            is_numbered, origin.file, line, origin.source, review_id, book.mention_id,
            token and ids.make_reader_id(origin.issuer, token), review.source_review_id,
            book.own_id, review.stars, text or None, spoilers, quotes, *details, review.sampling,
            ids.make_copy_key(text, token, review.source_review_id) if text else None,
            text_hash, row_hash,
        ))  # fmt: skip
        self._count += 1
        self._characters += len(text)
        if len(self._rows) >= _PART_ROWS or self._characters >= _PART_CHARACTERS:
            self._write_part()
        return None

    def reject(
        self,
        origin: Origin,
        line: int | None,
        reason: Reason,
        detail: str,
        mention: Mention,
        review: Review,
    ) -> None:
        token = self._token(origin, review)
        book = self._book(origin.issuer, mention) if mention.names_a_book else None
        self.rejects.append(
            {
                "file": origin.file,
                "line": line,
                "reason": reason.value,
                "detail": detail,
                "source": origin.source,
                "source_review_id": review.source_review_id,
                "reader_id": token and ids.make_reader_id(origin.issuer, token),
                "mention_id": book and book.mention_id,
                "title": mention.title,
                "stars": review.stars,
                "text": to_plain(review.text or "").text or None,
                "written_at": review.written_at,
            }
        )

    @property
    def review_count(self) -> int:
        return self._count - sum(map(len, self._dropped))

    def reviews(self, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """The staged reviews and ratings, in the order given, with their `size` in bytes."""
        self._write_part()
        self._behind.wait()
        for path, first in self._parts:
            rows = feather.read_table(path, columns=columns)
            is_kept = np.ones(len(rows), dtype=bool)
            for dropped in self._dropped:
                is_kept[max(dropped.start - first, 0) : max(dropped.stop - first, 0)] = False
            yield rows if is_kept.all() else rows.filter(is_kept)

    def _token(self, origin: Origin, review: Review) -> str | None:
        return review.reader if origin.has_tokens else ids.reader_token(self._key, review.reader)

    def _book(self, issuer: str, mention: Mention) -> _Book:
        if book := self._books.get((issuer, mention)):
            return book
        row = _mention_row(issuer, mention)
        mention_id = row["mention_id"]
        earlier = self.mentions.get(mention_id)
        self._replaced.setdefault(mention_id, earlier)
        self.mentions[mention_id] = (earlier or {}) | row
        if len(self._books) >= REMEMBERED_LIMIT:
            self._books.clear()
        version = mention.goodreads_work_id or mention_id
        book = _Book(mention_id, ids.book_key(mention), mention.own_id, version)
        return self._books.setdefault((issuer, mention), book)

    def _write_part(self) -> None:
        if not self._rows:
            return
        columns = zip(*self._rows, strict=True)
        arrays = {f.name: pa.array(cells, f.type) for f, cells in zip(STAGED, columns, strict=True)}
        path = self._folder / f"{len(self._parts)}.arrow"
        self._behind.run(partial(_save_part, arrays, path))
        self._parts.append((path, self._count - len(self._rows)))
        self._rows, self._characters = [], 0


def _save_part(arrays: dict[str, pa.Array], path: Path) -> None:
    arrays["is_spoiler"] = arrays["is_spoiler"].fill_null(False)
    arrays["is_advance_copy"] = pc.or_(
        arrays["is_advance_copy"].fill_null(False), discloses_advance_copy(arrays["text"])
    )
    arrays["size"] = pc.binary_length(arrays["text"]).fill_null(0)
    feather.write_feather(pa.table(arrays), path, compression="lz4")


def _mention_row(issuer: str, mention: Mention) -> dict[str, Any]:
    """The mention's fields that have a value, and the keys that matching needs."""
    row = {name: getattr(mention, name) for name in _MENTION_FIELDS}
    naming = [row[name] for name in ("source_book_id", "title", "authors", *BOOK_IDS)]
    row |= {"source": issuer, "mention_id": ids.make_id("m", issuer, repr(naming))}
    if mention.title:
        _, series, position = split_series(mention.title)
        row["title_key"] = title_key(mention.title)
        row["series"] = mention.series or series
        row["series_position"] = mention.series_position or position
    if mention.authors:
        row["author_key"] = author_key(mention.authors[0])
    if mention.description:
        row["description"] = to_plain(mention.description[:TEXT_LIMIT]).text
    return {
        name: value
        for name, value in row.items()
        if value not in (None, (), "") and (name not in COLUMNS or COLUMNS[name].admits(value))
    }
