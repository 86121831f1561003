"""Print to the terminal, where users' text must stay text."""

import json
import re
import sys
from collections.abc import Iterable
from datetime import date
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

# Escape sequences could move the cursor or retitle the window; the last group reverses text.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text)


def console() -> "Console":
    """A console that reads no markup in strings; style with `rich.text.Text` instead."""
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False)


def print_line(text: str) -> None:
    sys.stdout.write(f"{inert(text)}\n")


def print_error(text: str, label: str = "Error") -> None:
    sys.stderr.write(f"{label}: {inert(text)}\n")


def print_notes(notes: Iterable[str]) -> None:
    for note in dict.fromkeys(notes):
        print_error(note, "Note")


def print_json(value: object) -> None:
    sys.stdout.write(f"{json.dumps(value, indent=2, default=_plain, allow_nan=False)}\n")


def _plain(value: object) -> str:
    return value.isoformat() if isinstance(value, date) else str(value)
