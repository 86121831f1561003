"""How a lake stands: its tables, what is stale or damaged, and its last runs."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any

from bookemo.discovery.index import similar_is_current
from bookemo.errors import InputError, LakeError
from bookemo.lake.integrity import find_damage
from bookemo.lake.store import Store
from bookemo.profiles.aggregate import profiles_are_current
from bookemo.scoring.shards import stale_shards
from bookemo.settings import load_settings
from bookemo.sources.web.progress import list_status
from bookemo.tables.catalog import PUBLIC_TABLES, RUNS
from bookemo.tables.table import Table

_UNITS = {
    spelling: f"{unit}s"
    for unit, short in (
        ("second", "sec"), ("minute", "min"), ("hour", "hr"), ("day", "day"), ("week", "wk"),
    )
    for spelling in (unit[0], short, f"{short}s", unit, f"{unit}s")
}  # fmt: skip
_RUNS_SHOWN = 5
_RUN_COLUMNS = (
    "run_id", "command", "status", "started_at", "seconds", "rows_in", "rows_kept",
    "rows_rejected", "rows_duplicate",
)  # fmt: skip


def lake_status(
    store: Store, *, max_age: str | None = None, of: str | None = None, deep: bool = False
) -> dict[str, Any]:
    """`problems` is empty when the lake is whole and, given `max_age`, a run `of` is recent."""
    if of and (of not in ("refresh", "import") or not max_age):
        raise InputError("--of takes refresh or import, and needs --max-age.")
    limit = max_age and _parse_age(max_age)
    damage = find_damage(store, deep=deep)
    is_frozen = store.is_frozen
    problems = [str(file) for file in damage]
    runs = [] if any(file.path == store.path(RUNS) for file in damage) else _whole_runs(store)
    if limit:
        of = of or _scheduled_command(store, runs)
        problems += _too_old(runs, of, limit, str(max_age))
    return {
        "lake": store.location,
        "format_version": (store.marker() or {}).get("format_version"),
        "is_frozen": is_frozen,
        "tables": {table.name: _row_count(store, table) for table in PUBLIC_TABLES},
        "stale": [] if damage or is_frozen else _stale(store),
        "problems": problems,
        "max_age_of": of,
        "runs": runs[-_RUNS_SHOWN:],
        "list": list_status(store),
    }


def _row_count(store: Store, table: Table) -> int | None:
    try:
        return store.count(table)
    except LakeError:
        return None


def _whole_runs(store: Store) -> list[dict[str, Any]]:
    rows = store.read(RUNS, ["step", *_RUN_COLUMNS]).to_pylist()
    return [row for row in rows if row.pop("step") == "run"]


def _stale(store: Store) -> list[str]:
    stale = [f"the scores of {shard.shard}" for shard in stale_shards(store)]
    if stale or not profiles_are_current(store):
        return [*stale, "book_profiles", "book_reactions", "similar_books"]
    return [] if similar_is_current(store) else ["similar_books"]


def _parse_age(age: str) -> timedelta:
    match = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([a-z]+)", age.strip().lower())
    if not match or match[2] not in _UNITS:
        raise InputError(f'"{age}" is not an age. Write it as 26h, 90m or 2d.')
    return timedelta(**{_UNITS[match[2]]: float(match[1])}) or timedelta(microseconds=1)


def _scheduled_command(store: Store, runs: list[dict[str, Any]]) -> str:
    """An import by hand must not hide that the nightly flow has stopped, or never started."""
    commands = {run["command"] for run in runs}
    if "refresh" in commands or "import" not in commands:
        return "refresh"
    settings = load_settings()
    is_configured_lake = settings.lake == load_settings(lake=store.location).lake
    return "refresh" if is_configured_lake and settings.books.exists() else "import"


def _too_old(runs: list[dict[str, Any]], command: str, limit: timedelta, age: str) -> list[str]:
    ends = [
        run["started_at"] + timedelta(seconds=run["seconds"])
        for run in runs
        if run["command"] == command and run["status"] == "completed"
    ]
    if ends and datetime.now(UTC) - ends[-1] <= limit:
        return []
    last = f"the last ended at {ends[-1]:%Y-%m-%d %H:%M} UTC" if ends else "none ever has"
    return [f"No {command} completed within {age}: {last}"]
