"""Fetched books, saved one by one until a landing takes them, so that a stopped run loses none."""

import json
import time
from collections.abc import Iterable
from dataclasses import asdict
from datetime import datetime
from typing import Any

from bookemo.lake.store import Store
from bookemo.lake.writer import reader_key
from bookemo.sources.ids import reader_token
from bookemo.sources.records import Mention, Review
from bookemo.sources.staging import Staging

_FOLDER = "_state/spool"


class Spool:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._key = reader_key(store)

    def add(self, source: str, mention: Mention, reviews: Iterable[Review], origin: str) -> None:
        saved = {
            "source": source,
            "origin": origin,
            "mention": asdict(mention),
            "reviews": [
                asdict(review) | {"reader": reader_token(self._key, review.reader)}
                for review in reviews
            ],
        }
        # A text cut in the middle of an emoji has a half that Parquet cannot hold.
        content = json.dumps(saved, default=str, ensure_ascii=False).encode(errors="replace")
        self._store.storage.write(f"{_FOLDER}/{time.time_ns():020}.json", content)

    def paths(self) -> list[str]:
        return list(self._store.storage.stamps(_FOLDER))

    def stage(self, staging: Staging) -> None:
        for path in self.paths():
            saved = self._store.read_state(path[len("_state/") : -len(".json")], None)
            mention: dict[str, Any] = {
                name: tuple(value) if isinstance(value, list) else value
                for name, value in saved["mention"].items()
            }
            reviews = map(_review, saved["reviews"])
            staging.add_book(
                saved["source"], Mention(**mention), reviews, saved["origin"], has_tokens=True
            )

    def clear(self) -> None:
        for path in self.paths():
            self._store.storage.delete(path)


def _review(saved: dict[str, Any]) -> Review:
    for name in ("written_at", "revised_at"):
        saved[name] = saved[name] and datetime.fromisoformat(saved[name])
    return Review(**saved)
