"""Score a file's texts into a Parquet file, row for row."""

import os
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from bookemo.errors import InputError
from bookemo.scoring.lexicon import Lexicon
from bookemo.scoring.texts import score_batches
from bookemo.sources.files import TableFile, column_key, open_table, suffix_of
from bookemo.sources.files.streams import open_text
from bookemo.sources.mapping import ImportOptions, text_column
from bookemo.tables.catalog import REVIEW_SCORES

#: A row's text, and the file's own review and book ids, which are passed through.
_Row = tuple[str | None, str | None, str | None]


def score_file(
    path: Path, out: Path, options: ImportOptions, lexicon: Lexicon | None, workers: int | None
) -> tuple[int, int]:
    """Returns how many rows were written, and how many of them have scores."""
    if out.suffix.lower() != ".parquet" or (out.exists() and path.exists() and out.samefile(path)):
        raise InputError(f"--out must name a .parquet file other than the input, not {out}.")
    rows = _rows(path, options)
    ids: deque[_Row] = deque()

    def texts() -> Iterator[str | None]:
        for text, review_id, book_id in rows:
            ids.append((None, review_id, book_id))
            yield text

    out.parent.mkdir(parents=True, exist_ok=True)
    draft, written, scored = out.with_name(f".{out.name}.{os.getpid()}"), 0, 0
    try:
        with pq.ParquetWriter(draft, REVIEW_SCORES.schema, compression="zstd") as writer:
            for scores in score_batches(texts(), lexicon, workers=workers):
                own = [ids.popleft() for _ in range(len(scores))]
                for at, name in enumerate(("review_id", "book_id")):
                    scores = scores.set_column(
                        at, name, pa.array([r[at + 1] for r in own], pa.string())
                    )
                writer.write_table(scores)
                written += len(scores)
                scored += len(scores) - scores["sentiment"].null_count
        draft.replace(out)
    finally:
        draft.unlink(missing_ok=True)
    return written, scored


def _rows(path: Path, options: ImportOptions) -> Iterator[_Row]:
    table = open_table(path, is_known=options.is_known, encoding=options.encoding)
    try:
        return _table_rows(table, text_column(table, options))
    except InputError:
        if suffix_of(path) != ".txt" or options.mapping:
            raise
        return _lines(path, options.encoding)


def _table_rows(table: TableFile, text: str) -> Iterator[_Row]:
    own = {column_key(column): column for column in table.columns}
    columns = [text, *(own.get(key) for key in ("reviewid", "bookid"))]
    for row in table.rows([column or text for column in columns]):
        if row.fault:
            raise InputError(
                f"{table.name}, line {row.line}: {row.fault}. Mend it, so that each row of scores "
                "is sure to stand beside its own text."
            )
        first, second, third = (
            cell if column else None for cell, column in zip(row.cells, columns, strict=True)
        )
        yield first, second, third


def _lines(path: Path, encoding: str | None) -> Iterator[_Row]:
    with open_text(path, encoding) as file:
        yield from ((line, None, None) for line in file if line.strip())
