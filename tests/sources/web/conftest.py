import pytest

from bookemo.lake.store import Store
from bookemo.lake.writer import writing
from bookemo.settings import Settings
from bookemo.sources.landing import land, new_staging
from bookemo.sources.web.enrichment import enrich
from bookemo.sources.web.scraping import scrape
from bookemo.tables.catalog import REVIEWS
from tests.sites import Sites


@pytest.fixture
def sites():
    with Sites() as sites:
        yield sites


class Nights:
    """A lake, a list of books and the loopback sites, with the steps of a night."""

    def __init__(self, sites, folder):
        self.store = Store(folder / "lake")
        self._books = folder / "books.txt"
        self._settings = sites.settings() | {"lake": self.store.location, "books": self._books}

    def list(self, *lines):
        self._books.write_text("\n".join(map(str, lines)), encoding="utf-8")

    def scrape(self, *, force=False, on_progress=None, **changes):
        settings = Settings(**self._settings | changes)
        report = scrape(self.store, settings, force=force, on_progress=on_progress)
        self.land()
        return report

    def enrich(self, **changes):
        report = enrich(self.store, Settings(**self._settings | changes))
        self.land()
        return report

    def land(self):
        with new_staging(self.store) as staging:
            land(self.store, staging, "a-run", lambda table, rows: {})

    def rows(self, table):
        return self.store.read(table).to_pylist()

    def review_texts(self):
        return sorted((row["source_review_id"], row["text"]) for row in self.rows(REVIEWS))

    def stored_bytes(self):
        return b"".join(map(self.store.storage.read, self.store.storage.stamps()))


@pytest.fixture
def nights(sites, tmp_path):
    nights = Nights(sites, tmp_path)
    with writing(nights.store, "a test"):
        yield nights
