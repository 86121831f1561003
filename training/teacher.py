"""The teacher: a pretrained transformer, fine-tuned on the labelled sentences."""

import copy
import random
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from bookemo.scoring.model import group_by_length
from bookemo.tables.reactions import REACTIONS
from training.corpus import label_matrix
from training.titles import swap_in_title

PRETRAINED = "intfloat/e5-small-v2"
MAX_TOKENS = 96
EPOCHS, BATCH_SIZE = 3, 32
TOKENS_PER_READING = 1024
PEAK_RATE = 1.4e-4
LAYER_DECAY = 0.93
HEAD_RATE = 1e-3
WARM_UP_STEPS = 100
DROPOUT = 0.1
TITLE_SHARE = 0.08
#: A sentence's stars are those of its whole review, so they count for less than its labels.
STARS_WEIGHT = 0.5
SHORT_REVIEW_LENGTH = 160
SHORT_REVIEWS_PER_STAR = 600


class Teacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(PRETRAINED)
        self.encoder = AutoModel.from_pretrained(PRETRAINED, add_pooling_layer=False)
        self.encoder.embeddings.requires_grad_(False)
        self.head = nn.Linear(2 * self.encoder.config.hidden_size, len(REACTIONS) + 1)
        nn.init.constant_(self.head.bias[:-1], -3.5)  # the log odds of a typical reaction

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return self.tokenizer(list(texts), truncation=True, max_length=MAX_TOKENS)["input_ids"]

    def forward(self, encoded: list[list[int]]) -> tuple[Tensor, Tensor]:
        """The reactions' logits followed by the sentence's valence, and the sentence's vector."""
        width = max(map(len, encoded))
        tokens = torch.tensor([ids + [0] * (width - len(ids)) for ids in encoded])
        is_token = (tokens > 0).unsqueeze(2)
        barred = torch.where(tokens > 0, 0.0, -1e4)[:, None, None]
        hidden = self.encoder.embeddings(tokens)
        for layer in self.encoder.encoder.layer:
            hidden = self._through(layer, hidden, barred)
        mean = (hidden * is_token).sum(1) / is_token.sum(1)
        strongest = hidden.masked_fill(~is_token, -1e4).max(1).values
        return self.head(torch.cat([mean, strongest - 0.5], 1)).float(), mean

    def _through(self, layer: nn.Module, hidden: Tensor, barred: Tensor) -> Tensor:
        # The library's own layer attends in bfloat16, which on a CPU is half again as slow.
        attention, heads = layer.attention.self, self.encoder.config.num_attention_heads
        query, key, value = (
            project(hidden).unflatten(2, (heads, -1)).transpose(1, 2).float()
            for project in (attention.query, attention.key, attention.value)
        )
        with torch.autocast("cpu", enabled=False):
            weights = (query @ key.mT * query.shape[-1] ** -0.5 + barred).softmax(-1)
            context = (weights @ value).transpose(1, 2).flatten(2)
        hidden = layer.attention.output.LayerNorm(hidden + layer.attention.output.dense(context))
        change = layer.output.dense(functional.gelu(layer.intermediate.dense(hidden)))
        return layer.output.LayerNorm(hidden + functional.dropout(change, DROPOUT, self.training))


def train_teacher(labels: pd.DataFrame, reviews: pd.DataFrame) -> Teacher:
    teacher, examples = Teacher().train(), list_examples(labels, reviews)
    optimiser, chance = _optimiser(teacher), random.Random(0)
    steps = EPOCHS * -(-len(examples) // BATCH_SIZE)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / WARM_UP_STEPS, 1 - step / steps)
    )
    for epoch in range(EPOCHS):
        losses = []
        for loss in _losses(teacher, examples, chance):
            loss.backward()
            nn.utils.clip_grad_norm_(teacher.parameters(), 5.0)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            losses.append(loss.item())
        print(f"teacher: epoch {epoch + 1} of {EPOCHS}, loss {np.mean(losses):.3f}")
    return teacher


def list_examples(labels: pd.DataFrame, reviews: pd.DataFrame) -> pd.DataFrame:
    """Labelled sentences with their review's stars, and short reviews that have stars alone."""
    starred = reviews[(reviews["split"] == "train") & reviews["stars"].notna()]
    stars = starred.explode("sentences").drop_duplicates("sentences").set_index("sentences")
    labelled = labels.loc[labels["split"] == "train", ["text", "labels"]]
    short = starred[starred["text"].str.len() <= SHORT_REVIEW_LENGTH].sample(frac=1, random_state=0)
    return pd.concat([
        labelled.assign(stars=labelled["text"].map(stars["stars"])),
        short.groupby("stars").head(SHORT_REVIEWS_PER_STAR)[["text", "stars"]],
    ])  # fmt: skip


def _losses(teacher: Teacher, examples: pd.DataFrame, chance: random.Random) -> Iterator[Tensor]:
    """The loss of each batch of one epoch, with sentences of like length batched together."""
    valence = (examples["stars"].to_numpy(np.float32) - 1) / 4
    targets = np.column_stack([label_matrix(examples.fillna({"labels": ""})), valence])
    targets[examples["labels"].isna(), :-1] = np.nan
    weights = torch.tensor(np.isfinite(targets) * np.r_[[1] * len(REACTIONS), STARS_WEIGHT])
    encoded = teacher.encode([
        swap_in_title(text, chance) if chance.random() < TITLE_SHARE else text
        for text in examples["text"]
    ])  # fmt: skip
    order = np.argsort([len(ids) + 2 * chance.random() for ids in encoded])
    batches = np.split(order, range(BATCH_SIZE, len(order), BATCH_SIZE))
    for rows in chance.sample(batches, len(batches)):
        with torch.autocast("cpu", torch.bfloat16):
            logits, _ = teacher([encoded[row] for row in rows])
        errors = functional.binary_cross_entropy_with_logits(
            logits, torch.tensor(targets[rows]).nan_to_num(), weights[rows].float(), reduction="sum"
        )
        yield errors / BATCH_SIZE


@torch.no_grad()
def teach(teacher: Teacher, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The teacher's logits and vector for each text. In int8 its logits were off by 0.5."""
    quick = copy.deepcopy(teacher).eval()
    for layer in quick.encoder.modules():
        if isinstance(layer, nn.Linear):
            layer.bfloat16()  # once, rather than for every batch
    encoded = teacher.encode(texts)
    logits = np.empty((len(texts), teacher.head.out_features), np.float32)
    vectors = np.empty((len(texts), teacher.encoder.config.hidden_size), np.float16)
    with torch.autocast("cpu", torch.bfloat16):
        for rows in group_by_length(np.array([len(ids) for ids in encoded]), TOKENS_PER_READING):
            batch_logits, batch_vectors = quick([encoded[row] for row in rows])
            logits[rows], vectors[rows] = batch_logits.numpy(), batch_vectors.numpy()
    return logits, vectors


def _optimiser(teacher: Teacher) -> torch.optim.Optimizer:
    groups = [
        {"params": layer.parameters(), "lr": PEAK_RATE * LAYER_DECAY**depth}
        for depth, layer in enumerate(reversed(teacher.encoder.encoder.layer))
    ]
    groups.append({"params": teacher.head.parameters(), "lr": HEAD_RATE})
    return torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.01, fused=True)
