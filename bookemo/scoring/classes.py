"""The paper's three classes."""

import numpy as np
import numpy.typing as npt
import pyarrow as pa


def class_of_sign(values: npt.NDArray[np.floating] | npt.NDArray[np.integer]) -> pa.Array:
    return pa.array(["negative", "neutral", "positive"]).take(np.sign(values).astype(np.int8) + 1)
