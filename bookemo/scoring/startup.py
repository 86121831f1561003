"""Make bookemo's own processes start and run faster. A host program's process is left alone."""

import atexit
import gc
import sys
from importlib import import_module

_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000


def collect_garbage_rarely() -> None:
    """Imports and batches of rows make millions of objects, but hardly any cycles."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # or leaving takes a second, to collect what the system frees anyway


def import_nltk_lightly() -> None:
    """NLTK takes a second to load SciPy and scikit-learn, for features that bookemo does not use.

    This leaves those features off. It has to be called before other threads import anything.
    """
    hidden = [name for name in ("scipy", "sklearn") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None fails an import
    try:
        import_module("nltk")
    finally:
        for name in hidden:
            del sys.modules[name]


def prepare_scoring_process() -> None:
    collect_garbage_rarely()
    import_nltk_lightly()
