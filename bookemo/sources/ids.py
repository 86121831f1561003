"""Ids of sources, reviews and readers. They come from the content, never from a row's position."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from hashlib import blake2b

from xxhash import xxh3_64_intdigest, xxh3_128_hexdigest

from bookemo.sources.records import Mention, Review
from bookemo.sources.titles import author_key, fold, title_key

#: Two readers may both write "Great book", but not the same this many characters.
LONG_TEXT = 120
# Readers of Parquet would take these partition values for numbers, flags or nulls.
_TYPED_NAME = re.compile(r"[\d_-]|(?:null|none|nan|inf|infinity|epoch|true|false|t|f)$|$")
_LOWER_CASE = bytes(range(256)).lower()
_LAYOUT_BYTES = " \t\n'\"-.\xa0‘’“”–—…".encode()
_NOBODY = frozenset(
    {"anonymous", "anon", "unknown", "reader", "a reader", "deleted", "[deleted]", "deleted user"}
    | {f"{kind} customer" for kind in ("a", "amazon", "kindle")}
)


@dataclass(frozen=True)
class Origin:
    """Where rows come from, and so whose ids they carry."""

    source: str
    #: A known format's owner, or else the source.
    issuer: str
    file: str
    #: None where review ids hold across the issuer. Elsewhere a plain number may be a row's
    #: position, so it holds only for one book and reader, and within this file of a folder.
    number_scope: str | None = None
    #: A reader's own library, with one row for each book.
    is_library: bool = False
    #: `Review.reader` is already a `reader_token`.
    has_tokens: bool = False


def source_name(name: str) -> str:
    """A name that is safe as a folder, and that every reader of the lake takes for text."""
    slug = re.sub(r"[^\w]+", "-", fold(name)).strip("-")[:60]
    return f"source-{slug}".rstrip("-") if _TYPED_NAME.match(slug) else slug


def make_id(prefix: str, *parts: str) -> str:
    """80 bits, after a letter that keeps a spreadsheet from reading them as a number."""
    return prefix + xxh3_128_hexdigest("\x1f".join(parts).encode())[:20]


def make_hash(content: str) -> int:
    return xxh3_64_intdigest(content.encode()) >> 1


def reader_token(key: bytes, reader: str | None) -> str | None:
    """Stands for a reader's name or id, which cannot be found from it without the lake's key."""
    if not reader or reader.lower() in _NOBODY:
        return None
    return blake2b(reader.encode(), key=key, digest_size=16).hexdigest()


def make_reader_id(issuer: str, token: str) -> str:
    return make_id("u", issuer, token)


def possible_readers(name: str, token: str | None, issuers: Iterable[str]) -> dict[str, str]:
    """Each `reader_id` that a user's name for a reader may mean, with where it is from."""
    hashed = {make_reader_id(issuer, token): issuer for issuer in issuers} if token else {}
    return {name: "this lake"} | hashed


def list_readers(reader_ids: Iterable[str], possible: Mapping[str, str]) -> str:
    return ", ".join(sorted(f"{possible[one]} ({one})" for one in reader_ids))


def book_key(mention: Mention) -> str:
    """The source's own name for the book."""
    author = author_key(mention.authors[0]) if mention.authors else ""
    own_id = mention.own_id or mention.goodreads_work_id
    return own_id or f"{title_key(mention.title or '')}|{author}"


def make_review_id(origin: Origin, book: str, review: Review, text: str) -> tuple[str, bool]:
    """The id, and whether rows of one file that share it are exact repeats, to be numbered."""
    own_id, reader = review.source_review_id, review.reader or ""
    if own_id and origin.number_scope is not None and own_id.isdigit():
        return make_id("r", origin.issuer, origin.number_scope, own_id, book, reader), False
    if own_id:
        return make_id("r", origin.issuer, own_id), False
    if reader and (origin.is_library or not text):
        return make_id("r", origin.issuer, book, reader), False
    if not reader and len(text) < LONG_TEXT:
        # Only the stars and the date tell one anonymous "Great book" from another.
        text = f"{text}|{review.stars}|{review.written_at}"
    return make_id("r", origin.issuer, book, reader, text), True


def make_copy_key(text: str, token: str | None, own_id: str | None) -> int | None:
    """Equal for copies of a review in other files, editions or sources; None if none could tell."""
    if len(text) < LONG_TEXT:
        if not (by := token or (own_id if own_id and not own_id.isdigit() else None)):
            return None
        text = f"{by}|{text}"
    # Sites differ in spacing and in typographic marks, all of which these bytes spell.
    letters = text.encode().translate(_LOWER_CASE, _LAYOUT_BYTES)
    return xxh3_64_intdigest(letters) >> 1
