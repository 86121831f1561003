"""From a book's description to its genres: the decision tree of "Finding Relationships and
Similarities Within Books", and a linear model to set beside it.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Self

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.tree import DecisionTreeClassifier

from bookemo.evaluation.comparison import FOLD_COUNT, Result, fold_numbers, folds_needed
from bookemo.evaluation.corpus import Floats, Rows
from bookemo.evaluation.metrics import Marks, precision_recall_f1, proportion
from bookemo.sources.genres import genre_key

#: These three keep a fit to seconds. A genre with fewer books than the last is not learnt.
MAX_TRAINING_BOOKS = 5000
MAX_GENRES = 30
MIN_BOOKS_PER_GENRE = 5
_MAX_DESCRIPTION_LENGTH = 2000
_MAX_WORDS = 20_000
#: The paper grows its tree in full. With this many leaves it is no less accurate, and readable.
_MAX_LEAVES = 60
_LIKELY = 0.5
#: Below this, guesses of Google Books' categories were wrong more often than right.
_WORTH_STORING = 0.4
#: The share of the floor's squared error that a model must remove. Luck seldom removes as much.
_LEAST_GAIN = 0.05


@dataclass(frozen=True)
class GenreExamples:
    descriptions: list[str]
    genres: list[str]
    #: A row for each description and a column for each genre.
    marks: Marks

    @classmethod
    def gather(cls, books: Mapping[str, Sequence[str]], seed: int) -> Self:
        """From each distinct description's genres. Books with only rare genres stay in, as they
        are among those to be predicted too, and count as errors.
        """
        texts = sorted(books)
        chosen = np.random.default_rng(seed).permutation(len(texts))[:MAX_TRAINING_BOOKS]
        words_of = _vectoriser(CountVectorizer).build_analyzer()
        descriptions = [texts[at] for at in chosen if words_of(texts[at])]
        written = Counter(name for text in descriptions for name in books[text])
        spellings = {genre_key(name): name for name, _ in reversed(written.most_common())}
        given = [sorted({genre_key(name) for name in books[text]}) for text in descriptions]
        counts = Counter(key for keys in given for key in keys).most_common(MAX_GENRES)
        genres = [key for key, count in counts if count >= MIN_BOOKS_PER_GENRE]
        marks = np.array([[genre in keys for genre in genres] for keys in given], dtype=np.bool_)
        return cls(descriptions, [spellings[key] for key in genres], marks)

    @property
    def can_teach(self) -> bool:
        return len(self.genres) > 1

    def part(self, rows: Rows) -> "GenreExamples":
        return GenreExamples(
            [self.descriptions[row] for row in rows], self.genres, self.marks[rows]
        )


class GenreModel:
    """Always the commonest genres: the floor that the others must beat."""

    name = "genre-majority"

    def __init__(self, examples: GenreExamples, seed: int) -> None:
        self.genres = examples.genres
        self.shares = examples.marks.mean(axis=0)

    def likelihoods(self, descriptions: Sequence[str]) -> Floats:
        return np.tile(self.shares, (len(descriptions), 1))

    def rules(self) -> list[str]:
        return []

    def predict(self, descriptions: Sequence[str]) -> list[list[str]]:
        """Each book's genres, likeliest first; none where the description gives too little."""
        likelihoods = self.likelihoods(descriptions)
        # Words that the model does not know leave only the commonest genre, which is no finding.
        says_something = (likelihoods != self.likelihoods([""])).any(axis=1, keepdims=True)
        marks = likely_marks(likelihoods) & (likelihoods >= _WORTH_STORING) & says_something
        return [
            [self.genres[at] for at in np.argsort(-row, kind="stable") if is_marked[at]]
            for row, is_marked in zip(likelihoods, marks, strict=True)
        ]


