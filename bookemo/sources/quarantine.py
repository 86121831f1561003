"""Keep rejected rows, once each, until they are mended."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from bookemo.lake.store import Store
from bookemo.sources.staging import Staging
from bookemo.tables.catalog import QUARANTINE


def set_aside(
    store: Store, rejects: Iterable[dict[str, Any]], run_id: str, staging: Staging | None = None
) -> None:
    """Add the rejects, and drop the earlier ones that `staging` has read again without fault."""
    new = {_identity(row): row for row in QUARANTINE.from_dicts(rejects).to_pylist()}
    stored = store.read(QUARANTINE)
    if not new and not len(stored):
        return
    files = set(staging.files) if staging else set()
    texts = _texts_read(stored, staging) if staging else set()
    kept = [
        row
        for row in stored.to_pylist()
        # Tonight's reviews.csv need not be last night's, so a text goes only when it is seen again.
        if new.pop(_identity(row), None)
        or not (row["text"] in texts if row["text"] else row["file"] in files)
    ]
    added = (row | {"run_id": run_id} for row in new.values())
    store.write(QUARANTINE, QUARANTINE.from_dicts([*kept, *added]))


def _identity(row: dict[str, Any]) -> tuple[Any, ...]:
    return tuple(value for name, value in row.items() if name != "run_id")


def _texts_read(stored: pa.Table, staging: Staging) -> set[str]:
    held = stored["text"].drop_null().combine_chunks()
    parts = staging.reviews(["text"]) if len(held) else ()
    return {
        text
        for rows in parts
        for text in rows["text"].filter(pc.is_in(rows["text"], held)).to_pylist()
    }
