"""Score texts with no lake, by the same steps."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import pyarrow as pa

from bookemo.errors import InputError
from bookemo.limits import TEXT_LIMIT
from bookemo.scoring.lexicon import Lexicon, own_lexicon
from bookemo.scoring.startup import prepare_scoring_process
from bookemo.scoring.steps import STEPS
from bookemo.tables.catalog import REVIEW_SCORES
from bookemo.tables.columns import SPANS
from bookemo.text.markup import to_plain

_BATCH_TEXTS, _BATCH_CHARACTERS = 10_000, 2_000_000
#: Fewer batches than this are done before other processes could have started.
_BATCHES_WORTH_PROCESSES = 4


def score_texts(
    texts: Iterable[str | None], lexicon: Lexicon | None = None, *, workers: int | None = 1
) -> pa.Table:
    """A row of `review_scores` for each text, in order, with null ids. Texts may hold HTML."""
    return pa.concat_tables(score_batches(texts, lexicon, workers=workers))


def score_batches(
    texts: Iterable[str | None], lexicon: Lexicon | None = None, *, workers: int | None = 1
) -> Iterator[pa.Table]:
    """With `workers` None, a large input gets a process for each core."""
    lexicon = lexicon or own_lexicon()
    batches = _batches(texts)
    first = list(islice(batches, _BATCHES_WORTH_PROCESSES))
    if workers == 1 or len(first) < _BATCHES_WORTH_PROCESSES:
        yield from (_score(batch, lexicon) for batch in chain(first or [[]], batches))
        return
    from joblib import Parallel, delayed  # its processes need no `__main__` guard in the caller

    pool = Parallel(
        workers or -1, return_as="generator", batch_size=1, initializer=prepare_scoring_process
    )
    yield from pool(delayed(_score)(batch, lexicon) for batch in chain(first, batches))


def _batches(texts: Iterable[str | None]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for number, text in enumerate(texts, 1):
        batch.append((text or "").encode(errors="replace").decode())  # Arrow refuses half an emoji
        if len(batch[-1]) > TEXT_LIMIT:
            raise InputError(f"Text {number} is over the limit of {TEXT_LIMIT:,} characters.")
        size += len(batch[-1])
        if len(batch) >= _BATCH_TEXTS or size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _score(texts: list[str], lexicon: Lexicon) -> pa.Table:
    plain = [to_plain(text) for text in texts]
    columns = {
        "text": pa.array([text.text for text in plain], pa.string()),
        "quote_spans": pa.array([text.quote_spans for text in plain], SPANS),
        **dict.fromkeys(("review_id", "book_id"), pa.nulls(len(texts), pa.string())),
    }
    for step in STEPS.values():
        results = step.run(pa.table({name: columns[name] for name in step.reads}), lexicon)
        columns.update(zip(results.column_names, results.columns, strict=True))
    return pa.table([columns[name] for name in REVIEW_SCORES.schema.names], REVIEW_SCORES.schema)
