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
