"""JSON lines, a JSON array of objects, or an object that wraps such an array."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import IO, Any

import ijson

from bookemo.errors import InputError
from bookemo.limits import NESTING_LIMIT, RECORD_LIMIT
from bookemo.sources.files.streams import open_text, record_too_long
from bookemo.sources.files.table_file import Row, TableFile, as_text, column_key

#: JSON has no header, so the columns are the keys of this many records.
_KEY_SEARCH_RECORDS = 5_000
_PEEK_CHARACTERS = 4_000_000
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")

Records = Iterator[tuple[int, Any]]


def open_json(path: Path, is_known: Callable[[str], bool], encoding: str | None) -> TableFile:
    with open_text(path, encoding, has_lines=False) as file:
        start = file.read(_PEEK_CHARACTERS).lstrip()
    if not start:
        raise InputError(f"{path} is empty.")
    first, _, rest = start.partition("\n")
    # One line alone may also be a wrapping object, which only the document reader opens.
    is_lines = bool(rest.strip()) and not first.startswith("[") and len(first.strip()) > 1
    is_lines = is_lines and (first.rstrip().endswith("}") or rest.startswith('{"'))

    def records() -> Records:
        with open_text(path, encoding, has_lines=is_lines) as file:
            yield from _lines(path, file) if is_lines else _document(path, file, is_known)

    keys: dict[tuple[str, ...], None] = {}
    for _, record in islice(records(), _KEY_SEARCH_RECORDS):
        for key, value in record.items() if isinstance(record, dict) else ():
            inner = islice(value, 50) if isinstance(value, dict) else ()
            keys.update(dict.fromkeys([(key, name) for name in inner] or [(key,)]))
    paths = list(keys)

    def read(positions: Sequence[int]) -> Iterator[Row]:
        wanted = [paths[position] for position in positions]
        for line, record in records():
            if isinstance(record, dict):
                yield Row(line, [as_text(_at(record, steps)) for steps in wanted])
            else:
                yield Row(line, (), "it is not a JSON object")

    return TableFile(str(path), tuple(".".join(steps) for steps in paths), read)


def _at(record: dict[str, Any], steps: tuple[str, ...]) -> Any:
    value = record.get(steps[0])
    if len(steps) == 1:
        return value
    return value.get(steps[1]) if isinstance(value, dict) else None


def _too_deep(path: Path) -> InputError:
    return InputError(f"{path} nests JSON over {NESTING_LIMIT} levels deep, which is the limit.")


def _lines(path: Path, file: IO[str]) -> Records:
    for number, line in enumerate(file, 1):
        if not (body := line.strip().removesuffix(",")):
            continue
        try:
            record = json.loads(body, strict=False)
            if body.count("[") + body.count("{") > NESTING_LIMIT and _is_too_deep(record):
                raise _too_deep(path)
            if _SURROGATE.search(body):  # half an emoji, left by a cut, is not valid in Parquet
                record = json.loads(json.dumps(record, ensure_ascii=False).encode(errors="replace"))
        except RecursionError:
            raise _too_deep(path) from None
        except ValueError:
            if not line.endswith(("\n", "\r")):
                raise InputError(
                    f"{path} is cut off in line {number}. Fetch the whole file, or remove that line."
                ) from None
            record = None
        yield number, record


def _is_too_deep(record: object) -> bool:
    level = [record]
    for _ in range(NESTING_LIMIT):
        level = [
            child
            for value in level
            if isinstance(value, dict | list)
            for child in (value.values() if isinstance(value, dict) else value)
        ]
    return any(isinstance(value, dict | list) for value in level)


class _Encoded:
    """The text as the UTF-8 that ijson reads, refusing a record past the limit."""

    def __init__(self, path: Path, file: IO[str]) -> None:
        self._path, self._file = path, file
        self.since_record = 0

    def read(self, size: int) -> bytes:
        self.since_record += size
        if self.since_record > RECORD_LIMIT:
            raise record_too_long(self._path)
        return self._file.read(size).encode()


def _document(path: Path, file: IO[str], is_known: Callable[[str], bool]) -> Records:
    content = _Encoded(path, file)
    try:
        for number, record in enumerate(_items(path, content, is_known), 1):
            content.since_record = 0
            yield number, record
    except ijson.JSONError as error:
        reason = str(error).splitlines()[0] if str(error) else "it ends early"
        raise InputError(f"{path} is cut off or is not JSON ({reason}).") from None


def _items(path: Path, content: _Encoded, is_known: Callable[[str], bool]) -> Iterator[Any]:
    """The items of the top array, or of the top object's array of rows, or the object itself."""
    top, item = ijson.ObjectBuilder(), ijson.ObjectBuilder()
    depth, rows_depth, key = 0, 0, ""
    has_rows = False
    for event, value in ijson.basic_parse(content, multiple_values=True):
        opens, closes = event.startswith("start_"), event.startswith("end_")
        depth += opens - closes
        if depth > NESTING_LIMIT:
            raise _too_deep(path)
        if rows_depth and depth >= rows_depth:
            item.event(event, value)
            if depth == rows_depth:
                yield _with_context(item.value, getattr(top, "value", {}), is_known)
                item = ijson.ObjectBuilder()
        elif rows_depth:
            rows_depth = 0
        elif event == "start_array" and (depth == 1 or (depth == 2 and key in _ROW_KEYS)):
            rows_depth, has_rows = depth, True
        else:
            key = column_key(value) if event == "map_key" else key
            top.event(event, value)
            if not depth:
                yield from () if has_rows else [top.value]
                top, has_rows = ijson.ObjectBuilder(), False


_ROW_KEYS = frozenset({"reviews", "books", "data", "items", "results", "records", "rows"})


def _with_context(item: Any, wrapper: dict[str, Any], is_known: Callable[[str], bool]) -> Any:
    """In `{"title": …, "reviews": […]}`, the title belongs to each review."""
    if not wrapper or not isinstance(item, dict):
        return item
    return {
        **{
            f"book_{key}": value
            for key, value in wrapper.items()
            if is_known(column_key(f"book_{key}"))
        },
        **item,
    }
