"""Run the trained model: the reactions in each sentence, and each review's sentiment and stars.

A sentence is read in integers and a review is summed on its own, so a text's scores are the same,
bit for bit, in any batch. `training/` writes the weights.
"""

import os
import re
import struct
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
import xxhash

from bookemo.tables.reactions import REACTIONS

Floats = npt.NDArray[np.float32]
Integers = npt.NDArray[np.int32]
Counts = npt.NDArray[np.int64]

WEIGHTS = Path(__file__).with_name("weights")
NETWORK_FILE, VOCABULARY_FILE, STARS_FILE = "network.onnx", "vocabulary.txt", "stars.npz"
#: Raise this when a change here, or to the sentence splitter, changes any score.
_LOGIC_VERSION = 1

#: A token is its word's number times this, plus 0 (lower case), 1 (Capital) or 2 (CAPITALS).
CASES = 3
UNKNOWN_WORD = 0
#: Pairs of neighbouring words share this many weights, which follow those of single words.
PAIR_BITS = 19
#: An unknown word is read as the longest known word that begins it, between these lengths.
_SHORTEST_STEM, _LONGEST_STEM = 5, 16
#: So many tokens' activations fit in a processor's second-level cache.
_TOKENS_PER_RUN = 2048
#: These two bound memory, whatever the size of the batch.
_SENTENCES_PER_PASS = 16_384
_REMEMBERED_CHUNKS = 2**18

# "didn't", "3.5", "'ll", or a run of one symbol ("!!!", "★★★★").
_WORD = re.compile(r"(\d\.\d+|[^\W_]+(?:'[tT]\b)?|'(?:s|m|d|ll|re|ve)\b|(\S)\2{0,4})")
_PLAIN_MARKS = str.maketrans("’‘`´“”–", "''''\"\"—")
_STRETCHED = re.compile(r"(.)\1{2,}")


class Reading(NamedTuple):
    #: A row for each sentence and a column for each of REACTIONS; 0.5 and above means yes.
    sentence_scores: Floats
    #: From -1 to 1 for each review; 0 best separates one or two stars from four or five.
    sentiment: Floats
    #: From 1 to 5 for each review.
    predicted_stars: Floats


@cache
def model_version() -> str:
    """A short name for these weights and this way of running them."""
    digest = xxhash.xxh3_64()
    for name in (NETWORK_FILE, STARS_FILE):  # a new vocabulary always comes with a new network
        digest.update((WEIGHTS / name).read_bytes())
    return f"{_LOGIC_VERSION}-{digest.hexdigest()[:12]}"


def read(sentences: Sequence[str], counts: Sequence[int] | npt.NDArray[np.integer]) -> Reading:
    """Score reviews, given all their sentences in order and how many belong to each review."""
    return _shipped_model().read(sentences, counts)


def split_words(text: str) -> list[str]:
    return [word for word, _ in _WORD.findall(text if text.isascii() else _plain(text))]


class Tokenizer(dict[str, bytes]):
    """Remembers the packed tokens of each chunk between two spaces, as nearly all recur."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self.size = len(vocabulary)
        self._numbers = {word: number for number, word in enumerate(vocabulary)}

    def encode(self, sentences: Sequence[str]) -> tuple[Integers, Counts]:
        """All the sentences' tokens end to end, and how many each has: at least one."""
        encode, blank = self.__getitem__, struct.pack("i", UNKNOWN_WORD * CASES)
        packed = [b"".join(map(encode, sentence.split())) or blank for sentence in sentences]
        lengths = np.fromiter(map(len, packed), np.int64, len(packed)) // len(blank)
        return np.frombuffer(b"".join(packed), np.int32), lengths

    def __missing__(self, chunk: str) -> bytes:
        if len(self) >= _REMEMBERED_CHUNKS:
            self.clear()
        tokens = []
        for word in (chunk,) if chunk.isalpha() else split_words(chunk):
            number = self._numbers.get(word.lower()) or self._nearest(word.lower())
            tokens.append(number * CASES + word[0].isupper() + (len(word) > 1 and word.isupper()))
        packed = self[chunk] = struct.pack(f"{len(tokens)}i", *tokens)
        return packed

    def _nearest(self, word: str) -> int:
        guesses = [
            word[:end] for end in range(min(len(word), _LONGEST_STEM), _SHORTEST_STEM - 1, -1)
        ]
        if _STRETCHED.search(word):  # "goooood", "loooved"
            guesses = [_STRETCHED.sub(r"\1\1", word), _STRETCHED.sub(r"\1", word), *guesses]
        return next(filter(None, map(self._numbers.get, guesses)), UNKNOWN_WORD)


