"""Find damaged and missing files.

Each run ends by noting the size and time of every file. A file that still has them was whole
then; any other is read in full, against its page checksums.
"""

from typing import NamedTuple

from bookemo.errors import LakeError
from bookemo.lake.store import PLACEHOLDER, Store
from bookemo.tables.catalog import PUBLIC_TABLES, RAW_TABLES, REVIEWS

_FOLDERS = (*(table.folder for table in {*PUBLIC_TABLES, *RAW_TABLES}), "_steps")
_RAW_FOLDERS = tuple(f"{table.folder}/" for table in RAW_TABLES)
_PLACEHOLDERS = {Store.path(table, PLACEHOLDER) for table in PUBLIC_TABLES}


class Damage(NamedTuple):
    path: str
    fault: str
    is_raw: bool

    def __str__(self) -> str:
        remedy = "restore it from a backup" if self.is_raw else "the next run rebuilds it"
        return f"{self.path} is {self.fault}: {remedy}"


def find_damage(store: Store, *, deep: bool = False) -> list[Damage]:
    """`deep` also reads the files that look untouched."""
    noted, stamps = _noted(store), _stamps(store)
    faults = dict.fromkeys(sorted(noted.keys() - stamps.keys() - _PLACEHOLDERS), "missing")
    for path, stamp in stamps.items():
        if (deep or noted.get(path) != stamp) and not _is_whole(store, path):
            faults[path] = "damaged"
    return [Damage(path, fault, _is_raw(path)) for path, fault in faults.items()]


def drop_damaged(store: Store) -> None:
    """Delete damaged derived files, which makes them stale. A damaged raw file stops the run."""
    damage = find_damage(store)
    if raw := [str(file) for file in damage if file.is_raw]:
        raise LakeError(f"In the lake {store.location}, {'; '.join(raw)}. Nothing was written.")
    for file in damage:
        store.storage.delete(file.path)
    # Where a shard of reviews is given up for lost, what was derived from it goes too.
    held = {Store.path(REVIEWS, shard).removeprefix("reviews") for shard in store.shards(REVIEWS)}
    for path in _stamps(store).keys() - _PLACEHOLDERS:
        _, is_sharded, shard = path.partition("/source=")
        if is_sharded and not _is_raw(path) and f"/source={shard}" not in held:
            store.storage.delete(path)


def note_files(store: Store) -> None:
    noted = _noted(store)
    # A raw file is never deleted, so one that went missing during the run stays on the list.
    raw = dict.fromkeys(filter(_is_raw, noted), "")
    if (stamps := raw | _stamps(store)) != noted:
        store.write_state("files", stamps)


def _is_raw(path: str) -> bool:
    return path.startswith(_RAW_FOLDERS) and path not in _PLACEHOLDERS


def _noted(store: Store) -> dict[str, str]:
    try:
        return dict(store.read_state("files", {}))
    except LakeError:
        return {}  # the note only saves time: without it, every file is read


def _stamps(store: Store) -> dict[str, str]:
    return {
        path: stamp
        for folder in sorted(_FOLDERS)
        for path, stamp in store.storage.stamps(folder).items()
        if path.endswith("/data.parquet")
    }


def _is_whole(store: Store, path: str) -> bool:
    try:
        with store.open_file(path) as file:
            for group in range(file.num_row_groups):
                file.read_row_group(group)
    except FileNotFoundError:
        return True  # a running writer has just removed it
    except LakeError:
        return False
    return True
