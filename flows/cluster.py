"""Run the scoring tasks on an existing Dask cluster, once it has shown that it can run them."""

import asyncio
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

from distributed import KilledWorker
from distributed.comm.core import CommClosedError
from prefect import get_client
from prefect.context import SettingsContext, get_settings_context
from prefect.events.worker import EventsWorker
from prefect_dask import DaskTaskRunner

from bookemo.errors import BookemoError, InputError, TransientError
from bookemo.flows.temporary_server import send_what_is_queued
from bookemo.scoring.terms import Terms

#: Dask's default of 30 s suits a scheduler that is still starting; this one should be up.
CONNECT_SECONDS = 5
#: For the first worker of a cluster that has only just been asked for.
WORKER_SECONDS = 60


class ClusterRunner(DaskTaskRunner):  # type: ignore[misc]
    def __init__(self, address: str, terms: Terms) -> None:
        super().__init__(address=address, client_kwargs={"timeout": CONNECT_SECONDS})
        self._terms = terms

    def __enter__(self) -> "ClusterRunner":
        super().__enter__()
        try:
            self._connect()
            self._vet()
        except BaseException:
            super().__exit__(None, None, None)
            raise
        return self

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        if error is None:
            with suppress(OSError):  # only Prefect's record of the last tasks depends on it
                self.client.run(_send_queued, on_error="ignore")
        super().__exit__(kind, error, traceback)
        if isinstance(error, KilledWorker):
            raise TransientError(
                f"Several workers of {self.address} died on the same shard. "
                "Look in their logs, give them more memory if they ran out, and run again."
            ) from error
        if isinstance(error, CancelledError | CommClosedError):
            raise TransientError(
                f"The Dask scheduler at {self.address} was lost. The next run resumes this one."
            ) from error

    def submit(self, *arguments: Any, **options: Any) -> Any:
        future = super().submit(*arguments, **options)
        # Fetched at once: Dask repeats a dead worker's tasks, which then find nothing to count.
        future.wrapped_future.add_done_callback(lambda _: future.wait())
        return future

    def _connect(self) -> None:
        try:
            client = self.client
        except (OSError, ValueError, RuntimeError) as error:
            raise TransientError(
                f"No Dask scheduler answers at {self.address} ({error}). Start it, or unset "
                "BOOKEMO_DASK_ADDRESS to score on this machine. The next run resumes this one."
            ) from None
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise TransientError(
                f"The Dask scheduler at {self.address} has no workers. Start some, and run again."
            ) from None

    def _vet(self) -> None:
        try:
            # The scheduler unpickles every task too.
            self.client.run_on_scheduler(self._terms.check_software)
            outcomes = self.client.run(
                _vet_worker, self._terms, get_settings_context().serialize(), on_error="return"
            )
        except (ImportError, AttributeError) as error:
            outcomes = {self.address: error}
        for address, fault in outcomes.items():
            if isinstance(fault, BookemoError):
                raise type(fault)(f"At the Dask worker {address}: {fault}")
            if fault and not isinstance(fault, CommClosedError):  # Dask does without a dead worker
                raise InputError(
                    f"The Dask process at {address} cannot run bookemo ({fault!r}). Install the "
                    "same bookemo, with its extras, on the scheduler and on every worker."
                )


async def _vet_worker(terms: Terms, prefect_settings: dict[str, Any]) -> Exception | None:
    """Returns the fault: were it raised, Dask would log the arguments and Prefect's password."""
    try:
        # Dask calls this in the worker's event loop, which must go on sending heartbeats.
        await asyncio.to_thread(terms.check)
        with SettingsContext(**prefect_settings):
            await asyncio.to_thread(_require_api)
        # A worker keeps sending events to the first server that it used, until they are drained.
        await EventsWorker.drain_all(timeout=0)  # type: ignore[misc]  # awaitable in an event loop
    except Exception as error:
        return error
    return None


def _require_api() -> None:
    with get_client(httpx_settings={"timeout": CONNECT_SECONDS}, sync_client=True) as client:
        if client.api_healthcheck():
            raise InputError(
                f"Prefect's API at {client.api_url} cannot be reached. Workers on other machines "
                "need PREFECT_API_URL set, where bookemo runs, to a server that they can reach too."
            )


async def _send_queued() -> None:
    await asyncio.to_thread(send_what_is_queued)
