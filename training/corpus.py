"""The data folder's reviews and labelled sentences, and which of them each stage may see.

Every review has one `split`. Only `train` reviews teach the model, with or without labels.
`tune` sets thresholds. `dev`, `books` (whole books held out) and `stars` are only ever scored.
"""

import csv
import hashlib
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pycld2

from bookemo.tables.reactions import REACTIONS
from bookemo.text.markup import to_plain
from bookemo.text.sentences import sentence_spans

OUR_LABELS = Path(__file__).with_name("labels.tsv")

#: Of several genres, and with no sequel or namesake among the other titles of the data folder.
HELD_OUT_BOOKS = frozenset({
    "Accidental Romeo: A Marriage Mistake Romance", "Craven Manor", "Echoes of Fire",
    "Eleanor & Park", "Jane Eyre", "Me for You", "Neverwhere", "Normal People", "Outlander",
    "Red Queen", "Right Where I Want You", "The Fault in Our Stars", "Throne of Glass",
    "The Ocean at the End of the Lane", "Verity",
})  # fmt: skip
STAR_TEST_PERCENT = 15
TUNE_PERCENT = 7
#: Shorter sentences ("I loved it.") recur, so they do not tell which review a label came from.
DISTINCTIVE_LENGTH = 40


def text_key(text: str) -> str:
    """Names a text without holding it, whatever its case, spacing and punctuation."""
    return hashlib.blake2b(re.sub(r"\W", "", text.lower()).encode(), digest_size=8).hexdigest()


def split_sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def read_amazon(data: Path) -> pd.DataFrame:
    tables = [
        pd.read_csv(path, dtype=str, keep_default_na=False).assign(book=path.stem.replace("_", " "))
        for path in sorted((data / "reviews/amazon").glob("*.csv"))
    ]
    return _shaped(pd.concat(tables), "amazon", review_body="text", star_rating="stars")


def read_reviews(data: Path) -> pd.DataFrame:
    """Distinct English reviews: source, book, stars, text, key, sentences and split."""
    folder = data / "reviews"
    long = pd.read_json(folder / "goodreads_long.jsonl.gz", lines=True)
    full = pd.read_parquet(folder / "goodreads_no_book.parquet")
    clipped = pd.read_csv(folder / "goodreads_clipped.csv")
    amazon_2014 = pd.read_json(folder / "amazon_2014.json", lines=True)
    reviews = pd.concat([
        _shaped(long, "long", review="text", title="book"),
        _shaped(full, "full", review_text="text", rating="stars"),
        _shaped(clipped, "clipped", review="text", rating="stars"),
        _shaped(amazon_2014, "amazon_2014", reviewText="text", overall="stars"),
        read_amazon(data),
    ])  # fmt: skip
    reviews = reviews[reviews["text"].map(_is_english)]
    reviews["key"] = reviews["text"].map(text_key)
    reviews = reviews.drop_duplicates("key").reset_index(drop=True)
    reviews["sentences"] = reviews["text"].map(split_sentences)
    reviews["split"] = _splits(reviews, _read_given_labels(data))
    return reviews


def list_sentences(reviews: pd.DataFrame) -> pd.DataFrame:
    """A row for each sentence: review (a row of `reviews`), source, split, text and key."""
    rows = reviews[["source", "split", "sentences"]].explode("sentences")
    rows = rows.rename(columns={"sentences": "text"}).reset_index(names="review")
    return rows.assign(key=rows["text"].map(text_key))


def read_labels(data: Path, sentences: pd.DataFrame) -> pd.DataFrame:
    """The data folder's labelled sentences and ours: text, key, split, sample, labels, origin."""
    given = _read_given_labels(data)
    # A row follows its review, which any of the review's labelled sentences can identify.
    known = sentences[sentences["text"].str.len() >= DISTINCTIVE_LENGTH].drop_duplicates("key")
    found = given["key"].map(known.set_index("key")["split"]).groupby(given["review"])
    split = found.transform("first").fillna("train").replace("dev", "unused")
    given["split"] = given["split"].where(given["split"] == "dev", split)

    ours = pd.read_csv(OUR_LABELS, sep="\t", dtype=str, keep_default_na=False)
    ours["text"] = ours["key"].map(sentences.drop_duplicates("key").set_index("key")["text"])
    if missing := ours["text"].isna().sum():
        print(f"{missing} sentences of {OUR_LABELS.name} are not in {data}, and are left out")
    labels = pd.concat([given.assign(origin="given"), ours.dropna().assign(origin="ours")])
    is_reported = labels["split"].isin(["dev", "books"])
    labels = labels[is_reported | ~labels["key"].isin(labels.loc[is_reported, "key"])]
    return labels.drop(columns="review").reset_index(drop=True)


def label_matrix(labels: pd.DataFrame) -> np.ndarray:
    rows = [[name in names for name in REACTIONS] for names in labels["labels"].str.split()]
    return np.array(rows, dtype=np.float32)


def _shaped(table: pd.DataFrame, source: str, **names: str) -> pd.DataFrame:
    table = table.rename(columns=names).reindex(columns=["book", "stars", "text"])
    stars = pd.to_numeric(table["stars"], errors="coerce")
    text = table["text"].fillna("").map(lambda text: to_plain(text).text)
    return table.assign(source=source, stars=stars.where(stars > 0), text=text)[text != ""]


def _is_english(text: str) -> bool:
    printable = text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
    return pycld2.detect(printable, isPlainText=True)[2][0][1] in ("en", "un")


def _read_given_labels(data: Path) -> pd.DataFrame:
    given = pd.read_csv(
        data / "labels/sentences.tsv", sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False
    )
    return given.assign(key=given["text"].map(text_key))


def _splits(reviews: pd.DataFrame, given: pd.DataFrame) -> np.ndarray:
    dev = given[given["split"] == "dev"]
    dev_keys = set(dev.loc[dev["text"].str.len() >= DISTINCTIVE_LENGTH, "key"])
    is_dev = reviews["sentences"].map(lambda texts: not dev_keys.isdisjoint(map(text_key, texts)))
    percentile = reviews["key"].map(lambda key: int(key, 16) % 100)
    conditions = {
        "books": (reviews["source"] == "long") & reviews["book"].isin(HELD_OUT_BOOKS),
        "stars": (reviews["source"] == "full") & (percentile < STAR_TEST_PERCENT),
        "dev": is_dev,
        "tune": percentile >= 100 - TUNE_PERCENT,
    }
    return np.select(list(conditions.values()), list(conditions), default="train")
