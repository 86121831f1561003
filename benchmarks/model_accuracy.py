"""Score the shipped model on data that it was neither trained nor tuned on.

python -m benchmarks.model_accuracy DATA
"""

import argparse
import csv
import os
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, precision_recall_fscore_support, roc_auc_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline

from bookemo.scoring import model
from bookemo.tables.reactions import (
    ABSORPTION_PRESENT,
    ASPECTS,
    FEELINGS,
    REACTION_THRESHOLD,
    REACTIONS,
)
from training.corpus import label_matrix, list_sentences, read_labels, read_reviews, split_sentences

RESAMPLES = 300
HEADLINE = ("feelings", "absorbed", "aspects", "four dimensions")
GOEMOTIONS = {
    "feeling_delight": ["joy", "love"],
    "feeling_awe": ["admiration"],
    "feeling_amusement": ["amusement"],
    "feeling_sadness": ["sadness", "grief"],
    "feeling_fear": ["fear"],
    "feeling_surprise": ["surprise"],
    "feeling_anger": ["anger", "annoyance"],
    "feeling_disgust": ["disgust"],
    "feeling_confusion": ["confusion"],
    "feeling_disappointment": ["disappointment"],
}
TITLES = (
    "Misery", "Pride and Prejudice", "The Hate U Give", "The Joy Luck Club", "Great Expectations",
    "Fear and Loathing in Las Vegas", "The Sound and the Fury", "Bleak House", "Lovely War",
    "A Heartbreaking Work of Staggering Genius", "The Sorrows of Young Werther", "Harry Potter",
)  # fmt: skip
TITLE_FRAMES = (
    "I read {} last winter.", "{} was first published in hardback.", "My sister lent me {}.",
    "This is my review of {}.", "{} is set in a small town.", "We picked {} for our book club.",
)  # fmt: skip


def read_reviews_whole(sentences: Iterable[list[str]]) -> tuple[np.ndarray, model.Reading]:
    """Each review's strongest score for each reaction, and the reading behind it."""
    sentences = list(sentences)
    counts = np.array([len(review) for review in sentences])
    reading = model.read([sentence for review in sentences for sentence in review], counts)
    return np.maximum.reduceat(reading.sentence_scores, counts.cumsum() - counts), reading


def find_reactions(texts: Iterable[str]) -> np.ndarray:
    """Labelled sentences go through the splitter again, as they would if a user gave them."""
    return read_reviews_whole(map(split_sentences, texts))[0] >= REACTION_THRESHOLD


def columns(names: Iterable[str]) -> list[int]:
    return [REACTIONS.index(name) for name in names]


def f1(truth: np.ndarray, found: np.ndarray) -> np.ndarray:
    return 2 * (truth & found).sum(0) / np.maximum(truth.sum(0) + found.sum(0), 1)


def headline(truth: np.ndarray, found: np.ndarray) -> np.ndarray:
    each, absorbed = f1(truth, found), columns(ABSORPTION_PRESENT)
    return np.array([
        each[columns(FEELINGS)].mean(), f1(truth[:, absorbed].any(1), found[:, absorbed].any(1)),
        each[columns(ASPECTS)].mean(), each[absorbed].mean(),
    ])  # fmt: skip


def with_margins(measure: Callable[..., np.ndarray], *arrays: np.ndarray) -> list[str]:
    """Each figure with half the width of its 95% bootstrap interval."""
    draws = np.random.default_rng(0).integers(len(arrays[0]), size=(RESAMPLES, len(arrays[0])))
    spread = np.std([measure(*(array[rows] for array in arrays)) for rows in draws], axis=0)
    return [f"{x:.3f} ± {1.96 * s:.3f}" for x, s in zip(measure(*arrays), spread, strict=True)]


def show(title: str, rows: dict[str, list[object]], names: list[str]) -> None:
    table = pd.DataFrame.from_dict(rows, orient="index", columns=names)
    print(f"\n{title}\n{table.to_string(float_format='{:.2f}'.format)}")


