import numpy as np
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from bookemo.discovery.sparse import SPARSE_COLUMNS, Sparse


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 30), st.integers(1, 200), st.floats(0, 0.2))
def test_products_equal_the_dense_ones(height, width, filled):
    random = np.random.default_rng(0)
    dense = (random.random((height, width)) * (random.random((height, width)) < filled)).astype("f")
    matrix = Sparse.of_entries(*dense.nonzero(), dense[dense > 0], dense.shape)
    across, down = random.random(width).round(), random.random(height)
    assert np.allclose(matrix.times(across), dense @ across)
    assert np.allclose(matrix.summed(down), down @ dense)
    stored = pa.table(matrix.as_columns(), [column.name for column in SPARSE_COLUMNS])
    assert np.allclose(Sparse.of_table(stored, width).summed(down), down @ dense, rtol=1e-3)
    assert np.allclose(matrix.gram(), dense.T @ dense)
    assert np.allclose(matrix.by_column().gram(), dense @ dense.T)
    assert np.allclose(matrix.heaviest(2).times(np.ones(width)), np.sort(dense)[:, -2:].sum(axis=1))
