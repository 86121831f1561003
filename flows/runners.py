"""Choose where the scoring tasks run: in this process, in one for each core, or on a cluster."""

import os
import signal
import threading
from multiprocessing import parent_process
from typing import Any

from prefect.task_runners import ProcessPoolTaskRunner, TaskRunner, ThreadPoolTaskRunner

from bookemo.errors import InputError
from bookemo.scoring.startup import import_nltk_lightly
from bookemo.settings import Settings

#: About as many texts as one core scores while other processes are starting.
_TEXTS_WORTH_PROCESSES = 20_000


def choose_runner(settings: Settings, new_texts: int) -> TaskRunner[Any]:
    if settings.dask_address:
        try:
            from prefect_dask import DaskTaskRunner
        except ImportError:
            raise InputError("dask_address needs the dask extra: pip install '.[dask]'.") from None
        runner: TaskRunner[Any] = DaskTaskRunner(address=settings.dask_address)
        return runner
    if new_texts < _TEXTS_WORTH_PROCESSES or settings.worker_count == 1:
        # The steps hold the interpreter's lock, so more threads would only take turns.
        return ThreadPoolTaskRunner(max_workers=1)
    return ProcessPoolTaskRunner(settings.worker_count, initializer=_start_worker)


def _start_worker() -> None:
    import_nltk_lightly()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it without a traceback
    threading.Thread(target=end_with_parent, daemon=True).start()


def end_with_parent() -> None:
    """A worker that outlived a killed flow would write to a lake whose lock has passed on."""
    if parent := parent_process():
        parent.join()
        os._exit(1)
