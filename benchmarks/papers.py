"""Our figure for each that the five papers publish, on the nearest data that we have.

    python -m benchmarks.papers [PART...] [--data FOLDER] [--model-only] [--update docs/papers.md]

Each row is printed under the name that it has in docs/papers.md.
"""

import argparse
import csv
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from threadpoolctl import threadpool_limits

from bookemo.evaluation.comparison import FOLD_COUNT, Result
from bookemo.evaluation.corpus import Corpus
from bookemo.evaluation.evaluate import evaluate
from bookemo.evaluation.examples import Examples
from bookemo.evaluation.genre_models import GenreExamples, compare_genre_models
from bookemo.evaluation.judgements import Judgements
from bookemo.evaluation.label_files import read_genres
from bookemo.evaluation.metrics import Estimate, precision_recall_f1
from bookemo.tables.reactions import ABSORPTION_ABSENT, ABSORPTION_PRESENT, REACTION_THRESHOLD
from bookemo.text.markup import to_plain
from training.corpus import STAR_TEST_PERCENT, text_key

#: The methods whose figures change with the weights of bookemo's model.
MODEL_METHODS = ("bookemo", "words-and-bookemo")
Rows = Iterator[tuple[str, str]]


def polarity(data: Path, model_only: bool) -> Rows:
    pairs = [
        (line.strip(), label)
        for label in ("pos", "neg")
        for line in _lines(data / f"benchmarks/polarity/rt-polarity.{label}")
    ]
    others = () if model_only else ("naive-bayes", "sentiwordnet", "textblob", "words")
    comparison = evaluate(
        _examples(pairs),
        method_names=MODEL_METHODS + others,
        sentiwordnet=None if model_only else data / "lexicons/SentiWordNet.tsv",
    )
    return _rows(comparison.results)


def ekman(data: Path, model_only: bool) -> Rows:
    training, test = (_examples(goemotions(data, split)) for split in ("train", "test"))
    return _rows(evaluate(training, test=test, method_names=MODEL_METHODS * model_only).results)


def goemotions(data: Path, split: str) -> Iterator[tuple[str, str]]:
    """The comments whose labels all fall under one of Ekman's emotions, or under neutral."""
    folder = data / "benchmarks/goemotions"
    names = _lines(folder / "labels.txt")
    groups = json.loads((folder / "ekman_mapping.json").read_text())
    emotions = {name: group.removesuffix("_ek") for group in groups for name in groups[group]}
    for line in _lines(folder / f"{split}.tsv"):
        text, numbers, _ = line.split("\t")
        if len(labels := {emotions[names[int(n)]] for n in numbers.split(",")}) == 1:
            yield text, labels.pop()


def genres(data: Path, model_only: bool) -> Rows:
    if not model_only:
        books = read_genres([data / "books/google_7k.csv"], genres="categories")
        examples = GenreExamples.gather(books, seed=0)
        yield from _rows(compare_genre_models(examples, fold_count=FOLD_COUNT, seed=0))


def absorption(data: Path, model_only: bool) -> Rows:
    """Whether a sentence speaks of absorption at all, at the rate at which reviews really do."""
    rows = csv.DictReader(
        _lines(data / "labels/sentences.tsv"), delimiter="\t", quoting=csv.QUOTE_NONE
    )
    test = [row for row in rows if (row["split"], row["sample"]) == ("dev", "random")]
    corpus, everything = Corpus([row["text"] for row in test]), np.arange(len(test))
    scores = corpus.numbers(ABSORPTION_PRESENT + ABSORPTION_ABSENT, everything)
    truth = np.array([["absorption_" in row["labels"]] for row in test])
    predicted = scores.max(axis=1, keepdims=True) >= REACTION_THRESHOLD
    f1 = precision_recall_f1(truth, predicted, average="macro", seed=0)[2]
    yield "F1 on sentences that speak of absorption", _cell(f1)


