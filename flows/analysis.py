"""Bring every derived table up to date with the reviews."""

from bookemo.errors import CheckError
from bookemo.flows.runners import choose_runner, on_terms
from bookemo.flows.scoring_order import score_shards
from bookemo.lake.runs import Run
from bookemo.lake.store import Store
from bookemo.quality.checker import Checker
from bookemo.scoring.shards import StaleShard, stale_shards
from bookemo.scoring.steps import STEPS
from bookemo.scoring.terms import Terms
from bookemo.settings import Settings
from bookemo.tasks.progress import progress
from bookemo.tasks.publishing import (
    apply_trained_models,
    find_similar_books,
    profile_books,
    publish_shard,
)
from bookemo.tasks.scoring import STEP_TASKS

#: Shards in flight for each worker: enough to keep it busy, and few enough to publish early.
_SHARDS_AHEAD = 2
_CLUSTER_WORKERS = 64


def analyse(run: Run, checker: Checker, settings: Settings) -> None:
    for step in STEPS:
        run.count(step)
    if stale := stale_shards(Store(run.lake)):
        _score(run, checker, settings, stale)
    apply_trained_models(run)
    profile_books(run)
    find_similar_books(run)


def _score(run: Run, checker: Checker, settings: Settings, stale: list[StaleShard]) -> None:
    ahead = _SHARDS_AHEAD * (_CLUSTER_WORKERS if settings.dask_address else settings.worker_count)
    terms = Terms.of_run(run.lake)
    tasks = {name: on_terms(task, terms) for name, task in STEP_TASKS.items()}
    runner = choose_runner(settings, terms, sum(shard.new_texts for shard in stale))
    with runner, progress("Scoring shards") as update:
        scored = score_shards(runner, tasks, run.lake, stale, ahead)
        for done, (shard, results) in enumerate(scored, 1):
            for step, result in results.items():
                english = {"english": result.english} if result.english else None
                run.count(step, kept=result.scored, seconds=result.seconds, details=english)
            try:
                publish_shard(run, checker, shard)
            except CheckError as error:
                run.fail("check", str(error))
            update(done, len(stale))
