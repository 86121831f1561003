"""Start a scoring process a second sooner."""

import sys
from importlib import import_module


def import_nltk_lightly() -> None:
    """NLTK loads SciPy and scikit-learn if it can, for features that bookemo does not use.

    This leaves those features off for the whole process, so only bookemo's own processes call it,
    before they start threads.
    """
    hidden = [name for name in ("scipy", "sklearn") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None fails an import
    try:
        import_module("nltk")
    finally:
        for name in hidden:
            del sys.modules[name]
