"""The lake's runs, checks and quarantine, as counts.

Errors, warnings and rejected rows stay out: they quote paths, titles and text, which must not
outlive `forget` or travel with a report.
"""

import json
from typing import Any

import pyarrow.compute as pc

from bookemo.lake.store import Store
from bookemo.tables.catalog import QUARANTINE, RUNS

#: About two months of nights.
RUNS_SHOWN = 60
_COUNTS = ("status", "seconds", "rows_in", "rows_kept", "rows_rejected", "rows_duplicate")
_VERSIONS = ("code_version", "model_version", "lexicon_version")


def run_history(store: Store) -> dict[str, Any]:
    """The latest runs, newest first."""
    rows = store.read(RUNS)
    run_ids = rows.filter(pc.field("step") == "run").sort_by("started_at")["run_id"]
    latest = run_ids[-RUNS_SHOWN:]
    runs: dict[str, dict[str, Any]] = {run_id: {"steps": []} for run_id in latest.to_pylist()}
    for row in rows.filter(pc.is_in(rows["run_id"], latest)).to_pylist():
        run = runs[row["run_id"]]
        if row["step"] == "run":
            run |= {name: row[name] for name in ("run_id", "command", *_COUNTS, *_VERSIONS)}
            run["started"] = f"{row['started_at']:%Y-%m-%d %H:%M}"
        else:
            run["steps"].append({name: row[name] for name in ("step", *_COUNTS)})
        if row["step"] == "check":
            unmet = json.loads(row["detail"] or "{}")
            totals = {name: unmet.pop(name, 0) for name in ("passed", "failed")}
            run["checks"] = totals | {"unmet": list(unmet)}
    return {"total": len(run_ids), "runs": list(runs.values())[::-1]}


def quarantine_counts(store: Store) -> list[dict[str, Any]]:
    groups = store.read(QUARANTINE, ["reason", "source"]).group_by(["reason", "source"])
    counts = groups.aggregate([([], "count_all")]).rename_columns({"count_all": "rows"})
    return list(counts.sort_by([("rows", "descending"), ("reason", "ascending")]).to_pylist())
