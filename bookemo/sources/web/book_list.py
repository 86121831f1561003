"""Read the user's list of books: one title, ISBN, id, address, list or shelf a line."""

import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from bookemo.errors import InputError
from bookemo.sources.values import parse_isbn

MAX_LIST_BYTES = 5_000_000  # 50,000 addresses, which is years of nightly budgets
MAX_LINE_CHARS = 500  # the longest titles with their authors take about half of this

_COMMENT = re.compile(r"^#.*|\s#(?![0-9]).*")  # "Saga #1" is a title
_BULLET = re.compile(
    r"^(?:[-*+–—]\s+(?:\[[ xX]\]\s+)?|[•·◦▪]\s*|\(?[0-9]{1,3}[.)](?:\s+|(?=\D[^_]*$)))"
)
_QUOTED = re.compile(r"""["“„«](.+?)["”“»](?=$|[\s,])|['‘](.+?)['’](?=$|,| by )""")
_BOOK_PATH = re.compile(r"book/show/0*([0-9]{1,15})(?![0-9])", re.IGNORECASE)
_ISBN_PATH = re.compile(r"book/isbn(?:/|\?isbn=)([0-9X-]+)", re.IGNORECASE)
_LIST_PATH = re.compile(r"list/show/([0-9]{1,15})", re.IGNORECASE)
_SHELF_PATH = re.compile(r"shelf/show/([\w%-]+)", re.IGNORECASE)
_ADDRESS = re.compile(r"://|^www\.|^/|goodreads\.com|\.(?:com|org)/", re.IGNORECASE)
_ISBN = re.compile(r"(ISBN(?:-?1[03](?=[:\s]))?:?\s*)?([0-9][0-9\s‐-―-]{8,}[0-9X])", re.IGNORECASE)
# An id may keep its slug, but "1-emma" is likelier a numbered title.
_ID = re.compile(r"0*([0-9]{1,15})(?:(?<=[0-9]{3})-[a-z][a-z0-9-]*|\.[A-Za-z]\w*)?")


class Kind(StrEnum):
    ID = "id"
    ISBN = "isbn"
    TITLE = "title"
    LIST = "list"
    SHELF = "shelf"
    UNUSABLE = "unusable"  # its value says why


@dataclass(frozen=True)
class Line:
    number: int
    text: str
    kind: Kind
    value: str

    @property
    def key(self) -> str:
        """What the line is remembered by, wherever it moves and however it is decorated."""
        return f"{self.kind}:{self.value.casefold()}"


def read_book_list(path: Path) -> list[Line]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_LIST_BYTES + 1)
        if len(content) > MAX_LIST_BYTES:
            raise InputError(f"{path} is over {MAX_LIST_BYTES // 10**6} MB. Is it a list of books?")
        text = content.decode("utf-8-sig")
    except OSError as error:
        raise InputError(
            f"Cannot read the list of books {path}: {error.strerror}. "
            "Write one book a line there, or name another file with --books."
        ) from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    lines = (parse_line(raw, number) for number, raw in enumerate(text.splitlines(), start=1))
    return [line for line in lines if line]


def parse_line(raw: str, number: int = 1) -> Line | None:
    """None for a blank line or a comment."""
    printable = "".join(char for char in " ".join(raw.split()) if char.isprintable())
    text = _BULLET.sub("", _COMMENT.sub("", printable.strip())).strip(" ,;")
    if not any(char.isalnum() for char in text):
        return None
    if len(text) > MAX_LINE_CHARS:
        reason = f"it is longer than {MAX_LINE_CHARS} characters"
        return Line(number, f"{text[:40]}…", Kind.UNUSABLE, reason)
    return Line(number, text, *_classify(text))


def _classify(text: str) -> tuple[Kind, str]:
    for kind, path in ((Kind.ID, _BOOK_PATH), (Kind.LIST, _LIST_PATH), (Kind.SHELF, _SHELF_PATH)):
        if match := path.search(text):
            return kind, match[1].lower()
    if match := _ISBN_PATH.search(text):
        return _classify_isbn(match[1])
    if _ADDRESS.search(text):
        return Kind.UNUSABLE, "it is not the address of a Goodreads book, Listopia list or shelf"
    quoted = _QUOTED.match(text.removeprefix("="))
    bare = (quoted[1] or quoted[2]) + quoted.string[quoted.end() :] if quoted else text
    if match := _ISBN.fullmatch(bare):
        digits = re.sub(r"[^0-9X]", "", match[2].upper())
        if match[1] or len(digits) in (10, 13):
            return _classify_isbn(digits)
    # Quotes make a short number a title. A long one in quotes is an id saved by a spreadsheet.
    if (match := _ID.fullmatch(bare)) and not (quoted and len(bare) <= len("1984")):
        return Kind.ID, match[1]
    return Kind.TITLE, bare.strip()


def _classify_isbn(digits: str) -> tuple[Kind, str]:
    try:
        return Kind.ISBN, parse_isbn(digits)
    except ValueError:
        return Kind.UNUSABLE, "it looks like an ISBN, but a digit is wrong or missing"
