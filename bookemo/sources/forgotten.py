"""The readers, reviews and books that must not come back into the lake."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from bookemo.lake.store import Store
from bookemo.sources.matching import Naming


@dataclass
class Forgotten:
    reader_ids: list[str] = field(default_factory=list)
    review_ids: list[str] = field(default_factory=list)
    #: These catch the same review under another id, as when its file is renamed.
    copy_keys: list[int] = field(default_factory=list)
    book_keys: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, store: Store) -> "Forgotten":
        return cls(**store.read_state("forgotten", {}))

    def save(self, store: Store) -> None:
        store.write_state("forgotten", {name: sorted(set(v)) for name, v in asdict(self).items()})

    def mentions_among(self, mentions: Mapping[str, Mapping[str, Any]]) -> set[str]:
        """The ids of those that name a forgotten book. A namesake by another author is not one."""
        keys, found = set(self.book_keys), set()
        for mention_id, row in mentions.items() if keys else ():
            naming = Naming._make(row.get(name) for name in Naming._fields)
            is_sure = naming.author_key or naming.goodreads_work_id
            own = set(naming.keys()) - ({f"title:{naming.title_key}"} if is_sure else set())
            if own & keys:
                found.add(mention_id)
        return found
