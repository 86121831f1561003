"""What the teacher hands to the student: its view of each word and of every training sentence."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

from bookemo.scoring.model import split_words
from bookemo.tables.reactions import ABSORPTION_PRESENT, REACTIONS
from training.student import VECTOR_WIDTH
from training.synthetic import Recombiner
from training.teacher import Teacher, teach

MIN_REVIEWS_PER_WORD = 3
WORD_COMPONENTS = 128
#: The teacher reads only so many unlabelled sentences. Goodreads' get a head start, in logits.
UNLABELLED_SENTENCES = 110_000
GOODREADS_HEAD_START = 1.2
SYNTHETIC_ROUNDS, SYNTHETIC_PER_ROUND = 19, 25_000
#: Absorption is put in more ways than its number of examples can show.
ABSORPTION_EMPHASIS = 2.0


class Lessons(NamedTuple):
    vocabulary: list[str]
    word_features: np.ndarray
    #: text, source, and labels where the sentence has any
    sentences: pd.DataFrame
    #: For each sentence, the teacher's logits and then the main components of its vector.
    targets: np.ndarray


def prepare_lessons(
    teacher: Teacher, reviews: pd.DataFrame, sentences: pd.DataFrame, labels: pd.DataFrame
) -> Lessons:
    vocabulary = choose_vocabulary(teacher, reviews)
    pool = choose_pool(sentences, labels)
    is_labelled = pool["source"] == "labelled"
    parts = [pool[is_labelled]]
    readings = [teach(teacher, parts[0]["text"])]
    parts.append(choose_promising(pool[~is_labelled], parts[0], readings[0][0]))
    readings.append(teach(teacher, parts[1]["text"]))
    recombiner = Recombiner(parts[0]["text"], weigh_by_rarity(readings[0][0]))
    for seed in range(SYNTHETIC_ROUNDS):
        texts = recombiner.make(SYNTHETIC_PER_ROUND, seed)
        parts.append(pd.DataFrame({"text": texts, "source": "synthetic"}))
        readings.append(teach(teacher, texts))
    logits, vectors = map(np.vstack, zip(*readings, strict=True))
    targets = np.hstack([logits, _components(vectors, VECTOR_WIDTH)])
    taught = pd.concat(parts, ignore_index=True)
    return Lessons(vocabulary, describe_words(teacher, vocabulary), taught, targets)


def choose_vocabulary(teacher: Teacher, reviews: pd.DataFrame) -> list[str]:
    """The unknown word, the reviews' words from the commonest down, and the teacher's own."""
    texts = reviews.loc[reviews["split"] == "train", "text"]
    counts = Counter(word for text in texts for word in sorted(set(split_words(text.lower()))))
    common = [word for word, count in counts.most_common() if count >= MIN_REVIEWS_PER_WORD]
    known = sorted(word for word in teacher.tokenizer.vocab if word.isascii() and word.isalpha())
    return list(dict.fromkeys([teacher.tokenizer.unk_token, *common, *known]))


def choose_pool(sentences: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    """Each distinct training sentence, except any that is also labelled for tuning or scoring."""
    is_taught = labels["split"] == "train"
    pool = pd.concat([
        labels[is_taught].assign(source="labelled"), sentences[sentences["split"] == "train"]
    ])  # fmt: skip
    pool = pool[~pool["key"].isin(labels.loc[~is_taught, "key"])].drop_duplicates("key")
    return pool[["text", "source", "labels"]].reset_index(drop=True)


def choose_promising(pool: pd.DataFrame, read: pd.DataFrame, logits: np.ndarray) -> pd.DataFrame:
    """The sentences likeliest to hold a reaction, going by those that the teacher has read."""
    guesser = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), min_df=3), Ridge(2.0))
    guesser.fit(read["text"], logits[:, : len(REACTIONS)].max(1).clip(-5, 1))
    promise = guesser.predict(pool["text"]) + np.random.default_rng(0).normal(0, 0.8, len(pool))
    promise += GOODREADS_HEAD_START * (pool["source"] != "amazon").to_numpy()
    return pool.iloc[np.argsort(-promise)[:UNLABELLED_SENTENCES]]


def weigh_by_rarity(logits: np.ndarray) -> np.ndarray:
    """More for a sentence with rare reactions. The root gives the near misses a part too."""
    chances = (1 + np.exp(-logits[:, : len(REACTIONS)])) ** -0.5
    emphasis = np.where(np.isin(REACTIONS, ABSORPTION_PRESENT), ABSORPTION_EMPHASIS, 1)
    return (chances * emphasis / np.sqrt(chances.sum(0))).sum(1)


def describe_words(teacher: Teacher, vocabulary: list[str]) -> np.ndarray:
    """Each word as the teacher reads it on its own, beside the embeddings of its pieces."""
    logits, vectors = teach(teacher, vocabulary)
    table = teacher.encoder.embeddings.word_embeddings.weight.numpy()
    pieces = np.array([table[ids[1:-1] or [0]].mean(0) for ids in teacher.encode(vocabulary)])
    parts = [_components(part, WORD_COMPONENTS) for part in (vectors, pieces)]
    return np.hstack([*parts, (logits - logits.mean(0)) / logits.std(0)])


def _components(vectors: np.ndarray, count: int) -> np.ndarray:
    """Principal components, half whitened so that the minor ones are not drowned."""
    analysis = PCA(count, svd_solver="covariance_eigh")
    components = analysis.fit_transform(vectors.astype(np.float32))
    components /= analysis.explained_variance_**0.25
    return components / components.std()
