"""Score a file's texts into a Parquet file, row for row."""

import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import repeat
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from bookemo.errors import InputError
from bookemo.scoring.lexicon import Lexicon
from bookemo.scoring.texts import score_batches
from bookemo.sources.files import TableFile, column_key, open_table, suffix_of
from bookemo.sources.files.streams import open_text
from bookemo.sources.mapping import FIELDS, ImportOptions, text_column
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

    draft, written, scored = out.with_name(f".{out.name}.{os.getpid()}"), 0, 0
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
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
    except OSError as error:
        raise InputError(f"{out} cannot be written ({error}). Choose another --out.") from None
    finally:
        with suppress(OSError):
            draft.unlink()
    return written, scored


def _rows(path: Path, options: ImportOptions) -> Iterator[_Row]:
    if suffix_of(path) == ".txt" and not options.mapping and not _has_header(path, options):
        return _lines(path, options.encoding)
    table = open_table(path, is_known=options.is_known, encoding=options.encoding, keep_blank=True)
    if table.is_void:
        return iter(())
    return _table_rows(table, text_column(table, options))


def _has_header(path: Path, options: ImportOptions) -> bool:
    """Whether a .txt is a table. A lone first word such as "Review" is a text like any other."""
    with open_text(path, options.encoding) as file:
        first = file.readline()
    if "\0" in first or first.lstrip().startswith(('{"', "[{")):
        return True  # UTF-16 or JSON, which the table reader tells apart
    names = [column_key(name) for name in re.split(r"[,;|](?! )|\t", first[:10_000])]
    return len(names) > 1 and any(name in FIELDS["text"] for name in names)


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
    """Row N is line N. Only the blank lines at the end are no rows."""
    blanks = 0
    with open_text(path, encoding) as file:
        for line in file:
            if line.strip():
                yield from repeat((None, None, None), blanks)
                yield line.rstrip("\r\n"), None, None
            blanks = 0 if line.strip() else blanks + 1
