"""Become a lake's single writer, creating the lake if it is new."""

import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

from bookemo.errors import LakeError, TransientError
from bookemo.lake.integrity import drop_damaged, note_files
from bookemo.lake.store import FORMAT_VERSION, PLACEHOLDER, Store
from bookemo.tables.catalog import PUBLIC_TABLES

_KEY_PATH = "_state/reader.key"
# A command takes the lock before Prefect starts, and its flow then enters again.
_WRITING: ContextVar[str | None] = ContextVar("writing", default=None)


@contextmanager
def writing(store: Store, writer: str) -> Iterator[None]:
    """Hold the lock over a lake whose format, key and raw files are sound."""
    refuse_frozen(store)
    if _WRITING.get() == store.storage.root:
        yield
        return
    with store.storage.lock(writer):
        if store.marker() is None:
            _create(store)
        reader_key(store)
        drop_damaged(store)
        for table in PUBLIC_TABLES:
            if not store.storage.stamps(table.folder):
                shard = PLACEHOLDER if table.is_sharded else None
                store.write(table, table.schema.empty_table(), shard)
        token = _WRITING.set(store.storage.root)
        try:
            yield
        finally:
            _WRITING.reset(token)
            with suppress(OSError, TransientError):  # a full disk must not hide the first error
                note_files(store)


def refuse_frozen(store: Store) -> None:
    if store.is_frozen:
        raise LakeError(f"{store.location} is a frozen snapshot. Write to another --lake.")


def reader_key(store: Store) -> bytes:
    """The secret behind `reader_id`. With any other, every reader would become a new one."""
    key, marker = store.storage.read(_KEY_PATH), store.marker() or {}
    if key is None or _check_of(key) != marker.get("key_check"):
        fault = "is missing" if key is None else "is not the one that this lake was made with"
        raise LakeError(
            f"The reader key {store.storage.full_path(_KEY_PATH)} {fault}, so nothing can be "
            "written. Restore it from a backup."
        )
    return key


def _create(store: Store) -> None:
    for table in PUBLIC_TABLES:
        if store.storage.stamps(table.folder):
            raise LakeError(
                f"{store.location} has a {table.folder} folder but no _state/lake.json or reader "
                "key. If it is a lake, restore _state from a backup; if not, choose another --lake."
            )
    key = secrets.token_hex(32).encode()
    store.storage.write(_KEY_PATH, key, is_secret=True)
    store.write_state("lake", {"format_version": FORMAT_VERSION, "key_check": _check_of(key)})


def _check_of(key: bytes) -> str:
    return hashlib.sha256(key).hexdigest()[:16]
