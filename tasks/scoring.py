"""A task for each scoring step. These are what other processes, or a cluster, run."""

from prefect import Task, task

from bookemo.lake.store import Shard, Store
from bookemo.scoring import steps
from bookemo.scoring.shards import StepResult, run_step
from bookemo.tasks.options import named


@task(**named("Detect language", per_shard=True))
def detect_language(lake: str, shard: Shard) -> StepResult:
    return run_step(Store(lake), steps.LANGUAGE, shard)


@task(**named("Clean text", per_shard=True))
def clean_text(lake: str, shard: Shard) -> StepResult:
    return run_step(Store(lake), steps.CLEAN, shard)


@task(**named("Score polarity", per_shard=True))
def score_polarity(lake: str, shard: Shard) -> StepResult:
    return run_step(Store(lake), steps.POLARITY, shard)


@task(**named("Count emotions", per_shard=True))
def count_emotions(lake: str, shard: Shard) -> StepResult:
    return run_step(Store(lake), steps.EMOTIONS, shard)


@task(**named("Read reactions", per_shard=True))
def read_reactions(lake: str, shard: Shard) -> StepResult:
    return run_step(Store(lake), steps.MODEL, shard)


STEP_TASKS: dict[str, Task[[str, Shard], StepResult]] = {
    steps.LANGUAGE.name: detect_language,
    steps.CLEAN.name: clean_text,
    steps.POLARITY.name: score_polarity,
    steps.EMOTIONS.name: count_emotions,
    steps.MODEL.name: read_reactions,
}
