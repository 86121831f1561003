"""SentiWordNet with parts of speech and negation, from "Detection of Sentiment in Web Content"."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from statistics import fmean

import numpy as np

from bookemo.errors import InputError
from bookemo.evaluation.corpus import NEGATIONS, Corpus, Floats, Rows, tokenise
from bookemo.evaluation.examples import Problem
from bookemo.evaluation.labels import Labels
from bookemo.evaluation.methods.base import Predictor
from bookemo.evaluation.methods.pretrained import Pretrained, Scale
from bookemo.text.sentences import sentence_spans

#: The paper flips a word up to this many places before or after a negation, within its sentence.
NEGATION_WINDOW = 4
_PARTS_OF_SPEECH = {"JJ": "a", "RB": "r", "NN": "n", "VB": "v"}
_CACHED_STEMS = 100_000


class WordScores:
    """Each word's mean score over its senses, by part of speech.

    Stems stand in for WordNet's lemmas, which would need a download.
    """

    def __init__(self, path: Path) -> None:
        from nltk.stem.snowball import EnglishStemmer
        from textblob.en import parser

        self._tag = parser.find_tags
        self._stem = lru_cache(_CACHED_STEMS)(EnglishStemmer().stem)
        senses = defaultdict(list)
        for word, part, score in _read_senses(path):
            senses[word, part].append(score)
        if not senses:
            raise InputError(f"{path} holds no SentiWordNet entries. Name the SentiWordNet 3 file.")
        self._words = {entry: fmean(scores) for entry, scores in senses.items()}
        self._stems = {
            (self._stem(word), part): score
            for (word, part), score in sorted(self._words.items(), key=lambda e: -len(e[0][0]))
            if word.isalpha()
        }

    def sentence(self, text: str) -> float:
        tokens = [token for token in tokenise(text) if token[0].isalnum()]
        total = 0.0
        for at, (word, tag) in enumerate(self._tag(tokens)):
            part = _PARTS_OF_SPEECH.get(tag[:2])
            if part is None or word in NEGATIONS:
                continue
            score = self._words.get((word, part)) or self._stems.get((self._stem(word), part), 0)
            window = tokens[max(0, at - NEGATION_WINDOW) : at + NEGATION_WINDOW + 1]
            total += score if NEGATIONS.isdisjoint(window) else -score
        return total


class SentiWordNet(Pretrained):
    """Per sentence, each sentence has one vote. Per review, all the words' scores are added."""

    def __init__(self, words: WordScores | None, *, per_sentence: bool) -> None:
        self.name = "sentiwordnet-" + ("sentence" if per_sentence else "review")
        self.words = words
        self.per_sentence = per_sentence

    def objection(self, labels: Labels) -> str | None:
        missing = "no file of words was named with --sentiwordnet"
        return super().objection(labels) or (None if self.words else missing)

    def fit(self, problem: Problem, seed: int) -> Predictor:
        return Scale(self.read, problem)

    def read(self, corpus: Corpus, rows: Rows) -> Floats:
        return np.array([self._read_text(corpus.texts[row]) for row in rows])

    def _read_text(self, text: str) -> float:
        if self.words is None:
            raise InputError("SentiWordNet has no words. Name its file with --sentiwordnet.")
        scores = [self.words.sentence(text[start:end]) for start, end in sentence_spans(text)]
        return float(np.sign(scores).mean() if self.per_sentence else np.tanh(sum(scores)))


def _read_senses(path: Path) -> Iterator[tuple[str, str, float]]:
    """Reads the original file, and its flattening to term, valence, score and part of speech."""
    try:
        lines = path.read_text("utf-8-sig", errors="replace").splitlines()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from error
    for number, line in enumerate(lines, 1):
        fields = line.strip().split("\t")
        if not fields[0] or fields[0].startswith("#") or fields[:2] == ["term", "valence"]:
            continue
        try:
            if len(fields) == 4:
                yield fields[0].lower(), fields[3], float(fields[2])
            else:
                part, _, positive, negative, terms, *_ = fields
                for term in terms.lower().split():
                    yield term.partition("#")[0], part, float(positive) - float(negative)
        except ValueError as error:
            raise InputError(
                f"{path}, line {number} is not a SentiWordNet entry. Name the SentiWordNet 3 file, "
                "or a tab-separated one of term, valence, score and part of speech."
            ) from error
