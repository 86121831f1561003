"""What all tasks share: a readable name, no cache (the lake is one), and retries."""

import errno
from typing import Any, TypedDict

from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State

from bookemo.errors import BookemoError, TransientError


class TaskOptions(TypedDict):
    name: str
    task_run_name: str
    retries: int
    retry_delay_seconds: list[float]
    retry_condition_fn: Any
    cache_policy: Any
    persist_result: bool


def _may_heal(task: object, task_run: object, state: State[Any]) -> bool:
    error = state.result(raise_on_failure=False)
    if isinstance(error, OSError):
        return error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EACCES)
    return isinstance(error, TransientError) or not isinstance(error, BookemoError)


def named(name: str, *, per_shard: bool = False) -> TaskOptions:
    return TaskOptions(
        name=name,
        task_run_name=f"{name}: {{shard}}" if per_shard else name,
        retries=2,
        retry_delay_seconds=[1, 5],
        retry_condition_fn=_may_heal,
        cache_policy=NO_CACHE,
        persist_result=False,
    )
