import csv
import os
import signal
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from distributed import Client
from prefect.settings import temporary_settings

from bookemo.errors import InputError, TransientError
from bookemo.flows.runners import choose_runner, on_terms
from bookemo.lake.store import Shard, Store
from bookemo.lake.writer import writing
from bookemo.scoring.steps import STEPS
from bookemo.scoring.terms import Terms
from bookemo.settings import Settings
from bookemo.tables.catalog import REVIEWS
from bookemo.tasks.scoring import read_reactions
from tests.cluster.servers import (
    dask_scheduler,
    dask_worker,
    free_ports,
    process,
    wait_for,
)
from tests.lakes import DEMO, build_lake, contents, write_csv

_SHARDS = 4


@pytest.fixture(scope="module")
def cluster(endpoint, tmp_path_factory):
    folder, (port,) = tmp_path_factory.mktemp("dask"), free_ports(1)
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("PREFECT_HOME", str(folder))
        stack.enter_context(dask_scheduler(folder, port))
        workers = {name: stack.enter_context(dask_worker(folder, address, name)) for name in "ab"}
        client = stack.enter_context(Client(address, timeout=120, set_as_default=False))
        client.wait_for_workers(len(workers), timeout=120)
        yield SimpleNamespace(address=address, client=client, workers=workers)


@pytest.fixture
def twins(lake, tmp_path):
    """A local lake and one on S3 with the same reader key, so that their ids agree."""
    local, remote = Store(tmp_path / "lake"), Store(lake)
    with writing(local, "a test"):
        for path in ("_state/reader.key", "_state/lake.json"):
            remote.storage.write(path, local.storage.read(path))
    return local, remote


def review_files(folder, half):
    """Half of the demo's reviews. Each file is a source, and so a shard, of its own."""
    with (DEMO / "reviews.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))[half::2]
    return [write_csv(folder / f"part{half}{n}.csv", rows[n::_SHARDS]) for n in range(_SHARDS)]


def importing(files, store, cluster, folder):
    variables = {k: v for k, v in os.environ.items() if not k.startswith("PREFECT_API")}
    return process(
        *(sys.executable, "-m", "bookemo", "import", *files, "--lake", store.location),
        log=folder / "import.log",
        cwd=folder,
        env=variables | {"BOOKEMO_DASK_ADDRESS": cluster.address},
    )


def enter_cluster(address, terms):
    nowhere = f"http://127.0.0.1:{free_ports(1)[0]}/api"
    with (
        temporary_settings({"api.url": nowhere}),
        choose_runner(Settings(dask_address=address), terms, new_texts=1),
    ):
        pass


def with_another_model(terms):
    name = next(name for name in terms.software if "model" in name or "reaction" in name)
    return terms._replace(software=terms.software | {name: "another"})


def test_a_cluster_with_another_model_is_refused(cluster, lake):
    with pytest.raises(InputError, match=r"another version of the .* step"):
        enter_cluster(cluster.address, with_another_model(Terms.of_run(lake)))


def test_a_worker_that_joins_later_with_another_model_scores_nothing(tmp_path):
    task = on_terms(read_reactions, with_another_model(Terms.of_run(str(tmp_path))))
    with pytest.raises(InputError, match="another version"):
        task.fn(str(tmp_path), Shard("demo", "s0000"))


def test_a_lake_that_the_workers_cannot_see_is_refused(cluster, tmp_path):
    with writing(Store(tmp_path / "lake"), "a test"):
        terms = Terms.of_run(str(tmp_path / "lake"))
    (tmp_path / "lake").rename(tmp_path / "on another machine")
    with pytest.raises(InputError, match=r"At the Dask worker .* cannot see the lake"):
        enter_cluster(cluster.address, terms)


def test_a_prefect_api_that_the_workers_cannot_reach_is_refused(cluster, lake):
    with pytest.raises(InputError, match="PREFECT_API_URL"):
        enter_cluster(cluster.address, Terms.of_run(lake))


def test_a_scheduler_that_is_down_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("bookemo.flows.cluster.CONNECT_SECONDS", 0.2)
    address = f"tcp://127.0.0.1:{free_ports(1)[0]}"
    with pytest.raises(TransientError, match=f"No Dask scheduler answers at {address}"):
        enter_cluster(address, Terms.of_run(str(tmp_path)))


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "prefect_dask", None)
    with pytest.raises(InputError, match="dask extra"):
        enter_cluster("tcp://127.0.0.1:1", Terms.of_run(str(tmp_path)))


def test_a_cluster_and_s3_give_the_local_tables(cluster, twins, tmp_path):
    (local, remote), files = twins, review_files(tmp_path, 0)
    cluster.client.get_task_stream()  # starts the record
    with importing(files, remote, cluster, tmp_path) as command:
        build_lake(local.location, *files)
        assert command.wait(300) == 0, (tmp_path / "import.log").read_text()
    assert contents(remote) == contents(local)
    tasks = cluster.client.get_task_stream()
    assert len(tasks) == len(STEPS) * len(remote.shards(REVIEWS)) == len(STEPS) * _SHARDS
    assert len({task["worker"] for task in tasks}) == 2


def test_so_they_do_when_a_worker_is_killed(cluster, twins, tmp_path):
    (local, remote), files = twins, review_files(tmp_path, 1)
    workers = cluster.client.scheduler_info()["workers"]
    address = next(address for address in workers if workers[address]["name"] == "a")
    victim = cluster.workers["a"]

    def is_frozen_mid_run():
        """It holds results that others need, and has a task to finish."""
        assert command.poll() is None, (tmp_path / "import.log").read_text()
        if not cluster.client.has_what()[address]:
            return False
        victim.send_signal(signal.SIGSTOP)
        return cluster.client.processing()[address] or victim.send_signal(signal.SIGCONT)

    with importing(files, remote, cluster, tmp_path) as command:
        wait_for(is_frozen_mid_run, "the worker to be busy")
        victim.kill()
        build_lake(local.location, *files)
        assert command.wait(300) == 0, (tmp_path / "import.log").read_text()
    assert contents(remote) == contents(local)
    assert len(cluster.client.nthreads()) == 1
