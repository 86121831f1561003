"""All reading, writing, listing and locking of a lake's files. Paths are relative to its root."""

import os
import shutil
import socket
import tempfile
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path

import pyarrow as pa
import pyarrow.fs as fs

from bookemo.errors import InputError, LakeError, LockedError

_WORKING_FOR: ContextVar[str | None] = ContextVar("working_for", default=None)


class Storage(ABC):
    def __init__(self, root: str) -> None:
        self.root = root

    def full_path(self, path: str) -> str:
        return f"{self.root}/{path}".rstrip("/")

    @abstractmethod
    def exists(self, path: str) -> bool: ...

    @abstractmethod
    def stamps(self, folder: str = "") -> dict[str, str]:
        """Each file under the folder, in order, with a stamp that changes when the file does."""

    @abstractmethod
    def open(self, path: str, *, footer_only: bool = False) -> pa.NativeFile:
        """One version of a file, or at least its Parquet footer. Raises FileNotFoundError."""

    def read(self, path: str) -> bytes | None:
        try:
            with self.open(path) as file:
                return bytes(file.read())
        except FileNotFoundError:
            return None

    @abstractmethod
    def write(self, path: str, content: bytes | memoryview, *, is_secret: bool = False) -> None:
        """Replace the file whole: a reader, or a crash, sees the old content or the new."""

    @abstractmethod
    def delete(self, path: str) -> None:
        """A file that is already gone is no error."""

    @abstractmethod
    def lock(self, writer: str) -> AbstractContextManager[None]:
        """Be the only writer, or raise at once, naming the one that is."""

    @abstractmethod
    def last_writer(self) -> str | None:
        """Who took the lock last."""

    @contextmanager
    def working_for(self, writer: str | None) -> Iterator[None]:
        """Write without the lock, as a task of its holder, until another writer takes it."""
        token = _WORKING_FOR.set(writer)
        try:
            yield
        finally:
            _WORKING_FOR.reset(token)

    def scratch(self) -> AbstractContextManager[str]:
        """A local folder for large temporary files."""
        return tempfile.TemporaryDirectory(prefix="bookemo-")

    def _confirm_writer(self) -> None:
        if (writer := _WORKING_FOR.get()) and writer != self.last_writer():
            raise lost_error(self.root)


class LocalStorage(Storage):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder.as_posix())
        self._files = fs.LocalFileSystem()
        self._folder = folder
        self._temporary = folder / "_state" / "tmp"

    def exists(self, path: str) -> bool:
        return bool(self._files.get_file_info(self.full_path(path)).type != fs.FileType.NotFound)

    def stamps(self, folder: str = "") -> dict[str, str]:
        selector = fs.FileSelector(self.full_path(folder), recursive=True, allow_not_found=True)
        return {
            info.path[len(self.root) + 1 :]: f"{info.size}:{info.mtime_ns}"
            for info in sorted(self._files.get_file_info(selector), key=lambda info: info.path)
            if info.is_file
        }

    def open(self, path: str, *, footer_only: bool = False) -> pa.NativeFile:
        return self._files.open_input_file(self.full_path(path))

    def write(self, path: str, content: bytes | memoryview, *, is_secret: bool = False) -> None:
        self._confirm_writer()
        target, draft = self._folder / path, self._temporary / uuid.uuid4().hex
        try:
            self._temporary.mkdir(parents=True, exist_ok=True)
            draft.touch(0o600 if is_secret else 0o666)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)

    def delete(self, path: str) -> None:
        with suppress(FileNotFoundError):
            self._files.delete_file(self.full_path(path))
        with suppress(OSError):  # stops at the first folder that holds anything
            os.removedirs((self._folder / path).parent)

    @contextmanager
    def lock(self, writer: str) -> Iterator[None]:
        from filelock import FileLock, Timeout

        self._temporary.parent.mkdir(parents=True, exist_ok=True)
        try:
            # The operating system holds this lock, and drops it when the process dies.
            held = FileLock(self._folder / "_state" / "lock", thread_local=False).acquire(timeout=0)
        except Timeout:
            raise locked_error(self.root, self.last_writer() or "another writer") from None
        with held:
            shutil.rmtree(self._temporary, ignore_errors=True)  # what a killed writer left
            self.write("_state/writer", describe_writer(writer).encode())
            yield

    def last_writer(self) -> str | None:
        return (self.read("_state/writer") or b"").decode(errors="replace") or None

    def scratch(self) -> AbstractContextManager[str]:
        # On the lake's own disk, since /tmp is often small or held in memory.
        self._temporary.mkdir(parents=True, exist_ok=True)
        return tempfile.TemporaryDirectory(dir=self._temporary)


def describe_writer(writer: str) -> str:
    since = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC"
    return f"{writer} (process {os.getpid()} on {socket.gethostname()}, since {since})"


def locked_error(location: str, first: str) -> LockedError:
    return LockedError(f"The lake {location} is locked by {first}. Try again when it has finished.")


def lost_error(location: str) -> LakeError:
    return LakeError(
        f"This run lost its lock on {location} to another writer, and has stopped writing. "
        "Run it again when that one has finished."
    )


def open_storage(location: str) -> Storage:
    if location.lower().startswith("s3://"):
        if not find_spec("boto3"):
            raise InputError(f"The lake {location} needs the s3 extra: pip install '.[s3]'.")
        from bookemo.lake.s3 import S3Storage

        return S3Storage(location)
    if "://" in location:
        raise InputError(f"The lake {location} must be a folder or an s3:// address.")
    return LocalStorage(Path(location).expanduser().absolute())
