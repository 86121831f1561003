"""Many texts' words as numbers, so that work on a word is done once however often it occurs."""

from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import pyarrow as pa

Numbers = npt.NDArray[np.integer]
#: How words are stored, which Parquet writes and reads without spelling each one out.
WORD_LISTS = pa.list_(pa.dictionary(pa.int32(), pa.string()))


@dataclass(frozen=True)
class Words:
    vocabulary: list[str]
    #: Every text's words end to end, as positions in the vocabulary.
    numbers: Numbers
    #: Where each text starts in `numbers`, and where the last one ends.
    offsets: Numbers

    @classmethod
    def from_lists(cls, lists: pa.Array | pa.ChunkedArray) -> "Words":
        if isinstance(lists, pa.ChunkedArray):
            lists = lists.combine_chunks()
        encoded = lists.flatten().dictionary_encode()
        lengths = lists.value_lengths().fill_null(0).to_numpy()
        offsets = np.concatenate([[0], np.cumsum(lengths)], dtype=np.int32)
        return cls(encoded.dictionary.to_pylist(), encoded.indices.to_numpy(), offsets)

    def to_lists(self) -> pa.ListArray:
        vocabulary = pa.array(self.vocabulary, pa.string())
        words = pa.DictionaryArray.from_arrays(self.numbers.astype(np.int32), vocabulary)
        return pa.ListArray.from_arrays(self.offsets.astype(np.int32), words)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def where(self, is_kept: npt.NDArray[np.bool_]) -> "Words":
        """Only the occurrences that are marked."""
        positions = np.flatnonzero(is_kept)
        offsets = np.searchsorted(positions, self.offsets)
        return Words(self.vocabulary, self.numbers[positions], offsets)

    def text_of(self, positions: Numbers) -> Numbers:
        return np.searchsorted(self.offsets, positions, side="right") - 1
