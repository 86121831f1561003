"""The single writer of a lake on S3, where no operating system drops a dead process's lock.

The lease is one object, changed only by conditional writes and renewed by a heartbeat. Its age is
read from the server's clock, so the writers' clocks need not agree.
"""

import json
import secrets
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from bookemo.errors import BookemoError, InputError, LockedError
from bookemo.lake.bucket import Bucket, ChangedError
from bookemo.lake.storage import locked_error, lost_error

#: Longer than a heartbeat and the slowest failing request together, so that no write is still
#: being retried when another writer takes over.
LEASE_SECONDS = 90.0
HEARTBEAT_SECONDS = 10.0


class Holder(NamedTuple):
    writer: str
    token: int
    is_released: bool
    etag: str
    silent_seconds: float


def read_holder(bucket: Bucket, key: str) -> Holder | None:
    try:
        reply = bucket.get(key)
    except FileNotFoundError:
        return None
    now = parsedate_to_datetime(reply["ResponseMetadata"]["HTTPHeaders"]["date"])
    version = reply["ETag"], (now - reply["LastModified"]).total_seconds()
    try:
        said = json.loads(reply["Body"])
        return Holder(said["writer"], int(said["token"]), said["is_released"], *version)
    except (ValueError, KeyError, TypeError):
        return Holder("another writer", 0, False, *version)  # a damaged lease runs out like any


class Lease:
    def __init__(self, bucket: Bucket, key: str, lake: str, writer: str) -> None:
        self._bucket, self._key, self._lake, self._writer = bucket, key, lake, writer
        self._token = secrets.randbits(63)
        self._etag = ""
        self._renewed_at = 0.0
        self._renewing = threading.Lock()

    @contextmanager
    def held(self) -> Iterator[None]:
        with ExitStack() as stack:
            stack.callback(_sign_of_life(self._token).unlink, missing_ok=True)
            stack.enter_context(_showing_life(self._token))
            self._take()
            stop = threading.Event()
            heart = threading.Thread(target=self._beat, args=[stop], daemon=True)
            heart.start()
            try:
                self._require_conditions()
                yield
            finally:
                stop.set()
                heart.join()
                with suppress(BookemoError):  # it was lost, or it will run out
                    self._renew(is_released=True)

    def confirm(self) -> None:
        """Raise unless the lease has long enough left for a write."""
        # The wall clock, because the monotonic one stands still while a laptop sleeps.
        if not 0 <= time.time() - self._renewed_at < HEARTBEAT_SECONDS:
            self._renew()

    def _take(self) -> None:
        holder = read_holder(self._bucket, self._key)
        if holder and not (
            holder.is_released or holder.silent_seconds > LEASE_SECONDS or _has_died(holder.token)
        ):
            raise self._refusal(holder)
        if not self._claim({"IfMatch": holder.etag} if holder else {"IfNoneMatch": "*"}):
            raise self._refusal(read_holder(self._bucket, self._key))
        if holder:
            with suppress(OSError):  # another user's
                _sign_of_life(holder.token).unlink()

    def _refusal(self, holder: Holder | None) -> LockedError:
        return LockedError(
            f"{locked_error(self._lake, holder.writer if holder else 'another writer')} "
            f"If it has died, the lock runs out within {LEASE_SECONDS:.0f} seconds."
        )

    def _require_conditions(self) -> None:
        with self._renewing, suppress(ChangedError):
            self._etag = self._bucket.put(self._key, self._content(), IfNoneMatch="*")
            raise InputError(
                f"The server of {self._lake} ignores conditional writes, so two writers could "
                "overwrite each other. Upgrade it, or choose another --lake."
            )

    def _beat(self, stop: threading.Event) -> None:
        while not stop.wait(HEARTBEAT_SECONDS):
            with suppress(BookemoError):  # the next write finds out for itself
                self._renew()

    def _renew(self, *, is_released: bool = False) -> None:
        with self._renewing:
            if not self._claim({"IfMatch": self._etag}, is_released=is_released):
                self._renewed_at = 0
                raise lost_error(self._lake)

    def _claim(self, condition: dict[str, str], *, is_released: bool = False) -> bool:
        started, content = time.time(), self._content(is_released=is_released)
        try:
            self._etag = self._bucket.put(self._key, content, **condition)
        except (ChangedError, FileNotFoundError):
            holder = read_holder(self._bucket, self._key)
            if holder is None or holder.token != self._token:
                return False
            # An earlier write of ours arrived, and its reply did not.
            self._etag = self._bucket.put(self._key, content, IfMatch=holder.etag)
        self._renewed_at = started
        return True

    def _content(self, *, is_released: bool = False) -> bytes:
        said = {"writer": self._writer, "token": self._token, "is_released": is_released}
        # An ETag is a hash of the content, and a renewal must change it.
        return json.dumps(said | {"renewal": secrets.token_hex(8)}).encode()


def _sign_of_life(token: int) -> Path:
    return Path(tempfile.gettempdir()) / f"bookemo-lease-{token}"


def _showing_life(token: int) -> FileLock:
    """A process id would prove nothing: containers share host names and reuse ids."""
    return FileLock(_sign_of_life(token), timeout=0, mode=0o600, thread_local=False)


def _has_died(token: int) -> bool:
    """Only a writer on this host left the file, and its lock went with its process."""
    if _sign_of_life(token).exists():
        with suppress(OSError), _showing_life(token):
            return True
    return False
