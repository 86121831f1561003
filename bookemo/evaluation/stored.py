"""A trained model as a file: NumPy arrays and a JSON header, so loading it runs no code."""

import io
import json
from dataclasses import asdict, dataclass
from typing import Self
from zipfile import BadZipFile

import numpy as np

from bookemo.errors import LakeError
from bookemo.evaluation.corpus import Corpus, Floats, Grams, Rows
from bookemo.evaluation.features import Features, Recipe
from bookemo.evaluation.linear import LinearModel
from bookemo.text.sentences import sentence_spans

#: Raised when the same file would give other scores, as after a change to the tokens.
_FORMAT_VERSION = 1
_ARRAYS = ("keys", "weights", "coefficients", "intercepts")


@dataclass(frozen=True)
class StoredModel:
    model: LinearModel
    method: str
    labels: list[str]
    #: The index of the label that says "nothing here", if there is one.
    background: int | None
    #: Whether a review takes the verdict of its strongest sentence, rather than being read whole.
    reads_sentences: bool
    languages: list[str]

    def apply(self, corpus: Corpus) -> tuple[Rows, Floats]:
        """Each text's label and score. With two labels, of which one is the background, the score
        is the chance of the other; else it is the chance of the label given.
        """
        if self.reads_sentences:
            chances = self._strongest_sentences(corpus)
        else:
            chances = self.model.probabilities(corpus, np.arange(len(corpus)))
        answers = chances.argmax(axis=1)
        if self.background is not None and len(self.labels) == 2:
            return answers, chances[:, 1 - self.background]
        return answers, chances.max(axis=1)

    def _strongest_sentences(self, corpus: Corpus) -> Floats:
        by_text = [[text[a:b] for a, b in sentence_spans(text)] or [text] for text in corpus.texts]
        sentences = Corpus([sentence for text in by_text for sentence in text])
        chances = self.model.probabilities(sentences, np.arange(len(sentences)))
        texts = np.split(chances, np.cumsum([len(text) for text in by_text])[:-1])
        return np.array([text[text[:, self.background].argmin()] for text in texts])

    def to_bytes(self) -> bytes:
        features = self.model.features
        header = {**vars(self), "model": asdict(features.recipe), "format": _FORMAT_VERSION}
        buffer = io.BytesIO()
        np.savez_compressed(
            buffer,
            allow_pickle=False,
            header=np.array(json.dumps(header)),
            keys=features.keys,
            weights=features.weights.astype(np.float32),
            coefficients=self.model.coefficients.astype(np.float32),
            intercepts=self.model.intercepts,
        )
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes, origin: str) -> Self:
        try:
            with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
                header = json.loads(str(arrays["header"]))
                keys, weights, coefficients, intercepts = (arrays[name] for name in _ARRAYS)
            if header.pop("format") != _FORMAT_VERSION:
                raise ValueError("it is of another format version")
            recipe = header.pop("model")
            features = Features(Recipe(Grams(**recipe.pop("grams")), **recipe), keys, weights)
            if coefficients.shape != (len(header["labels"]), features.width):
                raise ValueError("its weights do not fit its labels and terms")
            return cls(LinearModel(features, coefficients, intercepts), **header)
        except (BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
            raise LakeError(
                f"{origin} is not a model that this bookemo can load. Run `bookemo train` again "
                "under the same name, or with --remove."
            ) from error
