"""Data as script files: a page opened from disk may run a script, but may not fetch JSON."""

import base64
import json
from typing import Any

from numpy.typing import NDArray


def script_path(name: str) -> str:
    return f"data/{name}.js"


def script(name: str, value: object) -> str:
    """A call of `arrive` in data.js, with the JSON in a string, which parses twice as fast."""
    return f'arrive("{name}", JSON.parse({json.dumps(compact(value))}));\n'


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


def packed(numbers: NDArray[Any], dtype: str) -> str:
    """A large array as base64, for a typed array on the other side."""
    return base64.b64encode(numbers.astype(dtype).tobytes()).decode()
