"""Decide, from the key columns alone, what each staged row does to the lake."""

from collections.abc import Iterator
from enum import IntEnum

import numpy as np
import pyarrow as pa

from bookemo.lake.sql import database
from bookemo.lake.store import Shard, Store
from bookemo.sources.forgotten import Forgotten
from bookemo.sources.staging import Staging
from bookemo.tables.catalog import RATINGS, REVIEWS


class Action(IntEnum):
    ADD = 0
    EDIT = 1
    DUPLICATE = 2
    #: A later row of the input has the same id and is another review.
    CONFLICT = 3
    FORGOTTEN = 4


_KEYS = (
    "review_id", "is_numbered", "file", "size", "mention_id", "reader_id", "revised_at",
    "copy_key", "text_hash", "row_hash",
)  # fmt: skip

# Windows are costly, so only the few rows that share an id go through them.
_INCOMING = """
CREATE TEMP TABLE incoming AS
SELECT position, review_id AS id, is_numbered, hash(file) AS file, size > 0 AS is_review,
    hash(reader_id) AS reader, revised_at, text_hash, row_hash,
    coalesce(reader_id IN (FROM readers) OR mention_id IN (FROM mentions), false)
        OR coalesce(copy_key IN (FROM copies), false) AS is_forgotten
FROM staged;

CREATE TEMP TABLE repeats AS
WITH numbered AS (
    SELECT *, if(is_numbered, row_number() OVER (PARTITION BY id, file ORDER BY position), 1) AS n
    FROM incoming WHERE id IN (SELECT id FROM incoming GROUP BY id HAVING count(*) > 1)
)
SELECT position, n, position <> first(position) OVER same AS is_outdone,
    is_review AND text_hash <> first(text_hash) OVER same
        AND revised_at IS NOT DISTINCT FROM first(revised_at) OVER same
        AND (file = first(file) OVER same OR reader <> first(reader) OVER same) AS is_conflict
FROM numbered
WINDOW same AS (PARTITION BY id, n ORDER BY is_review DESC, revised_at DESC, position DESC);

CREATE TEMP VIEW resolved AS
SELECT * REPLACE (if(n > 1, id || '-' || n, id) AS id)
FROM incoming LEFT JOIN repeats USING (position);

CREATE TEMP TABLE held AS SELECT * FROM stored SEMI JOIN resolved USING (id);
"""
_PLAN = f"""
SELECT coalesce(n, 1)::INTEGER AS n,
    CASE
        WHEN is_forgotten OR i.id IN (FROM reviews) THEN {Action.FORGOTTEN}
        WHEN is_conflict THEN {Action.CONFLICT}
        WHEN is_outdone OR (NOT i.is_review AND other.id IS NOT NULL) THEN {Action.DUPLICATE}
        WHEN own.id IS NULL THEN {Action.ADD}
        WHEN own.row_hash = i.row_hash OR i.revised_at < own.revised_at THEN {Action.DUPLICATE}
        ELSE {Action.EDIT}
    END::TINYINT AS action,
    coalesce(own.shard, -1)::INTEGER AS shard,
    if(i.is_review, coalesce(other.shard, -1), -1)::INTEGER AS rating_shard
FROM resolved i
LEFT JOIN held own ON own.id = i.id AND own.is_review = i.is_review
LEFT JOIN held other ON other.id = i.id AND other.is_review = NOT i.is_review
ORDER BY position
"""


def plan_landing(
    store: Store, staging: Staging, forgotten: Forgotten, mention_ids: set[str], scratch: str
) -> tuple[pa.Table, list[Shard]]:
    """A row for each staged one, and the shards that its numbers refer to.

    `n` numbers exact repeats, `shard` holds the row's old self, and `rating_shard` holds the bare
    rating that a review replaces. `mention_ids` are those of forgotten books.
    """
    files = [(table, shard) for table in (REVIEWS, RATINGS) for shard in store.shards(table)]

    def stored() -> Iterator[pa.Table]:
        for number, (table, shard) in enumerate(files or [(REVIEWS, None)]):
            rows = store.read_file(table, shard, [*table.key, "row_hash", "revised_at"])
            rows = rows.rename_columns(["id", "row_hash", "revised_at"])
            rows = rows.append_column("is_review", pa.repeat(table is REVIEWS, len(rows)))
            yield rows.append_column("shard", pa.repeat(number, len(rows)))

    def staged() -> Iterator[pa.Table]:
        start = 0
        for rows in staging.reviews(_KEYS):
            yield rows.append_column("position", pa.array(np.arange(start, start + len(rows))))
            start += len(rows)

    with database(
        scratch,
        staged=staged(),
        stored=stored(),
        readers=pa.table({"id": pa.array(forgotten.reader_ids, pa.string())}),
        reviews=pa.table({"id": pa.array(forgotten.review_ids, pa.string())}),
        copies=pa.table({"id": pa.array(forgotten.copy_keys, pa.int64())}),
        mentions=pa.table({"id": pa.array(sorted(mention_ids), pa.string())}),
    ) as connection:
        connection.execute(_INCOMING)
        return connection.sql(_PLAN).to_arrow_table(), [shard for _, shard in files]
