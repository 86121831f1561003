"""Between Arrow and NumPy."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


def strings(values: Iterable[str]) -> pa.Array:
    """A command's argument may hold half a character, which Arrow refuses."""
    return pa.array([value.encode(errors="replace") for value in values], pa.string())


def floats(column: pa.Array | pa.ChunkedArray) -> Floats:
    """Null becomes NaN. The result may be read-only."""
    return np.asarray(column.cast(pa.float32(), safe=False))


def positions(values: pa.Array | pa.ChunkedArray, among: pa.Array | pa.ChunkedArray) -> Integers:
    """Where each value stands in `among`; -1 if it is null or not there."""
    return np.asarray(pc.index_in(values, among, skip_nulls=True).fill_null(-1))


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
