"""Every method, each a small module behind `base.Method`."""

from collections.abc import Sequence
from pathlib import Path

from bookemo.errors import InputError
from bookemo.evaluation.methods.base import Majority, Method
from bookemo.evaluation.methods.naive_bayes import NaiveBayes
from bookemo.evaluation.methods.pretrained import Bookemo, Lexicon, TextBlob
from bookemo.evaluation.methods.selected_words import selected_word_methods
from bookemo.evaluation.methods.sentiwordnet import SentiWordNet, WordScores
from bookemo.evaluation.methods.tuned import Tuned

#: One of each family, for when there are dozens of labels to evaluate one by one.
SHORT_LIST = ("bookemo", "words-and-bookemo", "naive-bayes-1gram", "vote-chi2")


def choose_methods(names: Sequence[str] = (), sentiwordnet: Path | None = None) -> list[Method]:
    """The methods with these names, or every one. "naive-bayes" names its whole family."""
    words = WordScores(sentiwordnet) if sentiwordnet else None
    methods = [
        Bookemo(),
        Tuned(uses_model=True),
        Tuned(uses_model=False),
        TextBlob(),
        Lexicon(),
        *(NaiveBayes(n, keeps_stop_words=keeps) for n in (1, 2, 3) for keeps in (True, False)),
        SentiWordNet(words, per_sentence=True),
        SentiWordNet(words, per_sentence=False),
        *selected_word_methods("chi2"),
        *selected_word_methods("tfidf"),
        Majority(),
    ]
    chosen = [method for name in names or ["all"] for method in _named(name, methods)]
    return list(dict.fromkeys(chosen))


def _named(name: str, methods: list[Method]) -> list[Method]:
    wanted = name.strip().lower().replace("_", "-")
    exact = [method for method in methods if wanted in (method.name, "all")]
    if found := exact or [method for method in methods if method.name.startswith(wanted + "-")]:
        return found
    known = ", ".join(method.name for method in methods)
    raise InputError(f"There is no method {name!r}. Choose from: {known}.")
