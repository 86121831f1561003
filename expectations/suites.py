"""The suite of each checked table: its structure, and what it owes to the other tables."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import great_expectations as gx
import great_expectations.expectations as gxe
import pyarrow as pa
import pyarrow.compute as pc

from bookemo.expectations.structure import structure
from bookemo.limits import TEXT_LIMIT
from bookemo.tables.catalog import BOOKS, REVIEW_SCORES, REVIEWS
from bookemo.tables.table import Table


class References(NamedTuple):
    book_ids: pa.ChunkedArray | None = None
    #: For a shard of scores, the ids of the shard's reviews.
    review_ids: pa.ChunkedArray | None = None


def suite_for(table: Table, rows: pa.Table, references: References) -> tuple[Any, pa.Table]:
    """The suite, and the columns that it looks at, some of which are derived from the rows."""
    checks = [*structure(table, rows), *_rules(table, rows, references)]
    expectations = [expectation for expectation, _ in checks]
    if references.review_ids is not None:
        expectations.append(gxe.ExpectTableRowCountToEqual(value=len(references.review_ids)))
    columns = {expectation.column: values for expectation, values in checks}
    return gx.ExpectationSuite(name=table.name, expectations=expectations), pa.table(columns)


def _rules(
    table: Table, rows: pa.Table, references: References
) -> Iterator[tuple[Any, pa.ChunkedArray]]:
    for key, known in (("book_id", references.book_ids), ("review_id", references.review_ids)):
        if known is not None:
            yield _holds(f"{key} is in the lake", pc.is_in(rows[key], known.combine_chunks()))
    if table is REVIEWS:
        length = gxe.ExpectColumnValuesToBeBetween(
            column="length of text", min_value=1, max_value=TEXT_LIMIT
        )
        yield length, pc.utf8_length(rows["text"])
    elif table is REVIEW_SCORES:
        is_english = pc.equal(rows["language"], "en").fill_null(False)
        for name in ("polarity", "lexicon_class", "sentiment"):
            yield _holds(
                f"{name} is set for English alone", pc.equal(is_english, rows[name].is_valid())
            )
    elif table is BOOKS:
        has_title = pc.not_equal(pc.utf8_trim_whitespace(rows["title"]), "").fill_null(True)
        yield _holds("title is not blank", has_title)


def _holds(rule: str, flags: pa.ChunkedArray) -> tuple[Any, pa.ChunkedArray]:
    return gxe.ExpectColumnValuesToBeInSet(column=rule, value_set=[True]), flags
