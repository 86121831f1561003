"""Fetch a few of the lake's reviews, in flat memory."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from bookemo.errors import InputError
from bookemo.evaluation.judgements import Judgements
from bookemo.lake.sql import query
from bookemo.lake.store import Store
from bookemo.tables.catalog import REVIEW_SCORES, REVIEWS


def review_texts(
    store: Store, review_ids: Sequence[str], *, are_needed: bool = True
) -> dict[str, str]:
    """A snapshot without text is refused, or gives none where they are not needed."""
    is_wanted = pc.field("review_id").isin(pa.array(review_ids, pa.string()))
    texts: dict[str, str] = {}
    for shard in store.shards(REVIEWS):
        if len(store.read_file(REVIEWS, shard, ["review_id"]).filter(is_wanted)):
            rows = store.read_file(REVIEWS, shard, ["review_id", "text"]).filter(is_wanted)
            if rows["text"].null_count:
                if not are_needed:
                    return {}
                raise InputError(
                    f"The snapshot {store.location} was exported with --no-text, and this needs "
                    "the reviews' text. Use the lake that it came from, or a snapshot with text."
                )
            texts.update(zip(rows["review_id"].to_pylist(), rows["text"].to_pylist(), strict=True))
    return texts


def lake_stars(store: Store, limit: int, seed: int) -> Judgements:
    """A seeded sample of the English reviews that have stars, rounded to whole ones."""
    rated = query(
        f"""SELECT review_id, greatest(1, round(stars))::INTEGER AS stars, count(*) OVER () AS total
            FROM reviews SEMI JOIN english USING (review_id)
            ORDER BY md5(concat({seed:d}, review_id)) LIMIT {limit:d}""",
        reviews=store.scan(REVIEWS, ["review_id", "stars"], pc.field("stars").is_valid()),
        english=store.scan(
            REVIEW_SCORES, ["review_id", "sentiment"], pc.field("sentiment").is_valid()
        ),
    ).to_pylist()
    if not rated:
        raise InputError(
            f"The lake {store.location} has no English reviews with stars. Import some, or name a "
            "file with `text` and `label` columns."
        )
    judgements = Judgements(f"The lake {store.location}")
    texts = review_texts(store, [row["review_id"] for row in rated])
    for row in rated:
        judgements.add(texts.get(row["review_id"], ""), "", str(row["stars"]))
    if rated[0]["total"] > limit:
        judgements.notes.append(
            f"Using a seeded {limit:,} of {rated[0]['total']:,} rated reviews (see --limit)."
        )
    return judgements
