"""Open a lake for the commands that must answer within a second."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.abc import MetaPathFinder
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bookemo.api import Lake


class _NoPandas(MetaPathFinder):
    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


@contextmanager
def lake_without_pandas(location: str | None) -> Iterator["Lake"]:
    """Arrow imports pandas, if it can, just to check its arguments: a third of a second."""
    from bookemo.api import Lake

    sys.meta_path.insert(0, finder := _NoPandas())
    try:
        yield Lake(location)
    finally:
        sys.meta_path.remove(finder)