def stars(data: Path, model_only: bool) -> Rows:
    """On the reviews that the model never saw."""
    rows = pq.read_table(data / "reviews/goodreads_no_book.parquet").to_pylist()
    reviews = {to_plain(row["review_text"]).text: row["rating"] for row in rows}
    corpus = Corpus([text for text in reviews if int(text_key(text), 16) % 100 < STAR_TEST_PERCENT])
    is_english = corpus.scores["sentiment"].is_valid()
    ratings = np.array([reviews[text] for text in corpus.texts])[is_english.to_numpy()]
    yield "English reviews", f"{len(ratings):,}"
    classes = {
        name: corpus.scores[f"{column}_class"].filter(is_english).to_numpy()
        for name, column in (
            ("TextBlob", "polarity"),
            ("word list", "lexicon"),
            ("model", "sentiment"),
        )
    }
    shares = [np.mean(classes["TextBlob"] == name) for name in ("positive", "negative", "neutral")]
    yield "Positive, negative and neutral by TextBlob", ", ".join(f"{s:.0%}" for s in shares)
    both = np.mean(classes["word list"][classes["TextBlob"] == "negative"] == "negative")
    yield "Negative by TextBlob, and by the word list too", f"{both:.0%}"
    for name, given in classes.items():
        wrong = np.mean(given[np.isin(ratings, (1, 2))] == "positive")
        yield f"1 or 2 stars called positive: {name}", f"{wrong:.0%}"
        wrong = np.mean(given[ratings >= 4] == "negative")
        yield f"4 or 5 stars called negative: {name}", f"{wrong:.0%}"


PARTS: dict[str, Callable[[Path, bool], Rows]] = {
    part.__name__: part for part in (stars, polarity, ekman, genres, absorption)
}


def updated(page: str, part: str, rows: dict[str, str]) -> str:
    """The page with new figures in the first table after the part's command."""

    def update(row: re.Match[str]) -> str:
        return f"| {row[1]} |{row[2]}| {rows[row[1]]} |" if row[1] in rows else row[0]

    table = re.search(rf"benchmarks\.papers {part}\b[^|]*((?:\|.*\n)+)", page)
    if table is None:
        raise SystemExit(f"The page has no table after `benchmarks.papers {part}`.")
    lines = re.sub(r"(?m)^\| ([^|]*) \|([^|]*)\|.*\|$", update, table[1])
    return page[: table.start(1)] + lines + page[table.end(1) :]


def _lines(path: Path) -> list[str]:
    return path.read_text("utf-8", errors="replace").strip("\n").split("\n")


def _examples(pairs: Iterable[tuple[str, str]]) -> Examples:
    judgements = Judgements("the benchmark")
    for text, label in pairs:
        judgements.add(text, "", label)
    return Examples.from_judgements(judgements)


def _rows(results: list[Result]) -> Rows:
    for result in results:
        yield f"`{result.method}`", f"{_cell(result.accuracy)} | {result.f1.value:.3f}"


def _cell(estimate: Estimate) -> str:
    return f"{estimate.value:.3f} ({estimate.low:.3f}-{estimate.high:.3f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--data", type=Path, default=os.environ.get("BOOKEMO_TEST_DATA"))
    parser.add_argument("--model-only", action="store_true", help="skip what no weights affect")
    parser.add_argument("--update", type=Path, metavar="PAGE", help="write the figures into it")
    options = parser.parse_args()
    if options.data is None or set(options.parts) - PARTS.keys():
        parser.error(f"name the data folder with --data, and parts among {', '.join(PARTS)}")
    for part in options.parts or PARTS:
        with threadpool_limits(1):
            rows = dict(PARTS[part](options.data, options.model_only))
        print(part, *(f"  {name:50} {cells}" for name, cells in rows.items()), sep="\n", flush=True)
        if options.update:
            options.update.write_text(
                updated(options.update.read_text("utf-8"), part, rows), "utf-8"
            )


if __name__ == "__main__":
    main()
