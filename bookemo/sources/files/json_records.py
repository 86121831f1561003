"""JSON lines, a JSON array of objects, or an object that wraps such an array."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import IO, Any

from bookemo.errors import InputError
from bookemo.limits import NESTING_LIMIT, RECORD_LIMIT, nests_deeper
from bookemo.sources.files.streams import open_text, record_too_long
from bookemo.sources.files.table_file import Row, TableFile, as_text, check_width, column_key

#: JSON has no header, so the columns are the keys of this many records.
KEY_SEARCH_RECORDS = 5_000
#: Lists and objects in one record. Each takes some 25 times its two brackets in memory.
_BRACKET_LIMIT = 1_000_000
_INNER_KEYS = 50
_PEEK_CHARACTERS, _CHUNK_CHARACTERS = 4_000_000, 2**18
#: More than any number or keyword takes, so a fault further than this from the end is no cut.
_TOKEN_CHARACTERS = 64
_ROW_KEYS = frozenset({"reviews", "books", "data", "items", "results", "records", "rows"})
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_NOT_SPACE = re.compile(r"\S")
_DECODER = json.JSONDecoder(strict=False)
_TOO_LONG = object()

Records = Iterator[tuple[int, Any]]


def open_json(path: Path, is_known: Callable[[str], bool], encoding: str | None) -> TableFile:
    with open_text(path, encoding, has_lines=False) as file:
        start = file.read(_PEEK_CHARACTERS).lstrip()
    if not start:
        raise InputError(f"{path} is empty.")
    first, *rest = re.split(r"[\r\n]+", start, maxsplit=1)
    is_lines = not first.startswith("[") and len(first.strip()) > 1 and "".join(rest).strip() != ""
    is_lines = is_lines and not first.rstrip().endswith("[")
    is_lines = is_lines and (first.rstrip(" \t,").endswith("}") or rest[0].startswith('{"'))

    def records() -> Records:
        with open_text(path, encoding, has_lines=is_lines) as file:
            for line, record in _lines(path, file) if is_lines else _Document(path, file):
                if isinstance(record, dict) and _is_plain(tuple(record)):
                    yield line, record
                else:
                    yield from ((line, row) for row in _unwrapped(record, is_known))

    keys: dict[tuple[str, ...], None] = {}
    for _, record in islice(records(), KEY_SEARCH_RECORDS):
        for key, value in record.items() if isinstance(record, dict) else ():
            inner = islice(value, _INNER_KEYS) if isinstance(value, dict) else ()
            keys.update(dict.fromkeys([(key, name) for name in inner] or [(key,)]))
        check_width(path, len(keys))
    paths, seen = list(keys), {steps[0] for steps in keys}
    late: set[str] = set()

    def read(positions: Sequence[int]) -> Iterator[Row]:
        wanted = [paths[position] for position in positions]
        for line, record in records():
            if not isinstance(record, dict):
                yield Row(line, (), "it is not a JSON object")
                continue
            if not seen.issuperset(record):
                late.update(key for key in record.keys() - seen if is_known(column_key(key)))
            yield Row(line, [_cell(record, steps) for steps in wanted])

    return TableFile(str(path), tuple(".".join(steps) for steps in paths), read, late)


def _cell(record: dict[str, Any], steps: tuple[str, ...]) -> str | None:
    value = record.get(steps[0])
    if len(steps) > 1:
        value = value.get(steps[1]) if isinstance(value, dict) else None
    return value if isinstance(value, str) else as_text(value)


@lru_cache(maxsize=64)
def _is_plain(keys: tuple[str, ...]) -> bool:
    return _ROW_KEYS.isdisjoint(map(column_key, keys))


def _unwrapped(record: Any, is_known: Callable[[str], bool]) -> Iterator[Any]:
    """The rows in `{"data": […]}`, or in `{"title": …, "reviews": […]}` with their book."""
    if not isinstance(record, dict):
        yield {"text": record} if isinstance(record, str) else record
        return
    lists = {column_key(key): value for key, value in record.items() if isinstance(value, list)}
    is_row = any(is_known(column_key(key)) for key in record if column_key(key) not in _ROW_KEYS)
    if lists.get("reviews") or ("reviews" in lists and not is_row):
        book = _book_of(record, is_known)
        for review in lists["reviews"]:
            for row in _unwrapped(review, is_known):
                yield book | row if isinstance(row, dict) else row
    elif "reviews" in lists:
        yield _book_of(record, is_known)
    elif key := next((key for key in lists if key in _ROW_KEYS), None):
        if (lists[key] and all(isinstance(row, dict) for row in lists[key])) or not is_row:
            for row in lists[key]:
                yield from _unwrapped(row, is_known)
        else:
            yield record
    else:
        yield record


def _book_of(wrapper: dict[str, Any], is_known: Callable[[str], bool]) -> dict[str, Any]:
    """What a wrapper says of its book. One that names no book may be a reviewer's own record."""
    keys = {key: column_key(key) for key in wrapper}
    own = {
        key: wrapper[key]
        for key, plain in keys.items()
        if plain.startswith(("book", "goodreadsbook", "goodreadswork", "isbn", "asin"))
        and plain != "books"
    }
    if not own and "title" not in keys.values():
        return {}
    return own | {
        f"book_{key}": wrapper[key]
        for key, plain in keys.items()
        if key not in own and plain not in ("name", "review") and is_known(f"book{plain}")
    }


