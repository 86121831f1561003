"""Compress and write one batch on another core, while the next is being prepared."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context


class OneBehind:
    """Jobs run in order, one at a time. A job's error is raised by the next call."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._job: Future[None] | None = None

    def run(self, job: Callable[[], None]) -> None:
        self.wait()
        self._job = self._thread.submit(copy_context().run, job)

    def wait(self) -> None:
        if job := self._job:
            self._job = None
            job.result()

    def close(self) -> None:
        """Let a running job end, so that nothing writes once its owner has given up the lock."""
        self._thread.shutdown()
