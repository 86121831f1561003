"""From what raters said of texts to the classification problems that methods are given."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from bookemo.errors import InputError
from bookemo.evaluation.corpus import Corpus, Rows
from bookemo.evaluation.judgements import Judgements, Verdict, majority
from bookemo.evaluation.labels import (
    NONE,
    Kind,
    Labels,
    are_reactions,
    interpret,
    label_key,
    reaction_of,
)

#: With fewer, a fold's training part can be left with a single example of a label.
MIN_PER_LABEL = 3
#: The nearest-neighbour method needs five texts in half of them.
MIN_EXAMPLES = 10
#: Past this, the column is more likely to hold ids or free text than classes.
MAX_LABELS = 100
_NAMED_LABEL_COUNT = 8
_STAR_POLARITIES = {"1": "negative", "2": "negative", "4": "positive", "5": "positive"}


@dataclass(frozen=True)
class Problem:
    """Some rows of a corpus, each with one right answer."""

    corpus: Corpus
    rows: Rows
    answers: Rows
    labels: Labels
    #: The label that this problem is about, when labels are evaluated one by one.
    subject: str | None = None

    @cached_property
    def counts(self) -> Rows:
        return np.bincount(self.answers, minlength=len(self.labels.names))

    def part(self, positions: Rows) -> "Problem":
        return replace(self, rows=self.rows[positions], answers=self.answers[positions])


@dataclass
class Examples:
    """Distinct texts, each with every verdict on it. A text that stood in two folds would be
    tested on what was trained on, so repeats are one example.
    """

    origin: str
    verdicts: dict[str, list[Verdict]]
    names: dict[str, str]
    #: What was left out or assumed, for the user to read.
    notes: list[str] = field(default_factory=list)

    @classmethod
    def from_judgements(cls, judgements: Judgements) -> "Examples":
        verdicts = defaultdict(list)
        for judgement in judgements.all:
            verdicts[judgement.item].append(judgement.verdict)
        notes = list(judgements.notes)
        if len(judgements.all) > len(verdicts):
            notes.append(
                f"{len(judgements.all):,} rows hold {len(verdicts):,} distinct texts. "
                "Each counts once, with its majority label."
            )
        return cls(judgements.origin, dict(verdicts), judgements.names, notes)

    @property
    def has_label_sets(self) -> bool:
        """Whether labels are to be taken one by one, as those of a filled-in sheet are."""
        return self._has_several_labels or are_reactions(self.names)

    @property
    def _has_several_labels(self) -> bool:
        return any(len(verdict) > 1 for given in self.verdicts.values() for verdict in given)

    def limit(self, count: int, seed: int) -> None:
        if len(self.verdicts) > count:
            texts = sorted(self.verdicts)
            self.notes.append(f"Using a seeded {count:,} of {len(texts):,} texts (see --limit).")
            chosen = np.random.default_rng(seed).permutation(len(texts))[:count]
            self.verdicts = {texts[at]: self.verdicts[texts[at]] for at in chosen}

    def stars_to_polarity(self) -> None:
        if not set(self.names) <= set("12345"):
            raise InputError(f"{self.origin}: the labels are not stars from 1 to 5. Drop --stars.")
        polarities = {
            text: [frozenset([_STAR_POLARITIES[s]]) for v in given for s in v if s != "3"]
            for text, given in self.verdicts.items()
        }
        self.verdicts = {text: given for text, given in polarities.items() if given}
        self.names = {name: name for name in _STAR_POLARITIES.values()}
        self.notes.append("1 and 2 stars count as negative, 4 and 5 as positive; 3 is left out.")

    def problem(self, *, reaction: str | None = None) -> Problem:
        """One problem, in which each text has the one label that most raters gave it."""
        settled = self._settled()
        counts = Counter(settled.values())
        keys = sorted(key for key, count in counts.items() if count >= MIN_PER_LABEL)
        self._require_enough(counts, keys)
        if rare := [key for key in counts if key not in keys]:
            self.notes.append(
                f"Left out, with under {MIN_PER_LABEL} examples: {self._listed(counts, rare)}."
            )
        labels = interpret([self.names[key] for key in keys], reaction=reaction)
        if reaction and reaction not in labels.meanings:
            raise InputError(
                f"{self.origin}: --reaction needs labels that say yes or no, and these are "
                f"{self._listed(counts, keys)}. Drop the option, or label with yes and no."
            )
        if labels.kind is Kind.POLARITY and "1" in keys:
            self.notes.append("Methods that come trained read 1 as positive (see --reaction).")
        return _problem(settled, keys, labels)

    def problem_to_learn(self, label: str | None) -> Problem:
        """All the labels as one problem, or else one of them as a yes-or-no question."""
        offered = self._listed(self._uses(), sorted(self.names))
        if label is None:
            if self._has_several_labels:
                raise InputError(
                    f"{self.origin} gives some texts several labels. Choose the one to learn "
                    f"with --label: {offered}."
                )
            return self.problem()
        if (key := label_key(label)) not in self.names:
            raise InputError(f"{self.origin} has no label {label!r}. Choose from: {offered}.")
        answers = {
            text: [frozenset(["yes" if key in verdict else "no"]) for verdict in given]
            for text, given in self.verdicts.items()
        }
        return Examples(self.origin, answers, {"no": "no", "yes": "yes"}, self.notes).problem()

    def problem_like(self, training: Problem) -> Problem:
        """These examples as a test set for the labels of `training`."""
        keys = [label_key(name) for name in training.labels.names]
        settled = self._settled()
        counts = Counter(settled.values())
        if unknown := [key for key in counts if key not in keys]:
            raise InputError(
                f"{self.origin} has labels that the training file lacks: "
                f"{self._listed(counts, unknown)}. Use the same labels in both."
            )
        seen = set(training.corpus.texts)
        unseen = {text: key for text, key in settled.items() if text not in seen}
        if len(unseen) < MIN_EXAMPLES:
            raise InputError(
                f"{self.origin} has too few examples that are not in the training file: "
                f"{len(unseen)}. At least {MIN_EXAMPLES} are needed."
            )
        if repeats := len(settled) - len(unseen):
            self.notes.append(f"{repeats:,} test texts are also training texts and were left out.")
        return _problem(unseen, keys, training.labels)

    def problems_by_label(self) -> list[Problem]:
        """A yes-or-no problem for each label. A text on which raters split evenly is left out."""
        corpus = Corpus(sorted(self.verdicts))
        given = [self.verdicts[text] for text in corpus.texts]
        counts = self._uses()
        self._require_enough(counts, list(counts))
        problems = []
        for key in sorted(counts.keys() - {NONE}):
            shares = np.array([sum(key in v for v in votes) / len(votes) for votes in given])
            rows = np.flatnonzero(shares != 0.5)
            labels = interpret(("no", "yes"), reaction=reaction_of(key))
            answers = (shares[rows] > 0.5).astype(np.intp)
            problems.append(Problem(corpus, rows, answers, labels, reaction_of(key) or key))
        usable = [p for p in problems if p.counts.all() and len(p.rows) >= MIN_EXAMPLES]
        if not usable:
            raise InputError(
                f"{self.origin}: no label has a majority both for it on one text and against it "
                "on another. Label more texts, or add a third rater."
            )
        if dropped := [str(p.subject) for p in problems if not any(p is u for u in usable)]:
            self.notes.append(f"Left out, with no majority either way: {', '.join(dropped)}.")
        return usable

    def _uses(self) -> Counter[str]:
        """How many texts anyone gave each label."""
        return Counter(key for given in self.verdicts.values() for key in set().union(*given))

    def _settled(self) -> dict[str, str]:
        winners = {text: majority(given) for text, given in self.verdicts.items()}
        settled = {text: min(keys) for text, keys in winners.items() if len(keys) == 1}
        if disputed := len(winners) - len(settled):
            self.notes.append(f"{disputed:,} texts with no single majority label were left out.")
        return settled

    def _require_enough(self, counts: Counter[str], usable: Sequence[str]) -> None:
        found = self._listed(counts, counts) or "none"
        if len(counts) == 1:
            raise InputError(
                f"{self.origin} has only one label, {found}, so there is nothing to tell apart. "
                "Add examples of at least one other class."
            )
        if len(counts) > MAX_LABELS:
            raise InputError(
                f"{self.origin} has {len(counts):,} different labels, and the limit is "
                f"{MAX_LABELS}. Merge some, or check that the label column holds classes."
            )
        total = min(len(self.verdicts), sum(counts[key] for key in usable))
        if len(usable) < 2 or total < MIN_EXAMPLES:
            raise InputError(
                f"{self.origin} has too few examples: {found}. At least {MIN_EXAMPLES} distinct "
                f"texts are needed, with {MIN_PER_LABEL} or more for each of two labels."
            )

    def _listed(self, counts: Counter[str], keys: Iterable[str]) -> str:
        named = [f"{self.names[key][:40]!r} ({counts[key]:,})" for key in keys]
        more = " and more" if len(named) > _NAMED_LABEL_COUNT else ""
        return ", ".join(named[:_NAMED_LABEL_COUNT]) + more


def _problem(settled: dict[str, str], keys: Sequence[str], labels: Labels) -> Problem:
    # Sorted, so that the order of a file's rows changes neither folds nor figures.
    texts = sorted(text for text, key in settled.items() if key in keys)
    answers = np.array([keys.index(settled[text]) for text in texts], dtype=np.intp)
    return Problem(Corpus(texts), np.arange(len(texts)), answers, labels)
