"""What depends on one book alone: its description, quotations, fans and critics, and years.

Books are spread over files by a hash of their id. Each has one line, which ends with a stamp of
what it was made from, so the files are their own cache and a removed book leaves nothing behind.
"""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

from bookemo.discovery.arrays import positions
from bookemo.lake.store import Shard, Store, fingerprint
from bookemo.report.folder import ReportFolder
from bookemo.report.scripts import compact, script_path
from bookemo.report.voices import voices_of
from bookemo.tables.catalog import BOOKS, REVIEW_SCORES, REVIEWS, SENTENCE_REACTIONS

_PART = "details"
_FACTS = (
    "description", "series", "series_position", "first_published_year", "published_year", "pages",
    "is_genre_predicted",
)  # fmt: skip
#: The columns whose values tell whether a book's reviews, or the model's reading of them, changed.
_STAMPED = {
    REVIEWS: ("row_hash", "text_hash", "copy_key"),
    REVIEW_SCORES: ("sentiment",),
    SENTENCE_REACTIONS: ("score", "is_spoiler"),
}
#: The most books in an average file, which then takes about 300 kB.
BUCKET_BOOKS = 100
#: Reviews whose books are described at once, which bounds memory.
_BATCH_REVIEWS = 200_000
_BEFORE_STAMP = ", // "


@dataclass
class _Bucket:
    name: str
    #: By row of `books`, each book's stamp.
    stamps: dict[int, str] = field(default_factory=dict)
    #: By stamp, the lines of the last build.
    lines: dict[str, str] = field(default_factory=dict)

    @property
    def unwritten(self) -> list[int]:
        return [row for row, stamp in self.stamps.items() if stamp not in self.lines]


def bucket_of(book_id: str, book_count: int) -> int:
    """The files double in number as the lake grows, so books seldom change files."""
    return xxh32_intdigest(book_id.encode()) % (1 << (book_count // BUCKET_BOOKS).bit_length())


def write_details(store: Store, folder: ReportFolder, version: str) -> None:
    inputs = fingerprint(version, store.contents(BOOKS, *_STAMPED))
    if folder.is_current(_PART, inputs):
        return
    books = store.read(BOOKS, ["book_id", *_FACTS]).sort_by("book_id").combine_chunks()
    review_counts, sums = _sum_reviews(store, books["book_id"])
    buckets = _buckets(books, sums, version)
    before, intact = folder.notes(_PART), folder.intact_files(_PART)
    with folder.rebuilding(_PART, inputs, list(buckets)) as notes:
        batch: list[_Bucket] = []
        reviews = 0
        for path, bucket in buckets.items():
            notes[path] = fingerprint(list(bucket.stamps.values()))
            if path in intact:
                if before.get(path) == notes[path]:
                    continue
                lines = (folder.path / path).read_text(encoding="utf-8").splitlines()
                bucket.lines = {line.rpartition(_BEFORE_STAMP)[2]: line for line in lines}
            batch.append(bucket)
            reviews += review_counts[bucket.unwritten].sum()
            if reviews >= _BATCH_REVIEWS:
                _write_buckets(store, folder, books, batch)
                batch, reviews = [], 0
        _write_buckets(store, folder, books, batch)


def _sum_reviews(
    store: Store, book_ids: pa.ChunkedArray
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each book's number of reviews, and its sums: wrapping ones of the `_STAMPED` columns."""
    # One more place, at -1, takes the rows of books that have left `books`.
    counts, unscored = np.zeros((2, len(book_ids) + 1), np.int64)
    sums = {name: np.zeros_like(counts) for names in _STAMPED.values() for name in names}
    for shard in store.shards(REVIEWS):
        for table, names in _STAMPED.items():
            rows = store.read_file(table, shard, ["book_id", *names])
            books = positions(rows["book_id"], book_ids)
            if table is REVIEWS:
                np.add.at(counts, books, 1)
                np.add.at(unscored, books, int(_awaits_scores(store, shard)))
            for name in names:
                values = rows[name].drop_null().to_numpy()
                bits = values.view(f"i{values.itemsize}").astype(np.int64)
                np.add.at(sums[name], books[rows[name].is_valid().to_numpy()], bits)
    return counts[:-1], np.column_stack([counts, unscored, *sums.values()])[:-1]


def _awaits_scores(store: Store, shard: Shard) -> bool:
    """Nothing is quoted from such a shard, so its books change when it has been scored."""
    reviews, sentences = (store.footer(table, shard) for table in (REVIEWS, SENTENCE_REACTIONS))
    return not (reviews and sentences and sentences.notes.get("reviews") == reviews.content)


def _buckets(books: pa.Table, sums: NDArray[np.int64], version: str) -> dict[str, _Bucket]:
    buckets: dict[str, _Bucket] = {}
    for row, facts in enumerate(zip(*books.to_pydict().values(), sums.tolist(), strict=True)):
        name = f"details-{bucket_of(facts[0], len(books))}"
        if script_path(name) not in buckets:
            buckets[script_path(name)] = _Bucket(name)
        buckets[script_path(name)].stamps[row] = fingerprint(version, facts)
    return buckets


def _write_buckets(
    store: Store, folder: ReportFolder, books: pa.Table, buckets: list[_Bucket]
) -> None:
    rows = sorted(row for bucket in buckets for row in bucket.unwritten)
    unwritten = books.take(np.array(rows, np.int64))
    facts = dict(zip(rows, unwritten.to_pylist(), strict=True))
    voices = voices_of(store, unwritten["book_id"].to_pylist()) if rows else {}
    for bucket in buckets:
        lines = []
        for row, stamp in bucket.stamps.items():
            if (line := bucket.lines.pop(stamp, None)) is None:
                book_id = facts[row].pop("book_id")
                known = {name: value for name, value in facts[row].items() if value}
                details = compact(known | voices.get(book_id, {}))
                line = f"{compact(book_id)}:{details}{_BEFORE_STAMP}{stamp}"
            lines.append(line)
        content = "\n".join([f'arrive("{bucket.name}", {{', *lines, "});\n"])
        folder.write(script_path(bucket.name), content)
