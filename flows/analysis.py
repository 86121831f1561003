"""Bring every derived table up to date with the reviews."""

from collections import deque

from prefect.futures import PrefectFuture

from bookemo.errors import CheckError
from bookemo.flows.runners import choose_runner, on_terms
from bookemo.lake.runs import Run
from bookemo.lake.store import Shard, Store
from bookemo.quality.checker import Checker
from bookemo.scoring.shards import StaleShard, StepResult, stale_shards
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

Futures = dict[str, PrefectFuture[StepResult]]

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
    waiting = deque(stale)
    submitted: deque[tuple[Shard, Futures]] = deque()
    terms = Terms.of_run(run.lake)
    tasks = {name: on_terms(task, terms) for name, task in STEP_TASKS.items()}
    runner = choose_runner(settings, terms, sum(shard.new_texts for shard in stale))
    with runner, progress("Scoring shards") as update:
        for done in range(len(stale)):
            while waiting and len(submitted) < ahead:
                shard, steps, _ = waiting.popleft()
                futures: Futures = {}
                for name in steps:
                    after = STEPS[name].after
                    earlier = [futures[after.name]] if after and after.name in futures else []
                    parameters = {"lake": run.lake, "shard": shard}
                    futures[name] = runner.submit(tasks[name], parameters, earlier)
                submitted.append((shard, futures))
            _publish(run, checker, *submitted.popleft())
            update(done + 1, len(stale))


def _publish(run: Run, checker: Checker, shard: Shard, futures: Futures) -> None:
    for step, future in futures.items():
        result = future.result()  # only waiting would hide a failure
        english = {"english": result.english} if result.english else None
        run.count(step, kept=result.scored, seconds=result.seconds, details=english)
    try:
        publish_shard(run, checker, shard)
    except CheckError as error:
        run.fail("check", str(error))
