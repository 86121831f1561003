"""Who gave which labels to what."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from bookemo.errors import InputError
from bookemo.evaluation.labels import split_labels

#: The keys of the labels that one rater gave one item.
Verdict = frozenset[str]


class Judgement(NamedTuple):
    item: str
    rater: str
    verdict: Verdict
    place: str = ""


@dataclass
class Judgements:
    origin: str
    all: list[Judgement] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _spellings: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def add(self, item: str, rater: str, cell: str, place: str = "") -> bool:
        """False, and nothing is added, if the item or the label is blank."""
        labels = split_labels(cell)
        if not (item and labels):
            return False
        for key, spelling in labels.items():
            self._spellings[key][spelling] += 1
        self.all.append(Judgement(item, rater, frozenset(labels), place))
        return True

    @property
    def names(self) -> dict[str, str]:
        """Each label's commonest spelling."""
        return {
            key: max(sorted(seen), key=seen.__getitem__) for key, seen in self._spellings.items()
        }

    def by_item(self) -> dict[str, dict[str, Verdict]]:
        items: defaultdict[str, dict[str, Verdict]] = defaultdict(dict)
        for item, rater, verdict, place in self.all:
            if items[item].setdefault(rater, verdict) != verdict:
                raise InputError(
                    f"{place}: {rater!r} has already given item {item!r} another label. Keep one "
                    "row, and part several labels in its cell with semicolons."
                )
        return dict(items)


def majority(verdicts: Collection[Verdict]) -> Verdict:
    """The labels that more than half of the raters gave."""
    votes = Counter(key for verdict in verdicts for key in verdict)
    return frozenset(key for key, count in votes.items() if 2 * count > len(verdicts))
