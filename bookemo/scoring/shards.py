"""Run the steps over a lake's shards, scoring only the texts that have not been scored.

Each step's file records a fingerprint of its shard's texts and of the step's version. An ordinary
night, a new model and recovery from a crash all come down to rebuilding the files where it differs.
"""

import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bookemo.lake.memory import release_memory
from bookemo.lake.store import Footer, Shard, Store, fingerprint
from bookemo.scoring.lexicon import Lexicon, own_lexicon, read_lexicon
from bookemo.scoring.steps import STEPS, Step
from bookemo.tables.catalog import REVIEW_SCORES, REVIEWS, SENTENCE_REACTIONS
from bookemo.tables.table import Table

#: Raised when the same step files would give other published tables.
_PUBLISHING_REVISION = 1


class StepResult(NamedTuple):
    scored: int
    seconds: float
    english: int = 0


class StaleShard(NamedTuple):
    shard: Shard
    steps: list[str]
    #: About how many texts its slowest stale step has to score.
    new_texts: int


def choose_lexicon(store: Store, path: Path | None) -> None:
    """A user's lexicon is kept with the lake, where `status` and a cluster's workers find it."""
    entries = path and [list(entry) for entry in read_lexicon(path)]
    if entries != store.read_state("lexicon", None):
        store.write_state("lexicon", entries)


def lake_lexicon(store: Store) -> Lexicon:
    return tuple(map(tuple, store.read_state("lexicon", None) or ())) or own_lexicon()


def published_inputs(reviews: Footer, lexicon: Lexicon) -> str:
    return _published_inputs(reviews, _versions(lexicon))


def stale_shards(store: Store) -> list[StaleShard]:
    versions, stale = _versions(lake_lexicon(store)), []
    for shard in store.shards(REVIEWS):
        reviews = reviews_footer(store, shard)
        inputs = _published_inputs(reviews, versions)
        if all(store.is_current(t, inputs, shard) for t in (REVIEW_SCORES, SENTENCE_REACTIONS)):
            continue
        steps, reusable = [], reviews.rows
        for name, step in STEPS.items():
            footer = store.footer(step.table, shard)
            if footer is None or footer.inputs != _step_inputs(reviews, versions[name]):
                steps.append(name)
                is_same = footer is not None and footer.notes["version"] == versions[name]
                reusable = min(reusable, footer.rows if footer and is_same else 0)
        stale.append(StaleShard(shard, steps, reviews.rows - reusable))
    return stale


def run_step(store: Store, step: Step, shard: Shard) -> StepResult:
    result = _rebuild(store, step, shard)
    release_memory()
    return result


def _rebuild(store: Store, step: Step, shard: Shard) -> StepResult:
    started, lexicon = time.perf_counter(), lake_lexicon(store)
    version, reviews = step.version(lexicon), reviews_footer(store, shard)
    keys = store.read_file(REVIEWS, shard, ["review_id", "text_hash"])
    footer = store.footer(step.table, shard)
    is_same = footer is not None and footer.notes["version"] == version
    known = store.read_file(step.table, shard) if is_same else step.table.schema.empty_table()

    at = pc.index_in(keys["text_hash"], known["text_hash"].combine_chunks())
    is_new = at.is_null().to_numpy()
    results = known.drop_columns(keys.column_names)
    english = 0
    if is_new.any():
        inputs = read_columns(store, shard, step.reads)
        new = step.run(inputs if is_new.all() else inputs.filter(is_new), lexicon)
        if "language" in new.column_names:
            english = pc.sum(pc.equal(new["language"], "en")).as_py() or 0
        results = pa.concat_tables([results, new.select(results.column_names).cast(results.schema)])
    if len(known):
        order = at.fill_null(0).to_numpy().copy()
        order[is_new] = len(known) + np.arange(is_new.sum())
        results = results.take(order)
    rows = pa.table([*keys.columns, *results.columns], step.table.schema)
    inputs = _step_inputs(reviews, version)
    store.write(step.table, rows, shard, inputs=inputs, notes={"version": version})
    return StepResult(int(is_new.sum()), time.perf_counter() - started, english)


def read_columns(store: Store, shard: Shard, names: tuple[str, ...]) -> pa.Table:
    """Columns of `reviews` and of the steps, whose files all have the shard's rows in order."""
    columns: dict[str, pa.ChunkedArray] = {}
    tables: list[Table] = [REVIEWS, *(step.table for step in STEPS.values())]
    for table in tables:
        if wanted := [name for name in names if name in table.schema.names and name not in columns]:
            columns.update(zip(wanted, store.read_file(table, shard, wanted).columns, strict=True))
    return pa.table({name: columns[name] for name in names})


def reviews_footer(store: Store, shard: Shard) -> Footer:
    """Another program may have rewritten the file, and then its footer is worked out afresh."""
    if footer := store.footer(REVIEWS, shard):
        return footer
    rows = store.read_file(REVIEWS, shard, ["review_id", "book_id", "text_hash", "row_hash"])
    content = fingerprint(rows.to_pydict())
    return Footer(len(rows), content, "", {"texts": content})


def _versions(lexicon: Lexicon) -> dict[str, str]:
    return {name: step.version(lexicon) for name, step in STEPS.items()}


def _step_inputs(reviews: Footer, version: str) -> str:
    return fingerprint(reviews.notes["texts"], version)


def _published_inputs(reviews: Footer, versions: dict[str, str]) -> str:
    return fingerprint(_PUBLISHING_REVISION, reviews.content, versions)
