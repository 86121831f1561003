"""Synthetic sentences for the teacher to read, made from the labelled ones.

The student can learn its real sentences by heart. These show it the same words after a new subject
or negation, new words in a familiar place, and which part of a long sentence holds the reaction.
"""

import random
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

#: The teacher's time goes by the word, and a short sentence teaches nearly as much as a long one.
MAX_WORDS = 26
MIN_CLAUSE_WORDS = 3
#: Shorter words are mostly grammar, which splicing already varies.
MIN_SWAPPED_LETTERS = 4
SPLICE_SHARE, SWAP_SHARE = 0.55, 0.35
_PAUSE = re.compile(r"[,;:] |(?= (?:but|because|although|which|and I) )")


class Recombiner:
    def __init__(self, texts: Sequence[str], weights: np.ndarray) -> None:
        """`weights` says how often each text should be drawn on."""
        self._sentences = [text.split() for text in texts]
        self._weights = weights
        fillers = defaultdict(set)
        for words in self._sentences:
            for before, word, after in zip(words, words[1:], words[2:], strict=False):
                if len(word) >= MIN_SWAPPED_LETTERS:
                    fillers[before, after].add(word)
        self._fillers = {gap: sorted(words) for gap, words in fillers.items() if len(words) > 2}

    def make(self, count: int, seed: int) -> list[str]:
        """Up to `count` distinct sentences."""
        chance = random.Random(seed)
        drawn = chance.choices(self._sentences, self._weights.tolist(), k=3 * count)
        drawn = [words for words in drawn if len(words) > 2]
        endings = defaultdict(list)
        for words in drawn:
            for position in range(1, len(words) - 1):
                endings[words[position]].append((words, position))
        made = {}
        for words in drawn:
            draw = chance.random()
            if draw < SPLICE_SHARE:
                position = chance.randrange(1, len(words) - 1)
                other, start = chance.choice(endings[words[position]])
                new = words[:position] + other[start:]
            elif draw < SPLICE_SHARE + SWAP_SHARE:
                new = self._swap_words(words, chance)
            else:
                new = chance.choice(_PAUSE.split(" ".join(words))).split()
            if new != words and MIN_CLAUSE_WORDS <= len(new) <= MAX_WORDS:
                made[" ".join(new)] = None
        return list(made)[:count]

    def _swap_words(self, words: list[str], chance: random.Random) -> list[str]:
        """Put for up to two words others that were seen between the same neighbours."""
        gaps = [
            (position, fillers)
            for position in range(1, len(words) - 1)
            if len(words[position]) >= MIN_SWAPPED_LETTERS
            and (fillers := self._fillers.get((words[position - 1], words[position + 1])))
        ]
        swapped = words.copy()
        for position, fillers in chance.sample(gaps, min(2, len(gaps))):
            swapped[position] = chance.choice(fillers)
        return swapped
