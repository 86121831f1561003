"""The student: word embeddings, dilated convolutions, and a reading of the whole sentence."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from bookemo.scoring.model import CASES
from bookemo.tables.reactions import REACTIONS

WORD_WIDTH, CASE_WIDTH = 120, 8
WIDTH = 80
#: Three-word convolutions with these gaps see ten words to either side.
DILATIONS = (1, 2, 4, 1, 2)
#: From this convolution on, each word also sees a summary of its whole sentence.
CONTEXT_DEPTH = 3
POOLED_WIDTH = 384
SENTENCE_WIDTH = 384
#: The student also imitates this many principal components of the teacher's sentence vector.
VECTOR_WIDTH = 96
#: Noise in training, relative to what it is added to, keeps sentences from being learnt by heart.
EMBEDDING_NOISE, HIDDEN_NOISE = 0.12, 0.05
OUTPUTS = len(REACTIONS) + 1 + VECTOR_WIDTH


class Student(nn.Module):
    """Takes sentences of one length at a time, as bookemo gives them, so nothing is padded."""

    def __init__(self, word_features: Tensor) -> None:
        super().__init__()
        # A word is what the teacher knows of it, projected, plus a correction that starts at
        # zero. So rare words, which get few corrections, stay near their synonyms.
        self.register_buffer("word_features", word_features, persistent=False)
        self.projection = nn.Linear(word_features.shape[1], WORD_WIDTH, bias=False)
        self.corrections = nn.Parameter(torch.zeros(len(word_features), WORD_WIDTH))
        self.cases = nn.Parameter(0.5 * torch.randn(CASES, CASE_WIDTH))
        inputs = [WORD_WIDTH + CASE_WIDTH] + [WIDTH] * (len(DILATIONS) - 1)
        self.convolutions = nn.ModuleList(nn.Linear(3 * width, WIDTH) for width in inputs)
        self.context = nn.Linear(WIDTH, WIDTH)
        self.widen = nn.Linear(WIDTH, POOLED_WIDTH)
        self.sentence = nn.Linear(2 * POOLED_WIDTH, SENTENCE_WIDTH)
        self.output = nn.Linear(SENTENCE_WIDTH, OUTPUTS)
        nn.init.constant_(self.output.bias[: len(REACTIONS)], -4.0)
        self._draws = torch.randn(2**22).bfloat16()

    def word_vectors(self, words: Tensor) -> Tensor:
        return self.projection(self.word_features[words]) + self.corrections[words]

    def forward(self, groups: list[Tensor]) -> Tensor:
        return self.output(self.stages(groups)["sentence"])

    def stages(self, groups: list[Tensor]) -> dict[str, Tensor]:
        """Every activation by name; those of single tokens are from the last group only."""
        tokens = torch.cat([group.flatten() for group in groups])
        distinct, positions = tokens.unique(return_inverse=True)
        vectors = torch.cat([self.word_vectors(distinct // CASES), self.cases[distinct % CASES]], 1)
        embedded = functional.embedding(positions, vectors).split([g.numel() for g in groups])
        read = [
            self._read_tokens(flat.view(*group.shape, -1))
            for flat, group in zip(embedded, groups, strict=True)
        ]
        pooled = torch.cat([stages["pooled"] for stages in read])
        sentence = self.sentence(self._jitter(pooled)).relu()
        return {**read[-1], "pooled": pooled, "sentence": sentence}

    def _read_tokens(self, hidden: Tensor) -> dict[str, Tensor]:
        if torch.is_autocast_enabled("cpu"):
            hidden = hidden.bfloat16()
        if self.training:
            hidden = hidden + self._noise(hidden) * (EMBEDDING_NOISE * hidden[:4].std().item())
        stages = {"embedded": hidden}
        for depth, dilation in enumerate(DILATIONS):
            if depth == CONTEXT_DEPTH:
                stages["context"] = self.context(_strongest(hidden)).unsqueeze(1)
                hidden = stages["informed"] = hidden + stages["context"]
            padded = functional.pad(hidden, (0, 0, dilation, dilation))
            window = torch.cat([padded[:, : -2 * dilation], hidden, padded[:, 2 * dilation :]], 2)
            change = stages[f"change{depth}"] = self._jitter(
                self.convolutions[depth](window).relu()
            )
            hidden = stages[f"hidden{depth}"] = hidden + change if depth else change
        wide = stages["wide"] = self.widen(hidden).relu()
        return {**stages, "pooled": torch.cat([_strongest(wide), wide.mean(1)], 1)}

    def _jitter(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        return torch.addcmul(values, values, self._noise(values), value=HIDDEN_NOISE)

    def _noise(self, like: Tensor) -> Tensor:
        # On a CPU, drawing anew would take longer than the layers do.
        start = int(torch.randint(len(self._draws) - like.numel(), ()))
        return self._draws[start : start + like.numel()].view(like.shape)


def _strongest(hidden: Tensor) -> Tensor:
    # Pooling a channels-last image is several times quicker than `max` over the middle axis.
    image = hidden.unsqueeze(1).permute(0, 3, 1, 2)
    return functional.max_pool2d(image, (1, hidden.shape[1])).flatten(1)