class GenreTree(GenreModel):
    name = "genre-tree"

    def __init__(self, examples: GenreExamples, seed: int) -> None:
        super().__init__(examples, seed)
        self.words = _vectoriser(CountVectorizer, binary=True)
        self.tree = DecisionTreeClassifier(
            criterion="entropy", max_leaf_nodes=_MAX_LEAVES, random_state=seed
        )
        self.tree.fit(self.words.fit_transform(examples.descriptions), examples.marks)

    def likelihoods(self, descriptions: Sequence[str]) -> Floats:
        leaves: Rows = self.tree.apply(self.words.transform(descriptions))
        return self._node_shares()[leaves]

    def rules(self) -> list[str]:
        """The tree as nested questions. A run of "else if" keeps its long spine flat."""
        tree, words = self.tree.tree_, self.words.get_feature_names_out()
        chosen = likely_marks(self._node_shares())

        def verdict(node: int) -> str:
            genres = ", ".join(self.genres[at] for at in np.flatnonzero(chosen[node]))
            return f"{genres} ({tree.n_node_samples[node]} books)"

        def walk(node: int, indent: str) -> Iterator[str]:
            opener = "if"
            while tree.children_left[node] >= 0:
                question = f'{indent}{opener} "{words[tree.feature[node]]}":'
                present = tree.children_right[node]
                if tree.children_left[present] < 0:
                    yield f"{question} {verdict(present)}"
                else:
                    yield question
                    yield from walk(present, indent + "    ")
                node, opener = tree.children_left[node], "else if"
            yield f"{indent}else: {verdict(node)}"

        return list(walk(0, ""))

    def _node_shares(self) -> Floats:
        # A genre that every book has, or none, has one class and so no second column.
        shares = self.tree.tree_.value[:, :, -1]
        return np.asarray(np.where(self.shares % 1 == 0, self.shares, shares))


class GenreLinear(GenreModel):
    name = "genre-linear"

    def __init__(self, examples: GenreExamples, seed: int) -> None:
        super().__init__(examples, seed)
        self.words = _vectoriser(TfidfVectorizer, sublinear_tf=True)
        self.ridge = Ridge().fit(self.words.fit_transform(examples.descriptions), examples.marks)

    def likelihoods(self, descriptions: Sequence[str]) -> Floats:
        return np.asarray(self.ridge.predict(self.words.transform(descriptions)))


GENRE_MODELS = {model.name: model for model in (GenreLinear, GenreTree, GenreModel)}


def likely_marks(likelihoods: Floats) -> Marks:
    """Each book's likeliest genre, and any other that is more likely than not."""
    is_first = likelihoods.argmax(axis=1, keepdims=True) == np.arange(likelihoods.shape[1])
    return np.asarray(is_first | (likelihoods > _LIKELY))


def compare_genre_models(
    examples: GenreExamples, *, fold_count: int, seed: int, folds_run: int | None = None
) -> list[Result]:
    """Best first. Accuracy is how often the likeliest genre is one of the book's; precision,
    recall and F1 count every pair of book and genre.
    """
    folds = fold_numbers(examples.marks.argmax(axis=1), fold_count, seed)
    splits = [
        (examples.part(np.flatnonzero(folds != fold)), examples.part(np.flatnonzero(folds == fold)))
        for fold in np.unique(folds)[:folds_run]
    ]
    truth = np.concatenate([test.marks for _, test in splits])
    results = []
    for name, model in GENRE_MODELS.items():
        parts = []
        for training, test in splits:
            started = perf_counter()
            fitted = model(training, seed)
            trained = perf_counter()
            parts.append(fitted.likelihoods(test.descriptions))
            speed = len(test.descriptions) / (perf_counter() - trained)
        likelihoods = np.concatenate(parts)
        accuracy = proportion(truth[np.arange(len(truth)), likelihoods.argmax(axis=1)])
        precision, recall, f1 = precision_recall_f1(
            truth, likely_marks(likelihoods), average="micro", seed=seed
        )
        error = float(np.mean((likelihoods - truth) ** 2))
        details = {"labels": examples.genres, "squared_error": error, "rules": fitted.rules()}
        results.append(
            Result(
                name, len(truth), accuracy, precision, recall, f1, speed, trained - started, details
            )
        )
    return sorted(results, key=lambda result: -result.f1.value)


def best_genre_model(examples: GenreExamples, seed: int) -> GenreModel | None:
    """The better of tree and linear model, unless it is no better than always guessing the same."""
    if not examples.can_teach:
        return None
    folds_run = folds_needed(len(examples.descriptions))
    results = compare_genre_models(examples, fold_count=FOLD_COUNT, seed=seed, folds_run=folds_run)
    errors = {result.method: result.details["squared_error"] for result in results}
    best = next(method for method in errors if method != GenreModel.name)
    # Not by F1, which a model that has learnt nothing can raise by naming more genres.
    has_learnt = errors[best] < (1 - _LEAST_GAIN) * errors[GenreModel.name]
    return GENRE_MODELS[best](examples, seed) if has_learnt else None


def _vectoriser(kind: type[CountVectorizer], **options: bool) -> CountVectorizer:
    return kind(
        preprocessor=lambda text: text[:_MAX_DESCRIPTION_LENGTH].lower(),
        stop_words="english",
        max_features=_MAX_WORDS,
        **options,
    )
