"""Counts over all reviews, kept for each shard so that a night counts only the changed ones."""

from typing import Any

import numpy as np
import pyarrow.compute as pc

from bookemo.lake.sql import query
from bookemo.lake.store import Shard, Store, fingerprint
from bookemo.tables.catalog import REVIEW_SCORES, REVIEWS

_READINGS = ("polarity_class", "lexicon_class", "sentiment_class")
#: Where each bar of "reviews per book" starts. Counts are so skewed that the bars must widen.
_BAR_STARTS = (0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1_000, 10_000)

Cells = list[dict[str, Any]]


def count_shards(store: Store, known: dict[str, Cells]) -> dict[str, Cells]:
    """Each shard's cross table, by a fingerprint of the shard. Those in `known` are reused."""
    counted = {}
    for shard in store.shards(REVIEWS):
        inputs = fingerprint(
            shard, store.footer(REVIEWS, shard), store.footer(REVIEW_SCORES, shard)
        )
        counted[inputs] = known[inputs] if inputs in known else _cross_table(store, shard)
    return counted


def _cross_table(store: Store, shard: Shard) -> Cells:
    reviews = store.read_file(REVIEWS, shard, ["review_id", "source", "stars", "written_at"])
    cells: Cells = query(
        f"""
        SELECT source, language, {", ".join(_READINGS)},
            CASE WHEN stars IS NOT NULL THEN greatest(1, round(stars))::INT END AS stars,
            count(*) AS reviews, count(year) AS dated,
            min(year) AS first, max(year) AS last
        FROM reviews LEFT JOIN scores USING (review_id)
        GROUP BY ALL ORDER BY ALL
        """,
        reviews=reviews.append_column("year", pc.year(reviews["written_at"])),
        scores=store.read_file(REVIEW_SCORES, shard, ["review_id", "language", *_READINGS]),
    ).to_pylist()
    return cells


def review_figures(counted: dict[str, Cells]) -> dict[str, Any]:
    cells = [cell for shard in counted.values() for cell in shard]
    years = [cell[end] for cell in cells for end in ("first", "last") if cell["dated"]]
    scored = [cell for cell in cells if cell["sentiment_class"]]
    return {
        "reviews": sum(cell["reviews"] for cell in cells),
        "scored": sum(cell["reviews"] for cell in scored),
        "rated": sum(cell["reviews"] for cell in cells if cell["stars"]),
        "dated": sum(cell["dated"] for cell in cells),
        "years": [min(years), max(years)] if years else None,
        "classes": _summed(scored, "stars", *_READINGS),
        "languages": _summed(cells, "language"),
        "sources": _summed(cells, "source"),
    }


def _summed(cells: Cells, *names: str) -> Cells:
    sums: dict[tuple[Any, ...], int] = {}
    for cell in cells:
        group = tuple(cell[name] for name in names)
        sums[group] = sums.get(group, 0) + cell["reviews"]
    return [
        dict(zip(names, group, strict=True), reviews=reviews)
        for group, reviews in sorted(sums.items(), key=lambda item: -item[1])
    ]


def reviews_per_book(review_counts: list[int]) -> Cells:
    bars = np.bincount(np.searchsorted(_BAR_STARTS, review_counts, side="right") - 1)
    return [{"name": _bar_name(at), "books": int(books)} for at, books in enumerate(bars)]


def _bar_name(at: int) -> str:
    start = _BAR_STARTS[at]
    if start == _BAR_STARTS[-1]:
        return f"{start:,}+"
    end = _BAR_STARTS[at + 1] - 1
    return f"{start:,}" if start == end else f"{start:,}–{end:,}"
