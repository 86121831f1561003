"""Hand freed memory back, so that processes which peak at different times do not add up."""

import pyarrow as pa


def release_memory() -> None:
    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()  # the heap that Python and NumPy use
