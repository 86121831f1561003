"""Check a shard's scores, then publish them."""

import numpy as np
import pyarrow as pa

from bookemo.errors import CheckError
from bookemo.lake.store import Shard, Store
from bookemo.quality.checker import Checker
from bookemo.scoring.sentence_rows import NEEDED_COLUMNS, sentence_rows
from bookemo.scoring.shards import lake_lexicon, published_inputs, read_columns, reviews_footer
from bookemo.scoring.steps import MODEL
from bookemo.sources.quarantine import set_aside
from bookemo.tables.catalog import REVIEW_SCORES, SENTENCE_REACTIONS
from bookemo.tables.columns import Reason

_KEPT_OF_A_BAD_ROW = ("review_id", "book_id", "language")


def publish_scores(store: Store, shard: Shard, run_id: str, checker: Checker) -> int:
    """A bad row is noted in `quarantine` and published without scores. Returns how many were."""
    footer = reviews_footer(store, shard)
    reviews = read_columns(store, shard, NEEDED_COLUMNS)
    scores = read_columns(store, shard, tuple(REVIEW_SCORES.schema.names))
    scored_ids = store.read_file(MODEL.table, shard, ["review_id"])["review_id"]
    try:
        faults = checker(
            REVIEW_SCORES, scores.set_column(0, "review_id", scored_ids), reviews["review_id"]
        )
    except CheckError as error:
        raise CheckError(f"In the shard {shard}, {error}") from None
    if faults:
        rejects = (
            {
                "source": shard.source,
                "review_id": scores["review_id"][position].as_py(),
                "reason": Reason.FAILED_CHECK.value,
                "detail": detail,
            }
            for position, detail in faults.items()
        )
        set_aside(store, rejects, run_id)
        is_bad = np.isin(np.arange(len(scores)), list(faults))
        emptied = scores.take(pa.array(np.arange(len(scores)), mask=is_bad))
        scores = pa.table(
            {
                name: (scores if name in _KEPT_OF_A_BAD_ROW else emptied)[name]
                for name in scores.column_names
            }
        )
        reviews = reviews.filter(~is_bad)
    inputs, notes = published_inputs(footer, lake_lexicon(store)), {"reviews": footer.content}
    store.write(SENTENCE_REACTIONS, sentence_rows(reviews), shard, inputs=inputs, notes=notes)
    store.write(REVIEW_SCORES, scores, shard, inputs=inputs, notes=notes)
    return len(faults)
