"""Choose where the scoring tasks run: in this process, in one for each core, or on a cluster."""

import os
import signal
import ssl
import threading
from copy import copy
from functools import cache, wraps
from importlib.util import find_spec
from multiprocessing import parent_process
from typing import Any

from prefect import Task
from prefect.task_runners import ProcessPoolTaskRunner, TaskRunner, ThreadPoolTaskRunner

from bookemo.errors import InputError
from bookemo.lake.store import Shard
from bookemo.scoring.shards import StepResult
from bookemo.scoring.startup import prepare_scoring_process
from bookemo.scoring.terms import Terms
from bookemo.settings import Settings

#: About as many texts as one core scores while other processes are starting.
_TEXTS_WORTH_PROCESSES = 20_000


def choose_runner(settings: Settings, terms: Terms, new_texts: int) -> TaskRunner[Any]:
    if settings.dask_address:
        if not find_spec("prefect_dask"):
            raise InputError("dask_address needs the dask extra: pip install '.[dask]'.")
        from bookemo.flows.cluster import ClusterRunner

        return ClusterRunner(settings.dask_address, terms)
    if new_texts < _TEXTS_WORTH_PROCESSES or settings.worker_count == 1:
        # The steps hold the interpreter's lock, so more threads would only take turns.
        return ThreadPoolTaskRunner(max_workers=1)
    return ProcessPoolTaskRunner(settings.worker_count, initializer=_start_worker)


def on_terms(task: Task[[str, Shard], StepResult], terms: Terms) -> Task[[str, Shard], StepResult]:
    """The same task, refusing to run in a process that does not share the run's terms."""
    step, bound = task.fn, copy(task)

    @wraps(step)
    def run(lake: str, shard: Shard) -> StepResult:
        with terms.kept():
            return step(lake, shard)

    bound.fn = run
    return bound


def _start_worker() -> None:
    prepare_scoring_process()
    _load_certificates_once()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it without a traceback
    threading.Thread(target=end_with_parent, daemon=True).start()


def _load_certificates_once() -> None:
    """Prefect makes two clients for each task, and each would parse the authorities' file anew."""
    create = ssl.create_default_context
    remembered = cache(create)

    def create_or_reuse(*purpose: Any, **options: Any) -> ssl.SSLContext:
        # Without a file, Prefect goes on to switch off the context's checks.
        return (remembered if options.get("cafile") else create)(*purpose, **options)

    ssl.create_default_context = create_or_reuse


def end_with_parent() -> None:
    """A worker that outlived a killed flow would write to a lake whose lock has passed on."""
    if parent := parent_process():
        parent.join()
        os._exit(1)