class Network:
    def __init__(self, graph: bytes) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False  # it would keep a plan for every shape of input
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._width: int = self._session.get_outputs()[0].shape[1]

    def run(self, tokens: Integers, lengths: Counts) -> Floats:
        """A row for each sentence: the reactions' logits, then what it says of the stars."""
        outputs = np.empty((len(lengths), self._width), np.float32)
        starts = np.cumsum(lengths) - lengths
        for rows in group_by_length(lengths, _TOKENS_PER_RUN):
            group = tokens[starts[rows] + np.arange(lengths[rows[0]])[None, :, None]]
            words = group // CASES
            inputs = {"words": words, "cases": group - words * CASES}
            outputs[rows] = self._session.run(["outputs"], inputs)[0]
        return outputs


def group_by_length(lengths: Counts, token_limit: int) -> Iterator[Counts]:
    """Row numbers of equally long sentences, which need no padding, a limited number at a time."""
    order = np.argsort(lengths, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
        step = max(1, token_limit // lengths[rows[0]])
        yield from (rows[first : first + step] for first in range(0, len(rows), step))


def word_features(tokens: Integers, lengths: Counts, vocabulary_size: int) -> Counts:
    """For each token, the number of its word and that of its pairing with the word before."""
    words = tokens.astype(np.uint32) // CASES
    before = np.roll(words, 1)
    before[np.cumsum(lengths) - lengths] = vocabulary_size
    mixed = (before * np.uint32(vocabulary_size) + words) * np.uint32(0x9E3779B1)  # Knuth's hash
    return np.stack([words, vocabulary_size + (mixed >> (32 - PAIR_BITS))]).astype(np.int64)


def pool_opinions(opinions: Floats, counts: Counts, position_weights: Floats) -> Floats:
    """Each review's weighted means of its sentences' opinions.

    A sentence gives several opinions, then how much each should count. The first and the last
    sentence count extra, and one neutral opinion is added so that a single word is no certainty.
    """
    values, emphasis = np.split(opinions.copy(), 2, axis=1)
    starts = np.cumsum(counts) - counts
    emphasis[starts] += position_weights[0]
    emphasis[starts + counts - 1] += position_weights[1]
    weights = np.exp(emphasis.clip(-20, 20))
    means: Floats = _sum_runs(weights * values, counts) / (1 + _sum_runs(weights, counts))
    return means


class Model:
    def __init__(self, folder: Path) -> None:
        vocabulary = (folder / VOCABULARY_FILE).read_text(encoding="utf-8").split()
        self._tokenizer = Tokenizer(vocabulary)
        self._network = Network((folder / NETWORK_FILE).read_bytes())
        with np.load(folder / STARS_FILE) as arrays:
            self._stars: dict[str, Floats] = {
                name: arrays[name].astype(np.float32) for name in arrays
            }

    def read(
        self, sentences: Sequence[str], counts: Sequence[int] | npt.NDArray[np.integer]
    ) -> Reading:
        counts = np.asarray(counts, np.int64)
        if counts.sum() != len(sentences) or (counts < 1).any():
            raise ValueError(f"counts must be positive and add up to {len(sentences)} sentences")
        scores = np.empty((len(sentences), len(REACTIONS)), np.float32)
        opinions = np.empty((len(sentences), self._stars["positions"].size), np.float32)
        word_sums = np.empty(len(sentences), np.float32)
        lengths = np.empty(len(sentences), np.int64)
        for first in range(0, len(sentences), _SENTENCES_PER_PASS):
            part = slice(first, first + _SENTENCES_PER_PASS)
            tokens, lengths[part] = self._tokenizer.encode(sentences[part])
            outputs = self._network.run(tokens, lengths[part])
            scores[part] = 0.5 + 0.5 * np.tanh(0.5 * outputs[:, : len(REACTIONS)])
            opinions[part] = outputs[:, len(REACTIONS) :]
            features = word_features(tokens, lengths[part], self._tokenizer.size)
            word_sums[part] = _sum_runs(self._stars["words"][features].sum(0), lengths[part])
        return Reading(scores, *self._judge(opinions, word_sums, lengths, counts))

    def _judge(
        self, opinions: Floats, word_sums: Floats, lengths: Counts, counts: Counts
    ) -> tuple[Floats, Floats]:
        wording = _sum_runs(word_sums, counts) / np.sqrt(_sum_runs(lengths, counts))
        evidence = np.column_stack([
            pool_opinions(opinions, counts, self._stars["positions"]), wording.astype(np.float32)
        ])  # fmt: skip
        # Not a matrix product, whose rounding depends on the number of rows.
        liking = (evidence * self._stars["evidence"]).sum(1, keepdims=True)
        steps = 0.5 + 0.5 * np.tanh(0.5 * (liking - self._stars["cuts"]))
        return np.tanh(0.25 * (liking[:, 0] - self._stars["boundary"])), 1 + steps.sum(1)


def _sum_runs(values: Floats | Counts, counts: Counts) -> Floats:
    sums: Floats = np.add.reduceat(values, np.cumsum(counts) - counts, dtype=np.float32)
    return sums


def _plain(text: str) -> str:
    return text.translate(_PLAIN_MARKS).replace("…", "...")


@cache
def _shipped_model() -> Model:
    return Model(WEIGHTS)
