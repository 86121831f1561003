"""Turn the trained student into the files that bookemo ships: thresholds, stars and int8."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from sklearn.linear_model import LogisticRegression
from torch import nn

from bookemo.scoring.model import NETWORK_FILE, STARS_FILE, VOCABULARY_FILE, Tokenizer
from bookemo.tables.reactions import REACTIONS
from training.corpus import label_matrix
from training.distil import group_tokens
from training.export import to_onnx
from training.stars import learn_stars
from training.student import SENTENCE_WIDTH, Student

#: How far a reaction's own offset may stray from the common one, in log odds (a prior's spread).
OFFSET_SPREAD = 0.3
SCALING_SENTENCES = 6000


def write_weights(
    student: Student,
    vocabulary: list[str],
    reviews: pd.DataFrame,
    labels: pd.DataFrame,
    folder: Path,
) -> None:
    tokenizer = Tokenizer(vocabulary)
    starred = reviews[(reviews["split"] == "train") & reviews["stars"].notna()]
    vectors = read_sentences(student, tokenizer, list(starred["sentences"].explode()))
    stars = learn_stars(starred, vectors, tokenizer)

    weight, bias = (part.detach()[: len(REACTIONS)] for part in student.output.parameters())
    tuning = labels[labels["split"] == "tune"]
    logits = read_sentences(student, tokenizer, list(tuning["text"])) @ weight.numpy().T
    slope, offsets = _calibrate(logits + bias.numpy(), tuning)
    output = nn.Linear(SENTENCE_WIDTH, len(REACTIONS) + stars.opinions.out_features)
    output.weight.data = torch.cat([slope * weight, stars.opinions.weight])
    output.bias.data = torch.cat(
        [slope * bias + torch.tensor(offsets), stars.opinions.bias]
    ).float()

    usual = labels.loc[labels["split"] == "train", "text"].sample(SCALING_SENTENCES, random_state=0)
    samples = [tokens for _, tokens in group_tokens(tokenizer, list(usual))]
    np.savez_compressed(arrays := io.BytesIO(), **stars.arrays)
    files = {
        VOCABULARY_FILE: "".join(f"{word}\n" for word in vocabulary).encode(),
        NETWORK_FILE: to_onnx(student, output, samples),
        STARS_FILE: arrays.getvalue(),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)


@torch.no_grad()
def read_sentences(student: Student, tokenizer: Tokenizer, texts: list[str]) -> np.ndarray:
    """The student's last hidden layer for each text."""
    vectors = np.empty((len(texts), SENTENCE_WIDTH), np.float32)
    with torch.autocast("cpu", torch.bfloat16):
        for rows, tokens in group_tokens(tokenizer, texts):
            vectors[rows] = student.stages([tokens])["sentence"].float().numpy()
    return vectors


def _calibrate(logits: np.ndarray, tuning: pd.DataFrame) -> tuple[float, np.ndarray]:
    """A slope, and an offset for each reaction, that put the threshold at a logit of zero.

    A few dozen examples of a reaction are too few to give it a threshold of its own. So all the
    rows make the logits into probabilities, and those at natural rates choose one threshold:
    the one that finds as many reactions as were labelled, so that books' shares are not skewed.
    """
    truth = label_matrix(tuning)
    which = np.tile(OFFSET_SPREAD * np.eye(len(REACTIONS)), (len(tuning), 1))
    features = np.column_stack([logits.ravel(), which])
    fit = LogisticRegression(tol=1e-7, max_iter=1000).fit(features, truth.ravel())
    slope, offsets = float(fit.coef_[0, 0]), fit.intercept_ + OFFSET_SPREAD * fit.coef_[0, 1:]
    is_natural = (tuning["sample"] == "random").to_numpy()
    threshold = np.quantile(slope * logits[is_natural] + offsets, 1 - truth[is_natural].mean())
    print(f"threshold: a probability of {1 / (1 + np.exp(-threshold)):.2f}")
    return slope, offsets - threshold
