"""Open a file, gzipped or not, within the limits, and say plainly why it cannot be read."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from bookemo.errors import InputError
from bookemo.limits import RECORD_LIMIT, UNPACKING_ALLOWANCE, UNPACKING_LIMIT

_UTF8 = "utf-8-sig"
#: Real files unpack to under this many times their size. One that does not is measured first.
_USUAL_RATIO = 15


def check_unpacking(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > max(UNPACKING_ALLOWANCE, UNPACKING_LIMIT * packed):
        raise InputError(
            f"{path} unpacks to over {UNPACKING_LIMIT} times its size, which is the limit. "
            "If it is sound, unpack it or save it as plain CSV."
        )


def record_too_long(path: Path) -> InputError:
    return InputError(
        f"{path} has a line or record of over {RECORD_LIMIT // 2**20} MB, which is the limit."
    )


@lru_cache(maxsize=8)
def _look_ahead(path: Path, stamp: tuple[int, int]) -> None:
    """Unpacking alone reaches the limit in a moment; parsing that far could take minutes."""
    total = 0
    with path.open("rb") as file, gzip.GzipFile(fileobj=file) as content:
        while chunk := content.read(2**20):
            total += len(chunk)
            check_unpacking(path, file.tell(), total)


class _Limited(io.RawIOBase):
    def __init__(self, path: Path, file: io.BufferedReader, *, has_lines: bool) -> None:
        self._path, self._file, self._has_lines = path, file, has_lines
        self._content = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
        self._total = self._line_length = 0
        self._stamp = ((status := path.stat()).st_size, status.st_mtime_ns)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._content.read(len(buffer))
        self._total += len(chunk)
        if self._total > _USUAL_RATIO * self._file.tell():
            _look_ahead(self._path, self._stamp)
        end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r"))
        self._line_length = len(chunk) - end if end >= 0 else self._line_length + len(chunk)
        if self._has_lines and self._line_length > RECORD_LIMIT:
            raise record_too_long(self._path)
        buffer[: len(chunk)] = chunk
        return len(chunk)


@contextmanager
def open_bytes(path: Path, *, has_lines: bool = True) -> Iterator[io.BufferedReader]:
    try:
        with path.open("rb") as file:
            yield io.BufferedReader(_Limited(path, file, has_lines=has_lines), 2**16)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is cut off or damaged ({error}). Fetch it again.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


@contextmanager
def open_text(
    path: Path, encoding: str | None = _UTF8, *, has_lines: bool = True
) -> Iterator[IO[str]]:
    """`encoding` is the value of `--encoding`. Leave it out for a file that has no such option."""
    is_utf8 = not encoding or encoding.lower().replace("_", "-") in ("utf-8", "utf8")
    with open_bytes(path, has_lines=has_lines) as content:
        try:
            text = io.TextIOWrapper(content, _UTF8 if is_utf8 else encoding, newline="")
        except LookupError:
            raise InputError(f'There is no encoding "{encoding}".') from None
        try:
            yield text
        except UnicodeError:
            if encoding == _UTF8:
                raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
            raise InputError(
                f"{path} is not {encoding or 'UTF-8'} text. Save it as UTF-8, or name its encoding "
                "with --encoding (Excel on Windows writes cp1252 or utf-16)."
            ) from None


def read_start(path: Path) -> bytes:
    with open_bytes(path) as content:
        return content.read(64)
