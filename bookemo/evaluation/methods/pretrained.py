"""The readings that the lake itself holds: bookemo's model, TextBlob and the emotion word list."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bookemo.evaluation.corpus import Corpus, Floats, Rows
from bookemo.evaluation.examples import Problem
from bookemo.evaluation.labels import LEXICON_EMOTIONS, NONE, POLARITY_SIGNS, Kind, Labels
from bookemo.evaluation.methods.base import Method, Predictor
from bookemo.tables.reactions import EMOTION_CLASSES, REACTION_THRESHOLD

Reading = Callable[[Corpus, Rows], Floats]
_MIDDLE_STAR, _STAR_RANGE = 3, 2
#: Smaller than any real difference between two readings.
_TIE_BREAK = 1e-9


@dataclass(frozen=True)
class Scale:
    """Holds a reading from -1 to 1 to polarities by its sign, or to the nearest star."""

    read: Reading
    problem: Problem

    def margins(self, corpus: Corpus, rows: Rows) -> Floats:
        values, labels = self.read(corpus, rows)[:, None], self.problem.labels
        if labels.kind is Kind.STARS:
            stars = np.array([int(star) for star in labels.meanings])
            margins = -np.abs(_MIDDLE_STAR + _STAR_RANGE * values - stars)
        else:
            signs = np.array([POLARITY_SIGNS[name] for name in labels.meanings])
            margins = values * signs + ((values == 0) & (signs == 0))
        return _break_ties(margins, self.problem)


@dataclass(frozen=True)
class Strongest:
    """The label whose columns are highest, or "none" if that is a label and all are weak."""

    columns: Callable[[str], list[str]]
    problem: Problem

    def margins(self, corpus: Corpus, rows: Rows) -> Floats:
        strengths = np.column_stack(
            [
                np.full(len(rows), REACTION_THRESHOLD - 2 * _TIE_BREAK)
                if meaning == NONE
                else corpus.numbers(self.columns(meaning), rows).sum(axis=1)
                for meaning in self.problem.labels.meanings
            ]
        )
        return _break_ties(strengths, self.problem)


class Pretrained(Method):
    learns = False
    kinds: tuple[Kind, ...] = (Kind.POLARITY, Kind.STARS)

    def objection(self, labels: Labels) -> str | None:
        if labels.kind in self.kinds:
            return None
        return f"made for {', '.join(self.kinds[:-1])} or {self.kinds[-1]}, not for {labels.kind}"


class Bookemo(Pretrained):
    name = "bookemo"
    kinds = (Kind.POLARITY, Kind.STARS, Kind.EKMAN, Kind.REACTIONS)

    def fit(self, problem: Problem, seed: int) -> Predictor:
        labels = problem.labels
        if labels.kind is Kind.EKMAN:
            return Strongest(lambda emotion: [f"ekman_{emotion}"], problem)
        if labels.kind is Kind.REACTIONS:
            return Strongest(lambda reaction: [reaction], problem)
        if labels.kind is Kind.STARS:
            return Scale(_predicted_stars, problem)
        return Scale(_sentiment_class if NONE in labels.meanings else _column("sentiment"), problem)


class TextBlob(Pretrained):
    name = "textblob"

    def fit(self, problem: Problem, seed: int) -> Predictor:
        return Scale(_column("polarity"), problem)


class Lexicon(Pretrained):
    """The paper's emotion words, by the balance of its positive and negative classes."""

    name = "lexicon"
    kinds = (Kind.POLARITY, Kind.STARS, Kind.EKMAN)

    def fit(self, problem: Problem, seed: int) -> Predictor:
        if problem.labels.kind is Kind.EKMAN:
            return Strongest(
                lambda ekman: [f"lexicon_{e}" for e in LEXICON_EMOTIONS[ekman]], problem
            )
        return Scale(_lexicon_class, problem)


def _break_ties(margins: Floats, problem: Problem) -> Floats:
    """Where a reading says nothing, the answer is the label that was commoner in training."""
    return np.asarray(margins + _TIE_BREAK * problem.counts / problem.counts.sum())


def _column(name: str) -> Reading:
    return lambda corpus, rows: corpus.numbers([name], rows)[:, 0]


def _signs(corpus: Corpus, column: str, rows: Rows) -> Floats:
    classes = corpus.scores[column].take(rows).to_pylist()
    return np.array([POLARITY_SIGNS.get(name, 0) for name in classes], dtype=np.float64)


def _sentiment_class(corpus: Corpus, rows: Rows) -> Floats:
    return _signs(corpus, "sentiment_class", rows) * np.abs(_column("sentiment")(corpus, rows))


def _predicted_stars(corpus: Corpus, rows: Rows) -> Floats:
    stars = _column("predicted_stars")(corpus, rows)
    return np.where(stars > 0, (stars - _MIDDLE_STAR) / _STAR_RANGE, 0)


def _lexicon_class(corpus: Corpus, rows: Rows) -> Floats:
    counts = {
        name: corpus.numbers([f"lexicon_{emotion}" for emotion in emotions], rows).sum(axis=1)
        for name, emotions in EMOTION_CLASSES.items()
    }
    balance = (counts["positive"] - counts["negative"]) / np.maximum(sum(counts.values()), 1)
    return np.asarray(_signs(corpus, "lexicon_class", rows) * np.abs(balance))
