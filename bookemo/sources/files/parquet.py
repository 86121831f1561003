"""Parquet files, a batch at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bookemo.errors import InputError
from bookemo.sources.files.streams import check_unpacking, open_bytes, read_start
from bookemo.sources.files.table_file import Row, TableFile, as_text, check_width

_BATCH_ROWS = 1_000
#: What a row counts for at least, since a run of equal rows takes no room in the file.
_ROW_BYTES = 16
#: A position in a dictionary takes no more.
_INDEX_BYTES = 4


def open_parquet(path: Path) -> TableFile:
    with _opened(path) as file:
        check_width(path, len(file.schema))
        columns = tuple(file.schema_arrow.empty_table().flatten().column_names)
        groups = [file.metadata.row_group(at) for at in range(file.num_row_groups)]
        size = path.stat().st_size
        unpacked = sum(group.total_byte_size + group.num_rows * _ROW_BYTES for group in groups)
        check_unpacking(path, size, unpacked)
        repeating = _repeating_columns(groups)

    def read(positions: Sequence[int]) -> Iterator[Row]:
        names, number, total = [columns[position] for position in positions], 0, 0
        with _opened(path, repeating) as file:
            for batch in file.iter_batches(_BATCH_ROWS, columns=list(dict.fromkeys(names))):
                table = pa.table(batch).flatten()
                total += sum(map(_plain_size, table.columns))
                check_unpacking(path, size, total)
                for cells in zip(*(_texts(table[name]) for name in names), strict=True):
                    number += 1
                    yield Row(number, cells)

    return TableFile(str(path), columns, read)


def _repeating_columns(groups: list[pq.RowGroupMetaData]) -> list[str]:
    """Texts stored once for many rows. They are measured before they are written out in full."""
    chunks = (group.column(at) for group in groups for at in range(group.num_columns))
    return list(
        {
            chunk.path_in_schema
            for chunk in chunks
            if chunk.physical_type == "BYTE_ARRAY"
            and chunk.has_dictionary_page
            and chunk.dictionary_page_offset + chunk.total_compressed_size - chunk.data_page_offset
            <= _INDEX_BYTES * chunk.num_values
        }
    )


def _plain_size(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type):
        return int(column.nbytes)
    lengths = (pc.binary_length(part.dictionary).take(part.indices) for part in column.chunks)
    return sum(pc.sum(part).as_py() or 0 for part in lengths)


def _texts(column: pa.ChunkedArray) -> list[str | None]:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_timestamp(column.type):  # Python's own times stop at microseconds
        column = column.cast(pa.timestamp("us", column.type.tz), safe=False)
    if pa.types.is_integer(column.type):
        column = column.cast(pa.string())
    values: list[str | None] = column.to_pylist()
    is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
    return values if is_text else [as_text(value) for value in values]


@contextmanager
def _opened(path: Path, repeating: list[str] | None = None) -> Iterator[pq.ParquetFile]:
    source: Path | pa.BufferReader = path
    if path.suffix.lower() == ".gz" and read_start(path):
        # Parquet is read from its end, which a gzip stream cannot reach without unpacking.
        with open_bytes(path, has_lines=False) as content:
            source = pa.BufferReader(content.read())
    try:
        with pq.ParquetFile(
            source, read_dictionary=repeating, buffer_size=2**20, pre_buffer=False
        ) as file:
            yield file
    except (OSError, ValueError, KeyError, OverflowError, pa.ArrowException) as error:
        raise InputError(
            f"{path} is cut off or is not Parquet ({error}). Fetch the whole file."
        ) from None
