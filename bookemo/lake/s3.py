"""A lake in an S3 bucket, configured by the standard AWS variables."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa

from bookemo.errors import InputError
from bookemo.lake.bucket import Bucket
from bookemo.lake.lease import Lease, read_holder
from bookemo.lake.storage import Storage, describe_writer

_ADDRESS = re.compile(r"s3://([a-z0-9][\w.-]{1,254})(/.*)?", re.IGNORECASE | re.ASCII)
_LOCK = "_state/lock"
#: What Arrow itself reads in the hope of a whole footer.
_TAIL_BYTES = 65_536
#: A Parquet file ends with its footer, four bytes of the footer's length, and "PAR1".
_TRAILER_BYTES = 8

# By lake, since every task of a run opens its own Storage.
_LEASES: dict[str, Lease] = {}


class S3Storage(Storage):
    def __init__(self, location: str) -> None:
        if not (address := _ADDRESS.fullmatch(location)):
            raise InputError("A lake on S3 is written s3://bucket/prefix. Check --lake.")
        self._prefix = "".join(f"{part}/" for part in (address[2] or "").split("/") if part)
        super().__init__(f"s3://{address[1]}/{self._prefix}".rstrip("/"))
        self._bucket = Bucket(address[1], self.root)

    def exists(self, path: str) -> bool:
        try:
            self._bucket.tail(self._prefix + path, 1)
        except FileNotFoundError:
            return False
        return True

    def stamps(self, folder: str = "") -> dict[str, str]:
        objects = self._bucket.objects(f"{self._prefix}{folder}/" if folder else self._prefix)
        return {
            # Not the time, which is in whole seconds.
            entry["Key"].removeprefix(self._prefix): f"{entry['Size']}:{entry['ETag']}"
            for entry in sorted(objects, key=lambda entry: entry["Key"])
            if not entry["Key"].endswith("/")  # how consoles mark a folder
        }

    def open(self, path: str, *, footer_only: bool = False) -> pa.NativeFile:
        # Reading by ranges could mix two versions of a file, which would look like damage.
        if footer_only:
            tail = self._bucket.tail(self._prefix + path, _TAIL_BYTES)
            if int.from_bytes(tail[-_TRAILER_BYTES:-4], "little") + _TRAILER_BYTES <= len(tail):
                return pa.BufferReader(tail)
        return pa.BufferReader(self._bucket.get(self._prefix + path)["Body"])

    def write(self, path: str, content: bytes | memoryview, *, is_secret: bool = False) -> None:
        self._confirm_writer()
        self._bucket.put(self._prefix + path, bytes(content))

    def delete(self, path: str) -> None:
        # Deleting what is not there would still leave a marker in a bucket that keeps versions.
        if self.exists(path):
            self._confirm_writer()
            self._bucket.delete(self._prefix + path)

    @contextmanager
    def lock(self, writer: str) -> Iterator[None]:
        lease = Lease(self._bucket, self._prefix + _LOCK, self.root, describe_writer(writer))
        with lease.held():
            _LEASES[self.root] = lease
            try:
                yield
            finally:
                del _LEASES[self.root]

    def last_writer(self) -> str | None:
        holder = read_holder(self._bucket, self._prefix + _LOCK)
        return holder.writer if holder else None

    def _confirm_writer(self) -> None:
        if lease := _LEASES.get(self.root):
            lease.confirm()
        else:
            super()._confirm_writer()
