"""Rank reviews by how much of them tells of being absorbed, as "Mining Goodreads" does."""

from typing import Any

import pyarrow.compute as pc

from bookemo.evaluation.lake_reviews import review_texts
from bookemo.lake.sql import query
from bookemo.lake.store import Store
from bookemo.tables.catalog import BOOKS, REVIEW_SCORES, SENTENCE_REACTIONS
from bookemo.tables.reactions import ABSORPTION_PRESENT

#: Added to each review's sentences, so that a lone "Gripping!" does not outrank a full account.
#: A judgement: the paper's ranking needs annotations to be fitted to.
_PRIOR_SENTENCE_COUNT = 5

_RANKING = f"""
    WITH absorbed AS (
        SELECT review_id, count(DISTINCT start) AS absorbed_count,
            list_sort(list_distinct(list(replace(reaction, 'absorption_', '')))) AS dimensions,
            max_by([start, "end"], (score, -start)) FILTER (is_spoiler IS NOT TRUE) AS span
        FROM found GROUP BY review_id
    )
    SELECT review_id, book_id, title,
        absorbed_count / (sentence_count + {_PRIOR_SENTENCE_COUNT}) AS richness,
        absorbed_count, sentence_count, dimensions, span
    FROM absorbed JOIN scores USING (review_id) LEFT JOIN books USING (book_id)
    ORDER BY richness DESC, len(dimensions) DESC, review_id
"""


def richest_reviews(store: Store, count: int) -> list[dict[str, Any]]:
    """Richest first, each with its clearest sentence that is no spoiler, if the lake has text."""
    is_absorption = pc.field("reaction").isin(ABSORPTION_PRESENT)
    ranked: list[dict[str, Any]] = query(
        f"{_RANKING} LIMIT {count:d}",
        found=store.scan(SENTENCE_REACTIONS, filter=is_absorption),
        scores=store.scan(REVIEW_SCORES, ["review_id", "book_id", "sentence_count"]),
        books=store.read(BOOKS, ["book_id", "title"]),
    ).to_pylist()
    texts = review_texts(store, [review["review_id"] for review in ranked], are_needed=False)
    for review in ranked:
        span, text = review.pop("span"), texts.get(review["review_id"])
        review["quote"] = text[slice(*span)] if span and text else None
        review["has_text"] = text is not None
    return ranked
