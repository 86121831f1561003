"""One page that sets a book against its competitors. It has no script and needs no other file."""

import base64
import hashlib
import math
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from bookemo.errors import InputError
from bookemo.profiles.comparison import Comparison
from bookemo.profiles.marks import marks_of

_FOLDER = Path(__file__).parent
_STYLES = ("page.css", "charts.css")
_MOST_TICKS = 5


def write_comparison(comparison: Comparison, path: Path) -> None:
    style = "".join((_FOLDER / "assets" / name).read_text(encoding="utf-8") for name in _STYLES)
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"percent": _percent, "ticks": _ticks, "marks": marks_of}
    template = environment.from_string((_FOLDER / "comparison.jinja").read_text(encoding="utf-8"))
    page = template.render(
        vars(comparison),
        style=style,
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
    )
    try:
        path.expanduser().parent.mkdir(parents=True, exist_ok=True)
        path.expanduser().write_bytes(page.encode())
    except OSError as error:
        raise InputError(
            f"The page cannot be written to {path} ({error.strerror}). Name another file."
        ) from error


def _percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def _ticks(highest: float) -> list[float]:
    """Round shares from zero that reach `highest`."""
    step = next(step for step in (0.01, 0.02, 0.05, 0.1, 0.2) if highest <= step * _MOST_TICKS)
    return [step * at for at in range(max(1, math.ceil(highest / step)) + 1)]
