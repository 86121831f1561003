"""Write the report: a site that opens from disk. Only parts whose inputs changed are rebuilt."""

from collections.abc import Callable
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from bookemo.lake.storage import LocalStorage
from bookemo.lake.store import Store, fingerprint
from bookemo.report.catalogue import write_catalogue
from bookemo.report.details import write_details
from bookemo.report.folder import ReportFolder, claim_folder
from bookemo.report.history import quarantine_counts, run_history
from bookemo.report.scripts import script, script_path
from bookemo.tables.catalog import QUARANTINE, RUNS
from bookemo.tables.table import Table

ASSETS = Path(__file__).with_name("assets")
_INDEX = "index.html"


def write_report(store: Store, folder: Path | None = None) -> Path:
    """Bring the report up to date with the lake, and return its first page."""
    path = (folder or default_folder(store)).expanduser().absolute()
    version = _code_version()
    with claim_folder(path) as site:
        _write_assets(site)
        write_details(store, site, version)
        write_catalogue(store, site, version)
        _write_summary(store, site, version, RUNS, run_history)
        _write_summary(store, site, version, QUARANTINE, quarantine_counts)
    return path / _INDEX


def default_folder(store: Store) -> Path:
    """In the lake, unless a browser cannot open that or it must stay as it is."""
    if isinstance(store.storage, LocalStorage) and not store.is_frozen:
        return Path(store.storage.root) / "_report"
    return Path("report")


def _code_version() -> str:
    """Changes with the code that words and packs the data, so that an upgrade rebuilds it."""
    packages = (ASSETS.parent, ASSETS.parent.with_name("profiles"))
    files = sorted(file for package in packages for file in package.glob("*.*"))
    return xxh3_64_hexdigest(b"".join(file.read_bytes() for file in files))


def _write_assets(site: ReportFolder) -> None:
    files = {
        _INDEX if file.name == _INDEX else f"assets/{file.name}": file.read_text(encoding="utf-8")
        for file in sorted(ASSETS.iterdir())
        if file.suffix in (".html", ".css", ".js")
    }
    if not site.is_current("assets", inputs := fingerprint(files)):
        with site.rebuilding("assets", inputs, list(files)):
            for name, content in files.items():
                site.write(name, content)


def _write_summary(
    store: Store, site: ReportFolder, version: str, table: Table, make: Callable[[Store], object]
) -> None:
    inputs, path = fingerprint(version, store.contents(table)), script_path(table.name)
    if not site.is_current(table.name, inputs):
        with site.rebuilding(table.name, inputs, [path]):
            site.write(path, script(table.name, make(store)))
