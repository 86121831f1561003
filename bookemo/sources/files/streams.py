"""Open a file, gzipped or not, within the limits, and say plainly why it cannot be read."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from bookemo.errors import InputError
from bookemo.limits import RECORD_LIMIT, UNPACKING_ALLOWANCE, UNPACKING_LIMIT


def check_unpacking(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > max(UNPACKING_ALLOWANCE, UNPACKING_LIMIT * packed):
        raise InputError(
            f"{path} unpacks to over {UNPACKING_LIMIT} times its size, which is the limit. "
            "If it is sound, unpack it first."
        )


def record_too_long(path: Path) -> InputError:
    return InputError(
        f"{path} has a line or record of over {RECORD_LIMIT // 2**20} MB, which is the limit."
    )


class _Limited(io.RawIOBase):
    def __init__(self, path: Path, file: io.BufferedReader, *, has_lines: bool) -> None:
        self._path, self._file, self._has_lines = path, file, has_lines
        self._content = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
        self._total = self._line_length = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._content.read(len(buffer))
        self._total += len(chunk)
        check_unpacking(self._path, self._file.tell(), self._total)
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
    path: Path, encoding: str | None = None, *, has_lines: bool = True
) -> Iterator[IO[str]]:
    with open_bytes(path, has_lines=has_lines) as content:
        try:
            text = io.TextIOWrapper(content, encoding or "utf-8-sig", newline="")
        except LookupError:
            raise InputError(f'There is no encoding "{encoding}".') from None
        try:
            yield text
        except UnicodeError:
            raise InputError(
                f"{path} is not {encoding or 'UTF-8'} text. Save it as UTF-8, or name its encoding "
                "with --encoding (Excel on Windows writes cp1252 or utf-16)."
            ) from None


def read_start(path: Path) -> bytes:
    with open_bytes(path) as content:
        return content.read(64)
