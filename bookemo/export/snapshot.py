"""Write a frozen lake, which every reading command opens and no run can change."""

from pathlib import Path

from bookemo.discovery.index import publish_similar
from bookemo.export.extract import Extract
from bookemo.lake.store import FORMAT_VERSION, Store
from bookemo.profiles.lake_tally import update_tally
from bookemo.tables.catalog import PUBLIC_TABLES, REVIEWS


def write_snapshot(extract: Extract, folder: Path) -> dict[str, int]:
    """Returns each table's rows. Nothing of `_state` is copied, least of all the reader key."""
    lake, snapshot = extract.store, Store(folder)
    for table in PUBLIC_TABLES:
        for shard, rows in extract.files(table):
            notes = {}
            if table.is_sharded and not table.is_raw:
                # Readers trust a sentence's offsets only in the reviews that they were made from.
                made, old = lake.footer(table, shard), lake.footer(REVIEWS, shard)
                new = snapshot.footer(REVIEWS, shard)
                if made and old and new and made.notes.get("reviews") == old.content:
                    notes["reviews"] = new.content
            snapshot.write(table, rows, shard, notes=notes)
    update_tally(snapshot, "")
    publish_similar(snapshot)
    snapshot.write_state("lake", {"format_version": FORMAT_VERSION, "is_frozen": True})
    return {table.name: snapshot.count(table) for table in PUBLIC_TABLES}
