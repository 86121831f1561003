"""Learn a review's stars from the student's reading of its sentences and from its wording."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_predict
from torch import Tensor, nn
from torch.nn import functional

from bookemo.scoring.model import PAIR_BITS, Tokenizer, word_features

OPINIONS = 4
EPOCHS, BATCH_SIZE, RATE, DECAY = 10, 256, 3e-3, 0.1
WORDING_PENALTY = 40.0
#: Whole Goodreads reviews are what bookemo meets most. The first source sets the scale of stars.
SOURCE_WEIGHTS = {"full": 1.0, "clipped": 0.5, "amazon": 0.3, "amazon_2014": 0.7}


class StarModel(NamedTuple):
    #: From a sentence's vector to its opinions and their emphasis.
    opinions: nn.Linear
    #: What bookemo.scoring.model needs to turn those into stars.
    arrays: dict[str, np.ndarray]


class _Judge(nn.Module):
    """The trainable twin of how bookemo.scoring.model pools a review's sentences."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.opinions = nn.Linear(width, 2 * OPINIONS)
        self.positions = nn.Parameter(torch.zeros(2, OPINIONS))
        self.evidence = nn.Parameter(torch.ones(OPINIONS + 1))
        self.cuts = nn.Parameter(torch.tensor([-4.0, -2.5, -1, 1]).repeat(len(SOURCE_WEIGHTS), 1))

    def forward(self, vectors: Tensor, counts: Tensor, wording: Tensor) -> Tensor:
        values, emphasis = self.opinions(functional.dropout(vectors, 0.1, self.training)).chunk(
            2, 1
        )
        ends = counts.cumsum(0)
        for rows, extra in zip((ends - counts, ends - 1), self.positions, strict=True):
            emphasis = emphasis.index_add(0, rows, extra.expand(len(rows), -1))
        weights = emphasis.clamp(-20, 20).exp()
        totals = torch.segment_reduce(
            torch.hstack([weights * values, weights]), "sum", lengths=counts
        )
        means = totals[:, :OPINIONS] / (1 + totals[:, OPINIONS:])
        return torch.column_stack([means, wording]) @ self.evidence


def learn_stars(reviews: pd.DataFrame, vectors: np.ndarray, tokenizer: Tokenizer) -> StarModel:
    """Fit on starred reviews, given the student's vector for each of their sentences in order."""
    counts = torch.tensor(reviews["sentences"].map(len).to_numpy())
    by_review = torch.tensor(vectors).split(counts.tolist())
    words, wording = _learn_wording(reviews, tokenizer)
    source = torch.tensor(reviews["source"].map(list(SOURCE_WEIGHTS).index).to_numpy())
    weights = torch.tensor(list(SOURCE_WEIGHTS.values()))[source, None]
    is_above = (torch.tensor(reviews["stars"].to_numpy())[:, None] > torch.arange(1, 5)).float()

    judge = _Judge(vectors.shape[1])
    scales = [judge.positions, judge.evidence, judge.cuts]
    optimiser = torch.optim.AdamW([
        {"params": judge.opinions.parameters(), "lr": RATE, "weight_decay": DECAY},
        {"params": scales, "lr": 0.01, "weight_decay": 0},
    ])  # fmt: skip
    batches = [
        rows for _ in range(EPOCHS) for rows in torch.randperm(len(counts)).split(BATCH_SIZE)
    ]
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, len(batches))

    def liking(rows: Tensor) -> Tensor:
        return judge(
            torch.cat([by_review[row] for row in rows.tolist()]), counts[rows], wording[rows]
        )

    for rows in batches:
        logits = liking(rows)[:, None] - judge.cuts[source[rows]]
        functional.binary_cross_entropy_with_logits(
            logits, is_above[rows], weights[rows]
        ).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()

    judge.eval().requires_grad_(False)
    rows = torch.nonzero(source == 0).flatten()
    return StarModel(judge.opinions, {
        "words": words.astype(np.float16),
        "positions": judge.positions.numpy(),
        "evidence": judge.evidence.numpy(),
        "cuts": judge.cuts[0].numpy(),
        "boundary": _boundary(liking(rows).numpy(), reviews["stars"].to_numpy()[rows]),
    })  # fmt: skip


def _learn_wording(reviews: pd.DataFrame, tokenizer: Tokenizer) -> tuple[np.ndarray, Tensor]:
    """A weight for each word and pair, and each review's score from a fit that left it out."""
    tokens, lengths = tokenizer.encode(list(reviews["sentences"].explode()))
    review = np.repeat(np.arange(len(reviews)), reviews["sentences"].map(len)).repeat(lengths)
    shares = np.bincount(review)[review] ** -0.5
    columns = word_features(tokens, lengths, tokenizer.size).ravel()
    shape = len(reviews), tokenizer.size + 2**PAIR_BITS
    features = sparse.csr_array((np.tile(shares, 2), (np.tile(review, 2), columns)), shape)
    review_counts = np.bincount(features.indices, minlength=shape[1])
    rarity = np.log(len(reviews) / (review_counts + 20)).clip(0.5) * (review_counts > 2)
    features = sparse.csr_array(features * rarity, dtype=np.float32)
    stars = reviews["stars"] - reviews.groupby("source")["stars"].transform("mean")
    weights = reviews["source"].map(SOURCE_WEIGHTS).to_numpy()
    ridge = Ridge(WORDING_PENALTY, fit_intercept=False, solver="sparse_cg", tol=1e-3)
    folds = [
        (np.flatnonzero(~is_out), np.flatnonzero(is_out))
        for is_out in (np.arange(len(reviews)) % 5 == fold for fold in range(5))
    ]
    scores = cross_val_predict(ridge, features, stars, cv=folds, params={"sample_weight": weights})
    return ridge.fit(features, stars, weights).coef_ * rarity, torch.tensor(scores).float()


def _boundary(liking: np.ndarray, stars: np.ndarray) -> np.ndarray:
    """The middle of the cuts that come within half a point of the best balanced accuracy."""
    cuts = np.linspace(liking.min(), liking.max(), 1000)[:, None]
    accuracy = ((liking[stars <= 2] <= cuts).mean(1) + (liking[stars >= 4] > cuts).mean(1)) / 2
    return cuts[accuracy >= accuracy.max() - 0.005].mean(dtype=np.float32)
