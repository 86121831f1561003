"""The scoring steps. Each maps rows to as many rows, and no row's result depends on another."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bookemo.lake.store import fingerprint
from bookemo.scoring import model
from bookemo.scoring.classes import class_of_sign
from bookemo.scoring.emotions import count_emotions
from bookemo.scoring.lexicon import Lexicon
from bookemo.scoring.polarity import score_polarity
from bookemo.tables.columns import SPANS, Column
from bookemo.tables.reactions import EKMAN, LEXICON_COLUMNS, REACTION_THRESHOLD, REACTIONS
from bookemo.tables.table import Table
from bookemo.text.cleaning import all_words, without_stop_words
from bookemo.text.language import detect_language
from bookemo.text.markup import Span
from bookemo.text.sentences import sentence_spans
from bookemo.text.words import WORD_LISTS, Words

_FOUND = pa.struct(
    [("reaction", pa.int8()), ("score", pa.float64()), ("start", pa.int32()), ("end", pa.int32())]
)


@dataclass(frozen=True)
class Step:
    name: str
    #: Raised when the step's code would give another result.
    revision: int
    #: The columns that it reads, of `reviews` or of earlier steps.
    reads: tuple[str, ...]
    writes: tuple[str | Column, ...]
    compute: Callable[[pa.Table, Lexicon], pa.Table]
    after: "Step | None" = None
    #: What else its results depend on.
    depends_on: Callable[[Lexicon], object] = lambda lexicon: None
    #: Rows computed at once. A whole shard's words, or its sentences' scores, would take 200 MB.
    batch_rows: int = 8_000

    @property
    def table(self) -> Table:
        fields = ("review_id", "text_hash", *self.writes)
        return Table(f"_steps/{self.name}", "review", fields, is_sharded=True)

    def version(self, lexicon: Lexicon) -> str:
        earlier = self.after and self.after.version(lexicon)
        return fingerprint(self.name, self.revision, self.depends_on(lexicon), earlier)

    def run(self, rows: pa.Table, lexicon: Lexicon) -> pa.Table:
        """Steps after the first see only English reviews, and give null for the others."""
        starts = range(0, max(len(rows), 1), self.batch_rows)
        batches = (rows.slice(start, self.batch_rows) for start in starts)
        return pa.concat_tables(self._run_batch(batch, lexicon) for batch in batches)

    def _run_batch(self, rows: pa.Table, lexicon: Lexicon) -> pa.Table:
        if self.after is None:
            return self.compute(rows, lexicon)
        is_english = pc.equal(rows["language"], "en").fill_null(False).to_numpy()
        if is_english.all():
            return self.compute(rows, lexicon)
        results = self.compute(rows.filter(is_english), lexicon)
        return results.take(pa.array(np.cumsum(is_english) - 1, mask=~is_english))


def _language(rows: pa.Table, _: Lexicon) -> pa.Table:
    found = [detect_language(text) for text in rows["text"].to_pylist()]
    return pa.table(
        {
            "language": pa.array([language.code for language in found], pa.string()),
            "english_spans": pa.array([language.english_spans for language in found], SPANS),
        }
    )


def _clean(rows: pa.Table, _: Lexicon) -> pa.Table:
    texts: list[str] = rows["text"].to_pylist()
    marked = (rows[name].to_pylist() for name in ("english_spans", "quote_spans"))
    sentences = []
    for at, (text, english, quotes) in enumerate(zip(texts, *marked, strict=True)):
        if english or quotes:
            passages = _own_passages(text, _pairs(english) or [(0, len(text))], _pairs(quotes))
            texts[at] = "\n".join(text[start:end] for start, end in passages)
            sentences.append(
                [
                    (first + start, first + end)
                    for first, last in passages
                    for start, end in sentence_spans(text[first:last])
                ]
            )
        else:
            sentences.append(sentence_spans(text))
    words = all_words(pa.array(texts, pa.string()))
    return pa.table(
        {
            "words": without_stop_words(words).to_lists(),
            "all_words": words.to_lists(),
            "sentence_spans": pa.array(sentences, SPANS),
        }
    )


def _pairs(spans: list[dict[str, int]] | None) -> list[Span]:
    return [(span["start"], span["end"]) for span in spans or ()]


def _own_passages(text: str, english: list[Span], quotes: list[Span]) -> list[Span]:
    """The English text outside block quotations, unless the review has nothing else."""
    is_own = np.zeros(len(text) + 2, dtype=np.int8)
    for spans, value in ((english, 1), (quotes, 0)):
        for start, end in spans:
            is_own[start + 1 : end + 1] = value
    edges = np.flatnonzero(np.diff(is_own)).reshape(-1, 2).tolist()
    return [(start, end) for start, end in edges if text[start:end].strip()] or english


def _reactions(rows: pa.Table, _: Lexicon) -> pa.Table:
    spans = rows["sentence_spans"].combine_chunks()
    counts = spans.value_lengths().to_numpy()
    starts, ends = (field.to_numpy() for field in spans.flatten().flatten())
    reading = model.read(list(_sentences(rows, counts, starts.tolist(), ends.tolist())), counts)
    # Three decimals are finer than the model is, and compress to a third.
    scores = reading.sentence_scores.round(3)
    firsts = np.concatenate([[0], np.cumsum(counts)])
    strongest = np.maximum.reduceat(scores, firsts[:-1]) if len(rows) else scores
    sentence, reaction = np.nonzero(scores >= REACTION_THRESHOLD)
    found = (reaction, _exact(scores[sentence, reaction]), starts[sentence], ends[sentence])
    sentiment = _exact(reading.sentiment)
    return pa.table(
        {
            "sentence_count": counts.astype(np.int64),
            "sentiment": sentiment,
            "sentiment_class": class_of_sign(sentiment),
            "predicted_stars": _exact(reading.predicted_stars),
            **dict(zip(REACTIONS, np.ascontiguousarray(strongest.T), strict=True)),
            **{
                f"ekman_{name}": strongest[:, [REACTIONS.index(f) for f in feelings]].max(axis=1)
                for name, feelings in EKMAN.items()
            },
            "found": pa.ListArray.from_arrays(
                np.searchsorted(sentence, firsts).astype(np.int32),
                pa.StructArray.from_arrays(
                    [pa.array(values, f.type) for values, f in zip(found, _FOUND, strict=True)],
                    fields=list(_FOUND),
                ),
            ),
        }
    )


def _sentences(
    rows: pa.Table, counts: np.ndarray, starts: list[int], ends: list[int]
) -> Iterator[str]:
    texts = rows["text"].to_pylist()
    owners = np.repeat(np.arange(len(texts)), counts).tolist()
    return (texts[at][start:end] for at, start, end in zip(owners, starts, ends, strict=True))


def _exact(values: model.Floats) -> np.ndarray:
    return values.astype(np.float64).round(4) + 0.0


@cache
def _library(name: str) -> str:
    return version(name)


LANGUAGE = Step(
    "language",
    2,
    ("text",),
    ("language", Column("english_spans", SPANS, "The English passages of a mixed review.")),
    _language,
    depends_on=lambda _: _library("pycld2"),
)
CLEAN = Step(
    "clean",
    2,
    ("text", "quote_spans", "language", "english_spans"),
    (
        Column("words", WORD_LISTS, "The bare words of Algorithm 1."),
        Column("all_words", WORD_LISTS, "The same with their stop words."),
        Column("sentence_spans", SPANS, "The reviewer's own English sentences."),
    ),
    _clean,
    after=LANGUAGE,
)
POLARITY = Step(
    "polarity",
    1,
    ("language", "words"),
    ("polarity", "subjectivity", "polarity_class"),
    lambda rows, _: score_polarity(Words.from_lists(rows["words"])),
    after=CLEAN,
    depends_on=lambda _: _library("textblob"),
    batch_rows=25_000,
)
EMOTIONS = Step(
    "emotions",
    1,
    ("language", "all_words"),
    (*LEXICON_COLUMNS, "lexicon_class"),
    lambda rows, lexicon: count_emotions(Words.from_lists(rows["all_words"]), lexicon),
    after=CLEAN,
    depends_on=lambda lexicon: lexicon,
    batch_rows=25_000,
)
# One pass of the model gives both its sentiment and its reactions, so it is a step of its own,
# which a change of lexicon does not repeat.
MODEL = Step(
    "reactions",
    1,
    ("language", "text", "sentence_spans"),
    (
        "sentence_count", "sentiment", "sentiment_class", "predicted_stars", *REACTIONS,
        *(f"ekman_{name}" for name in EKMAN),
        Column("found", pa.list_(_FOUND), "The reactions of each sentence."),
    ),
    _reactions,
    after=CLEAN,
    depends_on=lambda _: model.model_version(),
    batch_rows=1_500,
)  # fmt: skip
STEPS = {step.name: step for step in (LANGUAGE, CLEAN, POLARITY, EMOTIONS, MODEL)}
