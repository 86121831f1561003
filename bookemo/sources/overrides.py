"""The user's word on which books are one, kept with the lake until another file replaces it."""

import re
from pathlib import Path

from bookemo.errors import InputError
from bookemo.lake.store import Store
from bookemo.sources import values
from bookemo.sources.files.streams import open_text
from bookemo.sources.matching import Override
from bookemo.sources.titles import author_key, title_key


def save_overrides(store: Store, path: Path) -> None:
    """Read lines such as `join isbn:9780141439518; goodreads:1885` or `split asin:B000FC1PJI`."""
    overrides = []
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            action, _, rest = values.parse_words(re.split(r"\s#\s", line)[0]).partition(" ")
            if not action or action.startswith("#"):
                continue
            keys = [_key(key.strip()) for key in rest.split(";") if key.strip()]
            needed = {"join": 2, "split": 1}.get(action.lower())
            if needed is None or len(keys) < needed or not all(":" in key for key in keys):
                raise InputError(
                    f"{path}, line {number}: expected `join KEY; KEY` or `split KEY`, "
                    "with keys as in the book_keys table, such as isbn:9780141439518."
                )
            overrides.append([action.lower(), keys])
    if overrides != store.read_state("overrides", []):
        store.write_state("overrides", overrides)


def load_overrides(store: Store) -> list[Override]:
    return [Override(*override) for override in store.read_state("overrides", [])]


def _key(key: str) -> str:
    """The key as `book_keys` spells it, or "" if it is none."""
    kind, _, value = (part.strip() for part in key.partition(":"))
    kind = kind.lower()
    try:
        if kind == "isbn":
            return f"isbn:{values.parse_isbn(value)}"
        if kind in ("goodreads", "goodreads-work"):
            return f"{kind}:{values.parse_goodreads_id(value)}"
    except ValueError:
        return ""
    if kind in ("asin", "openlibrary") and value.isalnum():
        return f"{kind}:{value.upper()}"
    if kind == "title" and value:
        if re.fullmatch(r"[\w ]+(?:\|\w+(?: \w)?)?", value) and value == value.lower():
            return f"title:{value}"
        title, _, author = value.partition("|")
        return f"title:{title_key(title)}" + (f"|{author_key(author)}" if author else "")
    return f"id:{value}" if kind == "id" and ":" in value else ""
