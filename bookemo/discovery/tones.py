"""The tone of each description: TextBlob's polarity, as in the paper."""

from contextlib import suppress

import pyarrow as pa

from bookemo.discovery.arrays import Floats, floats
from bookemo.discovery.steps import Step, Steps, batches
from bookemo.errors import LakeError
from bookemo.lake.store import Store
from bookemo.sources.ids import make_hash
from bookemo.tables.catalog import BOOKS
from bookemo.tables.table import Table

_TABLE = Table("_steps/book_tones", "row of `books`", ("text_hash", "polarity"))


def _make(store: Store) -> tuple[pa.Table]:
    """Only descriptions that are new are scored."""
    known: dict[int | None, float | None] = {None: None}
    with suppress(LakeError):
        known |= dict(zip(*store.read(_TABLE).to_pydict().values(), strict=True))
    hashes: list[int | None] = []
    for batch in batches(store, BOOKS, ["description"]):
        texts = batch["description"].to_pylist()
        keys = [make_hash(text) if text else None for text in texts]
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
            from bookemo.scoring.polarity import polarity_of

            known |= dict(zip(new, polarity_of(list(new.values())), strict=True))
        hashes += keys
    return (pa.table([hashes, [known[key] for key in hashes]], schema=_TABLE.schema),)


TONES_STEP = Step((_TABLE,), (BOOKS,), _make)


def load_tones(steps: Steps) -> Floats:
    """NaN for a book with no description."""
    return floats(steps.load(TONES_STEP, ["polarity"])[0]["polarity"])
