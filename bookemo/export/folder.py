"""Export to a folder, with a manifest of versions and checksums."""

import hashlib
import json
import shutil
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from bookemo import __version__
from bookemo.errors import InputError, LakeError
from bookemo.export.csv_files import choose_tables, write_csv_files
from bookemo.export.extract import Extract
from bookemo.export.snapshot import write_snapshot
from bookemo.lake.store import FORMAT_VERSION, Store
from bookemo.tables.catalog import PUBLIC_TABLES, RUNS

MANIFEST = "manifest.json"
_MARK = "bookemo_export"
_DRAFT = ".bookemo-draft"
#: What a file manager leaves in a folder that was only looked at.
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")


def export_lake(
    extract: Extract, out: Path, format: str = "csv", tables: Sequence[str] = ()
) -> dict[str, Any]:
    """Returns the manifest and its folder's `path`. An earlier export survives a failed one."""
    store, out, format = extract.store, out.expanduser().resolve(), format.strip().lower()
    if format not in ("csv", "parquet"):
        raise InputError(f'There is no format "{format}". Choose csv or parquet.')
    if format == "parquet" and tables:
        raise InputError("A Parquet snapshot holds every table. Leave out --table.")
    chosen = choose_tables(tables)
    _check_replaceable(out, store)
    draft, before = out / _DRAFT, store.contents(*PUBLIC_TABLES)
    shutil.rmtree(draft, ignore_errors=True)  # what a killed export left
    draft.mkdir(parents=True)
    try:
        is_csv = format == "csv"
        rows = write_csv_files(extract, chosen, draft) if is_csv else write_snapshot(extract, draft)
        if store.contents(*PUBLIC_TABLES) != before:
            raise LakeError(f"A run changed {store.location} during the export. Try again.")
        manifest = _manifest(extract, format, rows, draft)
        (draft / MANIFEST).write_text(json.dumps(manifest, indent=2), encoding="utf-8")
        _replace_contents(out, draft)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return {"path": str(out), **manifest}


def _check_replaceable(out: Path, store: Store) -> None:
    if out.is_relative_to(Path(store.storage.root).resolve()):
        raise InputError(f"{out} is inside the lake. Export to a folder outside it.")
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Name a new or empty folder.")
    try:
        manifest = json.loads((out / MANIFEST).read_bytes())
        ours = {MANIFEST, *manifest["sha256"]} if manifest[_MARK] else set()
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        ours = set()
    for path in out.rglob("*"):
        name = path.relative_to(out).as_posix()
        is_ours = name in ours or name.startswith(f"{_DRAFT}/") or path.name in _LITTER
        if not is_ours and (path.is_symlink() or not path.is_dir()):
            raise InputError(
                f"{out} holds {name}, which is not part of an earlier export, so nothing was "
                "written. Name a new or empty folder."
            )


def _manifest(extract: Extract, format: str, rows: dict[str, int], folder: Path) -> dict[str, Any]:
    names = ["code_version", "model_version", "lexicon_version"]
    runs = extract.store.read_file(RUNS, columns=names)
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    # What a snapshot was stripped of is missing from an export of it too.
    origin = json.loads(extract.store.storage.read(MANIFEST) or "{}")
    return {
        _MARK: format,
        "exported_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "exported_by": f"bookemo {__version__}",
        "format_version": FORMAT_VERSION,
        **{name: (runs[name].drop_null().to_pylist() or [None])[-1] for name in names},
        "selection": str(extract.selection) or None,
        "has_text": extract.has_text and origin.get("has_text", True),
        "has_readers": extract.has_readers and origin.get("has_readers", True),
        "rows": rows,
        "sha256": {path.relative_to(folder).as_posix(): _checksum(path) for path in files},
    }


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _replace_contents(out: Path, draft: Path) -> None:
    """At every moment, each file in the folder is listed by the manifest that is there."""
    for path in out.iterdir():
        if path.is_dir() and path != draft:
            shutil.rmtree(path)
        elif path.is_file() and path.name != MANIFEST:
            path.unlink()
    for path in sorted(draft.iterdir(), key=lambda path: path.name != MANIFEST):
        path.replace(out / path.name)
