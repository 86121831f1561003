"""Between Arrow and NumPy without `pa.array` or `to_numpy`, which spend 0.3 s importing pandas."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


def numbers(values: ArrayLike, dtype: type[np.generic] = np.int64) -> pa.Array:
    flat = np.ascontiguousarray(values, dtype).ravel()
    return pa.Array.from_buffers(pa.from_numpy_dtype(dtype), len(flat), [None, pa.py_buffer(flat)])


def strings(values: Iterable[str]) -> pa.Array:
    encoded = [value.encode(errors="replace") for value in values]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)


def vector(column: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    """Of numbers without nulls. It may be read-only."""
    chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
    parts = [np.from_dlpack(chunk) for chunk in chunks or [pa.nulls(0, column.type)]]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def floats(column: pa.Array | pa.ChunkedArray) -> Floats:
    """Null becomes NaN."""
    return vector(
        pc.coalesce(column.cast(pa.float32(), safe=False), numbers(np.nan, np.float32)[0])
    )


def positions(values: pa.Array | pa.ChunkedArray, among: pa.Array | pa.ChunkedArray) -> Integers:
    """Where each value stands in `among`; -1 if it is null or not there."""
    found = pc.coalesce(pc.index_in(values, among, skip_nulls=True), numbers([-1], np.int32)[0])
    return vector(found)


def only(rows: pa.Table, column: str, values: Iterable[str]) -> pa.Table:
    return rows.filter(pc.is_in(rows[column], strings(values)))


def packed(matrix: NDArray[Any]) -> pa.Array:
    """Each row as one binary value, which Parquet reads and writes far faster than a list."""
    kind = pa.binary(matrix.shape[1] * matrix.itemsize)
    return pa.Array.from_buffers(kind, len(matrix), [None, pa.py_buffer(matrix.tobytes())])


def unpacked(column: pa.ChunkedArray, dtype: type[np.generic]) -> NDArray[Any]:
    width = column.type.byte_width // np.dtype(dtype).itemsize
    content = pa.concat_arrays(column.chunks).buffers()[1] if len(column) else b""
    return np.frombuffer(content, dtype, len(column) * width).reshape(-1, width)
