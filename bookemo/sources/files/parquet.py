"""Parquet files, a batch at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from bookemo.errors import InputError
from bookemo.sources.files.streams import check_unpacking, open_bytes, read_start
from bookemo.sources.files.table_file import Row, TableFile, as_text

_BATCH_ROWS = 1_000


def open_parquet(path: Path) -> TableFile:
    with _opened(path) as file:
        columns = tuple(file.schema_arrow.names)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_unpacking(path, path.stat().st_size, sum(group.total_byte_size for group in groups))

    def read(positions: Sequence[int]) -> Iterator[Row]:
        names, number = [columns[position] for position in positions], 0
        with _opened(path) as file:
            for batch in file.iter_batches(_BATCH_ROWS, columns=list(dict.fromkeys(names))):
                for values in zip(*(batch[name].to_pylist() for name in names), strict=True):
                    number += 1
                    yield Row(number, [as_text(value) for value in values])

    return TableFile(str(path), columns, read)


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    source: Path | pa.BufferReader = path
    if path.suffix.lower() == ".gz" and read_start(path):
        # Parquet is read from its end, which a gzip stream cannot reach without unpacking.
        with open_bytes(path, has_lines=False) as content:
            source = pa.BufferReader(content.read())
    try:
        with pq.ParquetFile(source, buffer_size=2**20, pre_buffer=False) as file:
            yield file
    except (OSError, ValueError, pa.ArrowException) as error:
        raise InputError(f"{path} is cut off or is not Parquet ({error}).") from None
