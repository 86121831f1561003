import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real reviews, which is not part of the project."""
    folder = os.environ.get("BOOKEMO_TEST_DATA")
    if not folder:
        pytest.skip("BOOKEMO_TEST_DATA does not name a folder of outside data")
    return Path(folder)


@pytest.fixture(scope="session", autouse=True)
def _private_environment(tmp_path_factory):
    """No test sees the developer's settings or Prefect server, or can reach a real site."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("BOOKEMO_", "PREFECT_API")) and name != "BOOKEMO_TEST_DATA":
                patch.delenv(name)
        for site in ("GOODREADS", "OPEN_LIBRARY", "GOOGLE_BOOKS"):
            patch.setenv(f"BOOKEMO_{site}_URL", "http://127.0.0.1:9")
        patch.setenv("PREFECT_HOME", str(tmp_path_factory.mktemp("prefect")))
        yield


@pytest.fixture
def store(tmp_path):
    from bookemo.lake.store import Store

    return Store(tmp_path / "lake")


@pytest.fixture
def small_shards(monkeypatch):
    """Three rows to a shard."""
    from bookemo.sources.shards import SHARD_ROWS

    for table in SHARD_ROWS:
        monkeypatch.setitem(SHARD_ROWS, table, 3)
