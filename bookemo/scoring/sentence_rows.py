"""The rows of `sentence_reactions`, each marked if it may give the plot away."""

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from bookemo.tables.reactions import REACTIONS
from bookemo.text.disclosures import spoiler_warning_at

#: What `sentence_rows` needs of a shard.
NEEDED_COLUMNS = ("review_id", "book_id", "text", "is_spoiler", "spoiler_spans", "found")


def sentence_rows(reviews: pa.Table) -> pa.Table:
    found = reviews["found"].combine_chunks()
    review = pc.list_parent_indices(found).to_numpy()
    reaction, score, start, end = found.flatten().flatten()
    return pa.table(
        {
            "review_id": reviews["review_id"].take(review),
            "book_id": reviews["book_id"].take(review),
            "reaction": pa.array(REACTIONS).take(reaction),
            "score": score,
            "start": start,
            "end": end,
            "is_spoiler": _is_spoiler(reviews, review, start.to_numpy(), end.to_numpy()),
        }
    )


def _is_spoiler(
    reviews: pa.Table, review: np.ndarray, start: np.ndarray, end: np.ndarray
) -> npt.NDArray[np.bool_]:
    is_spoiler: npt.NDArray[np.bool_] = reviews["is_spoiler"].to_numpy()[review]
    is_marked = pc.or_(
        pc.match_substring_regex(reviews["text"], "(?i)spoiler"),
        pc.greater(pc.list_value_length(reviews["spoiler_spans"]), 0),
    )
    marked = reviews.select(["text", "spoiler_spans"]).filter(is_marked).to_pylist()
    for at, row in zip(np.flatnonzero(is_marked.to_numpy()), marked, strict=True):
        own = slice(*np.searchsorted(review, [at, at + 1]))
        if (warning := spoiler_warning_at(row["text"])) is not None:
            is_spoiler[own] |= end[own] > warning
        # Spans are sorted and apart, so only the last to open before a sentence ends can touch it.
        opens = [-1, *(span["start"] for span in row["spoiler_spans"])]
        closes = np.array([-1, *(span["end"] for span in row["spoiler_spans"])])
        is_spoiler[own] |= closes[np.searchsorted(opens, end[own]) - 1] > start[own]
    return is_spoiler
