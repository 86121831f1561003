"""Compare a night with earlier ones. A source that changes quietly shows here first."""

import json
from collections import defaultdict
from collections.abc import Mapping
from statistics import median

from bookemo.lake.runs import Run
from bookemo.lake.store import Store
from bookemo.tables.catalog import RUNS

_EARLIER_RUNS, _FEWEST_RUNS = 14, 3
#: A share of fewer rows than this moves too much by chance.
_FEWEST_ROWS = 30
#: About three standard errors of a share of that many rows.
_SHARE_CHANGE = 0.25
_VOLUME_FACTOR = 4

Counts = Mapping[str, Mapping[str, int]]


def find_drift(store: Store, run: Run) -> list[str]:
    """A warning for each measure that is far from its median over the command's last runs."""
    earlier: dict[str, dict[str, dict[str, int]]] = defaultdict(dict)
    for row in store.read(RUNS).to_pylist():
        if row["command"] == run.command and row["run_id"] != run.run_id and row["step"] != "run":
            earlier[row["run_id"]][row["step"]] = row | json.loads(row["detail"])
    tonight = _measures({step: vars(c) | dict(c.details) for step, c in run.steps.items()})
    history = [_measures(counts) for counts in list(earlier.values())[-_EARLIER_RUNS:]]
    warnings = []
    for name, value in tonight.items():
        values = [measures[name] for measures in history if name in measures]
        if len(values) < _FEWEST_RUNS:
            continue
        usual = median(values)
        if name != "volume":
            if abs(value - usual) >= _SHARE_CHANGE:
                warnings.append(f"Drift: the share of {name} is {value:.0%}; usually {usual:.0%}.")
        elif max(value, usual) >= max(_FEWEST_ROWS, _VOLUME_FACTOR * min(value, usual)):
            warnings.append(f"Drift: the volume is {value:,.0f} rows; usually {usual:,.0f}.")
    return warnings


def _measures(counts: Counts) -> dict[str, float]:
    landed, language = counts.get("land", {}), counts.get("language", {})
    reviews = landed.get("reviews_added", 0) + landed.get("reviews_edited", 0)
    shares = {
        "English reviews": (language.get("english", 0), language.get("rows_in", 0)),
        "unrated reviews": (landed.get("unrated", 0), reviews),
        "rejected rows": (landed.get("rows_rejected", 0), landed.get("rows_in", 0)),
    }
    return {"volume": landed.get("rows_in", 0)} | {
        name: part / whole for name, (part, whole) in shares.items() if whole >= _FEWEST_ROWS
    }
