"""Texts, with the views of them that methods share. No view depends on labels or on other texts,
so each is worked out once for all folds without leaking anything between them.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from itertools import chain

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse
from xxhash import xxh3_64_intdigest

from bookemo.text.cleaning import stop_words

Rows = NDArray[np.intp]
Floats = NDArray[np.float64]
Keys = NDArray[np.uint64]

NEGATIONS = frozenset(files(__package__).joinpath("negations.txt").read_text("utf-8").split())

_TOKEN = re.compile(r"n't|[^\W_]+?(?=n't)|[^\W_]+(?:'[^\W_]+)*|([^\w\s])\1?")
_REPEATED_MARK = re.compile(r"([^\w\s])\1{2,}")
_FNV_PRIME = np.uint64(0x100000001B3)
_STEM_LENGTH = 5

_COUNTED = tuple(
    re.compile(pattern)
    for pattern in (
        r"!",
        r"\?",
        r"\b[A-Z]{3,}\b",
        r"([^\W\d_])\1\1",
        r"[:;=]-?[)D\]]|[😀-😊😍🙂❤]",
        r"[:=]'?-?[(\[]|[😞😢😭🙁💔]",
        r"[:=]-?[oO]\b|\b[oO]_[oO]\b|[😮😯😱😲]",
        r">:-?\(|:-?@|[😠😡🤬]",
    )
)
COUNTED_FEATURE_COUNT = len(_COUNTED) + 1


def tokenise(text: str) -> list[str]:
    """Lower-case words and marks. "n't" stands alone, and a run of one mark becomes a pair."""
    text = _REPEATED_MARK.sub(r"\1\1", text.lower().replace("’", "'"))
    return [token[0] for token in _TOKEN.finditer(text)]


@dataclass(frozen=True)
class Grams:
    """Which terms to count: runs of 1 to `longest` tokens."""

    longest: int = 1
    keeps_stop_words: bool = True
    #: Also count each word's first letters, so that "haunting" learns from "haunted".
    adds_stems: bool = False


@dataclass(frozen=True)
class TermCounts:
    """A row for each text and a column for each term. A term is known only by a 64-bit hash,
    which keeps millions of them small.
    """

    matrix: sparse.csr_matrix
    keys: Keys


class Corpus:
    def __init__(self, texts: Sequence[str], scores: pa.Table | None = None) -> None:
        self.texts = texts
        self._scores = scores
        self._term_counts: dict[Grams, TermCounts] = {}

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def scores(self) -> pa.Table:
        """The columns of `review_scores` for each text."""
        if self._scores is None:
            from bookemo.scoring.texts import score_texts

            self._scores = score_texts(list(self.texts))
        return self._scores

    def numbers(self, columns: Sequence[str], rows: Rows) -> Floats:
        """Some of `scores`, with 0 where a text has no English."""
        values = [self.scores[name].to_numpy(zero_copy_only=False)[rows] for name in columns]
        return np.nan_to_num(np.column_stack(values).astype(np.float64))

    @cached_property
    def tokens(self) -> list[list[str]]:
        return [tokenise(text) for text in self.texts]

    @cached_property
    def counted(self) -> Floats:
        """Counts of ! and ?, shouted and stretched words, four kinds of emoticon and negations."""
        counts = [
            [*(len(mark.findall(text)) for mark in _COUNTED), sum(t in NEGATIONS for t in tokens)]
            for text, tokens in zip(self.texts, self.tokens, strict=True)
        ]
        return np.array(counts, dtype=np.float64).reshape(len(self), COUNTED_FEATURE_COUNT)

    def term_counts(self, grams: Grams) -> TermCounts:
        if grams not in self._term_counts:
            self._term_counts[grams] = _count_terms(self.tokens, grams)
        return self._term_counts[grams]


def _count_terms(texts: list[list[str]], grams: Grams) -> TermCounts:
    if not grams.keeps_stop_words:
        stops = stop_words()
        texts = [[t for t in text if t[0].isalnum() and t not in stops] for text in texts]
    tokens = list(chain.from_iterable(texts))
    owners = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
    runs = words = _hashes(tokens)
    keys, rows = [words], [owners]
    for shift in range(1, grams.longest):
        runs = runs[:-1] * _FNV_PRIME + words[shift:]
        is_within_text = owners[shift:] == owners[: len(runs)]
        keys.append(runs[is_within_text])
        rows.append(owners[shift:][is_within_text])
    if grams.adds_stems:
        keys.append(_hashes([token[:_STEM_LENGTH] + " " for token in tokens]))
        rows.append(owners)
    distinct, columns = np.unique(np.concatenate(keys), return_inverse=True)
    cells = (np.ones(len(columns)), (np.concatenate(rows), columns))
    return TermCounts(sparse.csr_matrix(cells, shape=(len(texts), len(distinct))), distinct)


def _hashes(tokens: list[str]) -> Keys:
    known = {token: xxh3_64_intdigest(token.encode(errors="replace")) for token in set(tokens)}
    return np.fromiter(map(known.__getitem__, tokens), np.uint64, len(tokens))