def _too_deep(path: Path) -> InputError:
    return InputError(f"{path} nests JSON over {NESTING_LIMIT} levels deep, which is the limit.")


def _brackets(text: str) -> int:
    return text.count("[") + text.count("{")


def _checked(path: Path, record: Any, source: str) -> Any:
    if _brackets(source) > NESTING_LIMIT and nests_deeper(record, NESTING_LIMIT):
        raise _too_deep(path)
    if _SURROGATE.search(source):  # half an emoji, left by a cut, is not valid in Parquet
        return json.loads(json.dumps(record, ensure_ascii=False).encode(errors="replace"))
    return record


def _lines(path: Path, file: IO[str]) -> Records:
    for number, line in enumerate(file, 1):
        if not (body := line.strip().removesuffix(",")):
            continue
        if len(body) > _BRACKET_LIMIT and _brackets(body) > _BRACKET_LIMIT:
            raise _too_many_brackets(path)
        try:
            record = _checked(path, _DECODER.decode(body), body)
        except RecursionError:
            raise _too_deep(path) from None
        except ValueError:
            if not line.endswith(("\n", "\r")):
                raise InputError(
                    f"{path} is cut off in line {number}. Fetch the whole file, or remove the line."
                ) from None
            record = None
        yield number, record


def _too_many_brackets(path: Path) -> InputError:
    return InputError(
        f"{path} has a record of over {_BRACKET_LIMIT:,} lists and objects, which is the limit."
    )


class _Document:
    """Streams the items of top-level arrays, each with the line on which it starts."""

    def __init__(self, path: Path, file: IO[str]) -> None:
        self._path, self._file = path, file
        self._text, self._at, self._line, self._is_whole = "", 0, 1, False

    def __iter__(self) -> Records:
        while mark := self._peek():
            line = self._line
            if mark == "[":
                yield from self._items()
            elif mark != "{":
                raise self._fault("expected an object or an array")
            elif (record := self._try_value()) is _TOO_LONG:
                yield from self._large_wrapper()
            else:
                yield line, record

    def _items(self) -> Records:
        self._take("[")
        while self._peek() != "]":
            yield self._line, self._value()
            if self._peek() != "]":
                self._take(",")
        self._take("]")

    def _large_wrapper(self) -> Records:
        """Each row in a wrapper of its own, with the members that came before the array."""
        members: dict[str, Any] = {}
        has_rows = False
        self._take("{")
        while self._peek() != "}":
            key = str(self._value())
            self._take(":")
            if self._peek() == "[" and column_key(key) in _ROW_KEYS:
                has_rows = True
                yield from ((line, members | {key: [row]}) for line, row in self._items())
            else:
                members[key] = self._value()
                check_width(self._path, len(members))
            if self._peek() != "}":
                self._take(",")
        self._take("}")
        if not has_rows:
            raise record_too_long(self._path)

    def _value(self) -> Any:
        if (value := self._try_value()) is _TOO_LONG:
            is_dense = _brackets(self._text) > _BRACKET_LIMIT
            raise (_too_many_brackets if is_dense else record_too_long)(self._path)
        return value

    def _try_value(self) -> Any:
        self._peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
                if self._is_whole or end < len(self._text) - _TOKEN_CHARACTERS:
                    value = _checked(self._path, value, self._text[self._at : end])
                    self._move_to(end)
                    return value
            except RecursionError:
                raise _too_deep(self._path) from None
            except json.JSONDecodeError as error:
                is_near_end = error.pos > len(self._text) - _TOKEN_CHARACTERS
                if self._is_whole or not (is_near_end or error.msg.startswith("Unterminated")):
                    self._move_to(error.pos)
                    raise self._fault(error.msg.lower().removesuffix(" starting at")) from None
            except ValueError:
                raise self._fault("a number is too long") from None
            if len(self._text) - self._at > RECORD_LIMIT:
                return _TOO_LONG
            self._read_more()
            if len(self._text) > _BRACKET_LIMIT and _brackets(self._text) > _BRACKET_LIMIT:
                return _TOO_LONG

    def _read_more(self) -> None:
        rest = self._text[self._at :]
        size = min(max(_CHUNK_CHARACTERS, 3 * len(rest)), RECORD_LIMIT + 1 - len(rest))
        more = self._file.read(size)
        self._text, self._at, self._is_whole = rest + more, 0, len(more) < size

    def _move_to(self, position: int) -> None:
        self._line += self._text.count("\n", self._at, position)
        self._at = position

    def _peek(self) -> str:
        while not (match := _NOT_SPACE.search(self._text, self._at)):
            self._move_to(len(self._text))
            if self._is_whole:
                return ""
            self._read_more()
        self._move_to(match.start())
        return match[0]

    def _take(self, mark: str) -> None:
        if (found := self._peek()) != mark:
            raise self._fault(f'expected "{mark}"' if found else "it ends early")
        self._at += 1

    def _fault(self, reason: str) -> InputError:
        return InputError(
            f"{self._path} is cut off or is not JSON (line {self._line}: {reason}). "
            "Fetch the whole file, or mend that line."
        )
