"""TextBlob's polarity and subjectivity of the cleaned words."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from bookemo.scoring.classes import class_of_sign
from bookemo.text.cleaning import all_words, without_stop_words
from bookemo.text.words import Words

#: TextBlob carries "not" and "really" over unknown words up to this long, and no further.
_SMALL_WORD = 2


def score_polarity(words: Words) -> pa.Table:
    """Exactly what `TextBlob(" ".join(words)).sentiment` gives for each text."""
    analyser = _analyser()
    words = _that_matter(words, analyser)
    # Its emoticon search is slow and cannot match a number, so digits become unknown letters.
    vocabulary = [
        (word if word.isalpha() or word in analyser else "q" * len(word), None)
        for word in words.vocabulary
    ]
    flat = list(map(vocabulary.__getitem__, words.numbers.tolist()))
    scores = np.zeros((len(words), 2))
    for text, (start, end) in enumerate(pairwise(words.offsets.tolist())):
        if found := analyser.assessments(flat[start:end]):
            _, polarities, subjectivities, _ = zip(*found, strict=True)
            scores[text] = sum(polarities) / len(found), sum(subjectivities) / len(found)
    # Rounding clears the dust of sums such as 0.1 + 0.2 - 0.3, which would decide the class.
    polarity, subjectivity = scores.round(12).T + 0.0
    return pa.table(
        {
            "polarity": polarity,
            "subjectivity": subjectivity,
            "polarity_class": class_of_sign(polarity),
        }
    )


def polarity_of(texts: Sequence[str]) -> list[float]:
    words = without_stop_words(all_words(pa.array(texts, pa.string())))
    polarities: list[float] = score_polarity(words)["polarity"].to_pylist()
    return polarities


def _that_matter(words: Words, analyser: Any) -> Words:
    """TextBlob spends most of its time on unknown words, which only end a negation or an adverb.

    So one is kept only where it follows one of those, or a small word that might carry one.
    """
    carries = np.array(
        [
            len(word) <= _SMALL_WORD or word in analyser.negations or "RB" in analyser.get(word, ())
            for word in words.vocabulary
        ],
        dtype=bool,
    )[words.numbers]
    is_known = np.array([word in analyser for word in words.vocabulary], dtype=bool)
    return words.where(is_known[words.numbers] | carries | np.roll(carries, 1))


@cache
def _analyser() -> Any:
    from textblob.en import sentiment

    class Loaded(dict[str, Any]):
        """TextBlob's method over a plain dict: its own asks at each look-up if it has loaded."""

        assessments = type(sentiment).assessments

    loaded = Loaded(sentiment.items())
    vars(loaded).update(vars(sentiment))
    return loaded
