"""Submit each shard's steps as they become ready.

Prefect's process pool waits for a task's dependencies in one of very few threads, so steps that
were submitted ahead of time would keep other shards' steps from idle cores.
"""

from collections import deque
from collections.abc import Iterator, Mapping
from queue import SimpleQueue
from typing import Any

from prefect import Task
from prefect.futures import PrefectFuture
from prefect.task_runners import TaskRunner

from bookemo.lake.store import Shard
from bookemo.scoring.shards import StaleShard, StepResult
from bookemo.scoring.steps import STEPS

Future = PrefectFuture[StepResult]


def score_shards(
    runner: TaskRunner[Any],
    tasks: Mapping[str, Task[[str, Shard], StepResult]],
    lake: str,
    stale: list[StaleShard],
    ahead: int,
) -> Iterator[tuple[Shard, dict[str, StepResult]]]:
    """Each shard, once its stale steps are done, with up to `ahead` shards in flight."""
    waiting = deque(stale)
    results: dict[Shard, dict[str, StepResult]] = {}
    ended: SimpleQueue[tuple[StaleShard, str, Future]] = SimpleQueue()

    def submit(work: StaleShard, name: str, after: list[Future]) -> None:
        future = runner.submit(tasks[name], {"lake": lake, "shard": work.shard}, after)
        future.add_done_callback(lambda _: ended.put((work, name, future)))

    def start_more() -> Iterator[tuple[Shard, dict[str, StepResult]]]:
        while waiting and len(results) < ahead:
            work = waiting.popleft()
            if not work.steps:
                yield work.shard, {}
                continue
            results[work.shard] = {}
            for name in _ready(work, None):
                submit(work, name, [])

    yield from start_more()
    while results:
        work, name, future = ended.get()
        results[work.shard][name] = future.result()  # only waiting would hide a failure
        for follower in _ready(work, name):
            submit(work, follower, [future])
        if len(results[work.shard]) == len(work.steps):
            done = results.pop(work.shard)
            yield from start_more()
            yield work.shard, done


def _ready(work: StaleShard, ended: str | None) -> list[str]:
    """The stale steps that wait for this one, or for none. The slowest, the model, goes first."""
    needs = {name: (after := STEPS[name].after) and after.name for name in reversed(work.steps)}
    return [name for name, need in needs.items() if (need if need in needs else None) == ended]
