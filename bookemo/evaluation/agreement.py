"""How far raters agree: Cohen's kappa, Krippendorff's alpha and each item's majority label."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from bookemo.errors import InputError
from bookemo.evaluation.judgements import Judgements, Verdict, majority
from bookemo.evaluation.labels import NONE

Pair = tuple[str, str]


@dataclass(frozen=True)
class Agreement:
    """A figure is None where it is undefined: where everyone gave one and the same label."""

    cohen_kappa: float | None
    krippendorff_alpha: float | None
    item_count: int
    rater_count: int
    #: On whether an item has any label but "none"; None where that label is not in use.
    any_label: dict[str, object] | None
    by_label: list[dict[str, object]]
    by_rater: list[dict[str, object]]
    by_pair: list[dict[str, object]]
    majority: list[dict[str, object]]


def cohen_kappa(pairs: Mapping[tuple[Hashable, Hashable], int]) -> float | None:
    """From how often two raters gave each pair of labels."""
    first, second = Counter[Hashable](), Counter[Hashable]()
    for (one, other), count in pairs.items():
        first[one] += count
        second[other] += count
    total = first.total()
    agreed = sum(count for (one, other), count in pairs.items() if one == other)
    by_chance = sum(count * second[label] for label, count in first.items())
    return None if by_chance == total**2 else (total * agreed - by_chance) / (total**2 - by_chance)


def krippendorff_alpha(items: Iterable[Iterable[Hashable]]) -> float | None:
    """For nominal labels, from the labels that each item got. Raters may skip items."""
    totals = Counter[Hashable]()
    observed = 0.0
    for labels in items:
        counts = Counter(labels)
        if counts.total() > 1:
            totals.update(counts)
            observed += _unlike_pairs(counts) / (counts.total() - 1)
    expected = _unlike_pairs(totals)
    return 1 - (totals.total() - 1) * observed / expected if expected else None


def measure_agreement(judgements: Judgements) -> Agreement:
    """Where an item has several labels, raters agree only if they give the very same set."""
    items = judgements.by_item()
    pairs: defaultdict[Pair, Counter[tuple[Verdict, Verdict]]] = defaultdict(Counter)
    for verdicts in items.values():
        for one, other in combinations(sorted(verdicts), 2):
            pairs[one, other][verdicts[one], verdicts[other]] += 1
    if not pairs:
        raise InputError(
            f"{judgements.origin}: no item was labelled by two raters, so there is no agreement to "
            "measure. Give each rater the same items, under a name of their own in `rater`."
        )

    def kappas(view: Callable[[Verdict], Hashable]) -> dict[Pair, float | None]:
        return {pair: cohen_kappa(_viewed(counts, view)) for pair, counts in pairs.items()}

    def figures(view: Callable[[Verdict], Hashable]) -> dict[str, float | None]:
        alpha = krippendorff_alpha(map(view, verdicts.values()) for verdicts in items.values())
        return {"cohen_kappa": _mean(kappas(view).values()), "krippendorff_alpha": alpha}

    overall, by_pair = figures(frozenset), kappas(frozenset)
    uses = Counter(key for given in items.values() for keys in given.values() for key in keys)
    raters = Counter(rater for verdicts in items.values() for rater in verdicts)
    return Agreement(
        cohen_kappa=overall["cohen_kappa"],
        krippendorff_alpha=overall["krippendorff_alpha"],
        item_count=len(items),
        rater_count=len(raters),
        any_label={**figures(_has(NONE))} if NONE in uses else None,
        by_label=[
            {"label": judgements.names[key], "count": count, **figures(_has(key))}
            for key, count in uses.most_common()
        ],
        by_rater=[
            {
                "rater": rater,
                "item_count": count,
                "cohen_kappa": _mean(kappa for pair, kappa in by_pair.items() if rater in pair),
            }
            for rater, count in sorted(raters.items())
        ],
        by_pair=[
            {"raters": list(pair), "item_count": pairs[pair].total(), "cohen_kappa": by_pair[pair]}
            for pair in sorted(pairs)
        ],
        majority=[
            {
                "item": item,
                "label": "; ".join(sorted(judgements.names[k] for k in majority(given.values())))
                or None,
                "rater_count": len(given),
            }
            for item, given in items.items()
        ],
    )


def _has(key: str) -> Callable[[Verdict], bool]:
    return lambda verdict: key in verdict


def _viewed(
    pairs: Counter[tuple[Verdict, Verdict]], view: Callable[[Verdict], Hashable]
) -> Counter[tuple[Hashable, Hashable]]:
    viewed = Counter[tuple[Hashable, Hashable]]()
    for (one, other), count in pairs.items():
        viewed[view(one), view(other)] += count
    return viewed


def _unlike_pairs(counts: Counter[Hashable]) -> int:
    return counts.total() ** 2 - sum(count**2 for count in counts.values())


def _mean(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None