def report_reactions(labels: pd.DataFrame) -> None:
    truth, found = label_matrix(labels) > 0, find_reactions(labels["text"])
    is_taught, is_dev = (labels["split"] == "train").to_numpy(), labels["split"] == "dev"
    is_drawn = (labels["split"] == "books") & (labels["sample"] != "rest")
    is_long, is_given = (is_drawn & (labels["origin"] == origin) for origin in ("ours", "given"))
    baseline = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True),
        OneVsRestClassifier(
            LogisticRegression(C=3, solver="liblinear", tol=1e-3, class_weight="balanced")
        ),
    )
    guessed = baseline.fit(labels["text"][is_taught], truth[is_taught]).predict(labels["text"]) > 0
    parts = {
        "dev": (is_dev, found),
        "dev, TF-IDF": (is_dev, guessed),
        "held-out books": (is_long, found),
        "held-out books, TF-IDF": (is_long, guessed),
        "held-out books, the data folder's labels": (is_given, found),
        "the same, TF-IDF": (is_given, guessed),
    }
    rows = {
        name: [part.sum(), *with_margins(headline, truth[part], answers[part])]
        for name, (part, answers) in parts.items()
    }
    show("F1", rows, ["sentences", *HEADLINE])

    both = is_dev | is_long
    precision, recall, _, support = precision_recall_fscore_support(
        truth[both], found[both], zero_division=0
    )
    each = support, precision, recall, *(f1(truth[part], found[part]) for part in (is_dev, is_long))
    rows = {name: [figures[column] for figures in each] for column, name in enumerate(REACTIONS)}
    show("Dev and held-out books", rows, ["examples", "precision", "recall", "F1 dev", "F1 books"])


def report_whole_reviews(sentences: pd.DataFrame, labels: pd.DataFrame) -> None:
    """All that the held-out books' reviews say, but for stock sentences that training also saw."""
    labelled = labels.loc[labels["split"] == "books", ["key", "labels"]].drop_duplicates("key")
    rows = sentences[sentences["split"] == "books"].merge(labelled, on="key")
    truth, found = label_matrix(rows) > 0, find_reactions(rows["text"])
    by_review = [pd.DataFrame(x).groupby(rows["review"]).any().to_numpy() for x in (truth, found)]
    figures = {
        name: [len(pair[0]), *with_margins(headline, *pair), *(x.sum() for x in pair)]
        for name, pair in {"by sentence": (truth, found), "by review": by_review}.items()
    }
    show("Whole reviews of the held-out books", figures, ["rows", *HEADLINE, "labelled", "found"])
    print(
        f"False alarms for one reaction in one sentence {found[~truth].mean():.2%}; "
        f"sentences without a label that get one {found[~truth.any(1)].any(1).mean():.1%}"
    )


def report_titles() -> None:
    found = find_reactions(frame.format(title) for title in TITLES for frame in TITLE_FRAMES)
    print(
        f"Synthetic neutral sentences naming a title: {found.any(1).sum()} of {len(found)} marked"
    )


def report_stars(reviews: pd.DataFrame) -> None:
    def measure(stars: np.ndarray, sentiment: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        balanced = balanced_accuracy_score(stars[stars != 3] > 3, sentiment[stars != 3] > 0)
        return np.array([balanced, spearmanr(stars, predicted)[0], abs(stars - predicted).mean()])

    test = reviews[(reviews["split"] == "stars") & reviews["stars"].notna()]
    _, (_, sentiment, predicted) = read_reviews_whole(test["sentences"])
    figures = with_margins(measure, test["stars"].to_numpy(), sentiment, predicted)
    names = ["reviews", "1-2 against 4-5, balanced", "Spearman", "mean error"]
    show("Stars", {"held-out Goodreads reviews": [len(test), *figures]}, names)


def report_goemotions(folder: Path) -> None:
    names = (folder / "labels.txt").read_text(encoding="utf-8").split()
    test = pd.read_csv(folder / "test.tsv", sep="\t", header=None, quoting=csv.QUOTE_MINIMAL)
    emotions = test[1].str.get_dummies(",").rename(columns=lambda number: names[int(number)])
    scores, _ = read_reviews_whole(test[0].map(split_sentences))
    rows = {}
    for feeling, overlap in GOEMOTIONS.items():
        truth, score = emotions[overlap].any(axis=1), scores[:, REACTIONS.index(feeling)]
        figures = precision_recall_fscore_support(
            truth, score >= REACTION_THRESHOLD, average="binary"
        )
        rows[feeling] = [truth.sum(), *figures[:3], roc_auc_score(truth, score)]
    rows["mean"] = list(np.mean(list(rows.values()), axis=0))
    show("GoEmotions test split", rows, ["examples", "precision", "recall", "F1", "ROC AUC"])


def parse_data_folder(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, nargs="?", default=os.environ.get("BOOKEMO_TEST_DATA"))
    return parser.parse_args().data or parser.error(
        "name the data folder, or set BOOKEMO_TEST_DATA"
    )


def main() -> None:
    data = parse_data_folder(__doc__)
    reviews = read_reviews(data)
    print(f"Model {model.model_version()}")
    sentences = list_sentences(reviews)
    labels = read_labels(data, sentences)
    report_reactions(labels)
    report_whole_reviews(sentences, labels)
    report_titles()
    report_stars(reviews)
    report_goemotions(data / "benchmarks/goemotions")


if __name__ == "__main__":
    main()
