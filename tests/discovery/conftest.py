import pytest

from bookemo import Lake
from tests.discovery.shelves import varied_lake


@pytest.fixture(scope="session")
def shelf(tmp_path_factory):
    return Lake(varied_lake(tmp_path_factory.mktemp("varied")).location)
