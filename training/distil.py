"""Train the student to imitate the teacher, and to match the labels where there are any."""

import random
from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from bookemo.scoring.model import CASES, UNKNOWN_WORD, Tokenizer, group_by_length
from bookemo.tables.reactions import REACTIONS
from training.corpus import label_matrix
from training.lessons import Lessons
from training.student import Student
from training.titles import swap_in_title

EPOCHS = 26
TOKENS_PER_GROUP, GROUPS_PER_STEP = 1536, 6
MATRIX_RATE, EMBEDDING_RATE = 4e-3, 4e-3
MATRIX_DECAY, EMBEDDING_DECAY = 0.05, 0.1
WARM_UP = 0.02
TEMPERATURE = 1.5
LABEL_WEIGHT, VECTOR_WEIGHT, VALENCE_WEIGHT = 1.0, 2.0, 0.5
WORD_DROPOUT = 0.02
TITLE_SHARE = 0.15
#: Some reviewers write all in lower case, some all in capitals.
RECASED_SHARE = 0.02
#: The share of sentences without a hint of a reaction that each epoch sees.
PLAIN_SHARE = 0.4
SYNTHETIC_PER_EPOCH = 260_000


def distil(lessons: Lessons, epochs: int = EPOCHS) -> Student:
    student = Student(torch.tensor(lessons.word_features))
    optimisers = _optimisers(student)
    groups = [(group, group["lr"]) for each in optimisers for group in each.param_groups]
    targets = torch.tensor(lessons.targets)
    labels = torch.tensor(label_matrix(lessons.sentences.fillna({"labels": ""})))
    has_labels = torch.tensor(lessons.sentences["labels"].notna().to_numpy())
    tokenizer, chance = Tokenizer(lessons.vocabulary), random.Random(0)
    for epoch in range(epochs):
        steps, losses = list(_steps(lessons, tokenizer, chance)), []
        for step, (rows, tokens) in enumerate(steps):
            progress = (epoch + (step + 1) / len(steps)) / epochs
            for group, peak in groups:
                group["lr"] = peak * min(progress / WARM_UP, 1 - progress)
            with torch.autocast("cpu", torch.bfloat16):
                outputs = student(tokens)
            loss = _loss(outputs.float(), targets[rows], labels[rows], has_labels[rows])
            loss.backward()
            for optimiser in optimisers:
                optimiser.step()
                optimiser.zero_grad()
            losses.append(loss.item())
        print(f"student: epoch {epoch + 1} of {epochs}, loss {np.mean(losses):.3f}")
    return student.eval()


def group_tokens(tokenizer: Tokenizer, texts: list[str]) -> list[tuple[np.ndarray, Tensor]]:
    """Equally long sentences together: their row numbers and their tokens."""
    tokens, lengths = tokenizer.encode(texts)
    starts = np.cumsum(lengths) - lengths
    return [
        (rows, torch.tensor(tokens[starts[rows, None] + np.arange(lengths[rows[0]])]).long())
        for rows in group_by_length(lengths, TOKENS_PER_GROUP)
    ]


def _steps(
    lessons: Lessons, tokenizer: Tokenizer, chance: random.Random
) -> Iterator[tuple[np.ndarray, list[Tensor]]]:
    generator = np.random.default_rng(chance.getrandbits(32))
    hint = np.exp(lessons.targets[:, : len(REACTIONS)].max(1))
    share = (PLAIN_SHARE + 4 * hint).clip(max=1)
    share[lessons.sentences["source"] == "labelled"] = 1
    is_synthetic = lessons.sentences["source"] == "synthetic"
    share[is_synthetic] *= SYNTHETIC_PER_EPOCH / max(share[is_synthetic].sum(), SYNTHETIC_PER_EPOCH)
    seen = generator.permutation(np.flatnonzero(generator.random(len(share)) < share))
    texts = [_vary(text, chance) for text in lessons.sentences["text"].iloc[seen]]
    groups = group_tokens(tokenizer, texts)
    chance.shuffle(groups)
    for first in range(0, len(groups), GROUPS_PER_STEP):
        rows, tokens = zip(*groups[first : first + GROUPS_PER_STEP], strict=True)
        yield seen[np.concatenate(rows)], [_drop_words(group) for group in tokens]


def _vary(text: str, chance: random.Random) -> str:
    draw = chance.random()
    if draw < 2 * RECASED_SHARE:
        return text.lower() if draw < RECASED_SHARE else text.upper()
    return swap_in_title(text, chance) if draw > 1 - TITLE_SHARE else text


def _drop_words(tokens: Tensor) -> Tensor:
    is_dropped = torch.rand(tokens.shape) < WORD_DROPOUT
    return torch.where(is_dropped, UNKNOWN_WORD * CASES + tokens % CASES, tokens)


def _loss(outputs: Tensor, targets: Tensor, labels: Tensor, has_labels: Tensor) -> Tensor:
    sizes = [len(REACTIONS), 1, outputs.shape[1] - len(REACTIONS) - 1]
    logits, valence, vector = outputs.split(sizes, 1)
    taught_logits, taught_valence, taught_vector = targets.split(sizes, 1)
    cross_entropy = partial(functional.binary_cross_entropy_with_logits, reduction="sum")
    soft = cross_entropy(logits / TEMPERATURE, (taught_logits / TEMPERATURE).sigmoid())
    hard = cross_entropy(logits[has_labels], labels[has_labels])
    return (
        (TEMPERATURE**2 * soft + LABEL_WEIGHT * hard) / len(outputs)
        + VALENCE_WEIGHT * functional.mse_loss(valence, taught_valence)
        + VECTOR_WEIGHT * functional.mse_loss(vector, taught_vector)
    )


def _optimisers(student: Student) -> list[torch.optim.Optimizer]:
    """Muon, which needs far fewer epochs, for the hidden matrices, and AdamW for the rest."""
    hidden = [*student.convolutions, student.context, student.widen, student.sentence]
    matrices = [layer.weight for layer in [*hidden, student.projection]]
    others = [layer.bias for layer in hidden] + [student.cases, *student.output.parameters()]
    embeddings = {
        "params": [student.corrections], "lr": EMBEDDING_RATE, "weight_decay": EMBEDDING_DECAY,
    }  # fmt: skip
    return [
        torch.optim.Muon(matrices, MATRIX_RATE, MATRIX_DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW([{"params": others}, embeddings], 2e-3, weight_decay=0, fused=True),
    ]
