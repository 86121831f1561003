"""What all tasks share: no cache, since the lake is one, and a retry for what may heal."""

import errno
from typing import Any, TypedDict

from prefect.cache_policies import NO_CACHE
from prefect.states import State

from bookemo.errors import BookemoError, TransientError


class TaskOptions(TypedDict):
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


RETRIED = TaskOptions(
    retries=2,
    retry_delay_seconds=[1, 5],
    retry_condition_fn=_may_heal,
    cache_policy=NO_CACHE,
    persist_result=False,
)
