"""A task for each scoring step. These are what other processes, or a cluster, run."""

from prefect import Task, task

from bookemo.lake.store import Shard, Store
from bookemo.scoring import steps
from bookemo.scoring.shards import StepResult, run_step
from bookemo.tasks.retrying import RETRIED


@task(name="Detect language", task_run_name="Detect language: {shard}", **RETRIED)
def detect_language(lake: str, shard: Shard) -> StepResult:
    return run_step(Store(lake), steps.LANGUAGE, shard)


@task(name="Clean text", task_run_name="Clean text: {shard}", **RETRIED)
def clean_text(lake: str, shard: Shard) -> StepResult:
    return run_step(Store(lake), steps.CLEAN, shard)


@task(name="Score polarity", task_run_name="Score polarity: {shard}", **RETRIED)
def score_polarity(lake: str, shard: Shard) -> StepResult:
    return run_step(Store(lake), steps.POLARITY, shard)


@task(name="Count emotions", task_run_name="Count emotions: {shard}", **RETRIED)
def count_emotions(lake: str, shard: Shard) -> StepResult:
    return run_step(Store(lake), steps.EMOTIONS, shard)


@task(name="Read reactions", task_run_name="Read reactions: {shard}", **RETRIED)
def read_reactions(lake: str, shard: Shard) -> StepResult:
    return run_step(Store(lake), steps.MODEL, shard)


STEP_TASKS: dict[str, Task[[str, Shard], StepResult]] = {
    steps.LANGUAGE.name: detect_language,
    steps.CLEAN.name: clean_text,
    steps.POLARITY.name: score_polarity,
    steps.EMOTIONS.name: count_emotions,
    steps.MODEL.name: read_reactions,
}
