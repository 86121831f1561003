"""The paper's Algorithm 2: count every word, or phrase, whose stem is in the lexicon."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from bookemo.scoring.classes import class_of_sign
from bookemo.scoring.lexicon import Lexicon
from bookemo.tables.reactions import EMOTION_CLASSES, EMOTIONS, LEXICON_COLUMNS
from bookemo.text.cleaning import stop_words, words_of
from bookemo.text.words import Words

Counts = npt.NDArray[np.int32]


def count_emotions(words: Words, lexicon: Lexicon) -> pa.Table:
    """`words` still has its stop words, which count only inside a phrase."""
    counts = _matcher(lexicon).count(words)
    positive, negative, neutral = (
        counts[:, [EMOTIONS.index(name) for name in names]].sum(axis=1)
        for names in EMOTION_CLASSES.values()
    )
    lead = np.where(np.maximum(positive, negative) > neutral, positive - negative, 0)
    columns = dict(zip(LEXICON_COLUMNS, np.ascontiguousarray(counts.T), strict=True))
    return pa.table(columns | {"lexicon_class": class_of_sign(lead)})


class _Matcher:
    def __init__(self, lexicon: Lexicon) -> None:
        stem = _stemmer()
        #: Stems are numbered from 1; 0 stands for any that the lexicon lacks.
        self._numbers: dict[str, int] = {}
        entries = defaultdict(set)
        for phrase, emotion in lexicon:
            stems = [stem(word) for chunk in phrase.split() for word in words_of(chunk)]
            key = tuple(self._numbers.setdefault(s, len(self._numbers) + 1) for s in stems)
            entries[key].add(EMOTIONS.index(emotion))
        self._size = len(self._numbers) + 1
        self._singles = np.zeros((self._size, len(EMOTIONS)), dtype=bool)
        self._phrases = {key: sorted(found) for key, found in entries.items() if len(key) > 1}
        self._longest = max(map(len, entries))
        for key, found in entries.items():
            if len(key) == 1:
                self._singles[key[0], sorted(found)] = True
        self._openings = np.array([key[0] * self._size + key[1] for key in self._phrases], np.int64)

    def count(self, words: Words) -> Counts:
        stem, stops = _stemmer(), stop_words()
        each = (word if word.isdigit() else stem(word) for word in words.vocabulary)
        known = np.array([self._numbers.get(stemmed, 0) for stemmed in each], np.int32)
        counts_alone = self._singles[known].any(axis=1)
        counts_alone &= np.array([word not in stops for word in words.vocabulary], dtype=bool)
        stems, is_counted = known[words.numbers], counts_alone[words.numbers]
        counts = np.zeros((len(words), len(EMOTIONS)), np.int32)
        for text, start, phrase in self._find_phrases(words, stems):
            counts[text, self._phrases[phrase]] += 1
            is_counted[start : start + len(phrase)] = False
        positions = np.flatnonzero(is_counted)
        hits, emotions = np.nonzero(self._singles[stems[positions]])
        np.add.at(counts, (words.text_of(positions)[hits], emotions), 1)
        return counts

    def _find_phrases(self, words: Words, stems: Counts) -> list[tuple[int, int, tuple[int, ...]]]:
        """From left to right, the longest at each place."""
        starts = np.flatnonzero((stems[:-1] > 0) & (stems[1:] > 0))
        pairs = stems[starts].astype(np.int64) * self._size + stems[starts + 1]
        starts = starts[np.isin(pairs, self._openings)]
        found, taken = [], 0
        for start, text in zip(starts.tolist(), words.text_of(starts).tolist(), strict=True):
            ahead = tuple(
                stems[start : min(start + self._longest, words.offsets[text + 1])].tolist()
            )
            for length in range(len(ahead) if start >= taken else 0, 1, -1):
                if ahead[:length] in self._phrases:
                    found.append((text, start, ahead[:length]))
                    taken = start + length
                    break
        return found


@lru_cache(maxsize=2)
def _matcher(lexicon: Lexicon) -> _Matcher:
    return _Matcher(lexicon)


@cache
def _stemmer() -> Callable[[str], str]:
    from nltk.stem.snowball import EnglishStemmer

    return lru_cache(maxsize=2**17)(EnglishStemmer().stem)
