import os
import random
import shutil
import signal
import subprocess
import time

import pytest

from bookemo.lake.store import Store
from tests.commands import COMMAND
from tests.lake.test_crashes import assert_readable
from tests.lakes import DEMO, contents, review, write_csv

KILLS = 50


@pytest.mark.slow
def test_after_a_random_kill_the_next_run_gives_the_same_tables(bookemo, api, tmp_path):
    def copy(name):
        return Store(shutil.copytree(tmp_path / "data_lake", tmp_path / name))

    def start(store):
        """Returns once the run has begun to write; a kill before that would prove nothing."""
        before = store.storage.stamps("runs")
        command = [*COMMAND, "import", DEMO, tmp_path / "a.csv", "--lake", store.location]
        process = subprocess.Popen(command, env=os.environ | {"PREFECT_API_URL": api})
        while store.storage.stamps("runs") == before and process.poll() is None:
            time.sleep(0.01)
        return process

    bookemo("import", write_csv(tmp_path / "a.csv", [review(n) for n in range(5)]))
    write_csv(tmp_path / "a.csv", [review(n, text=f"Edited {n}.") for n in range(3, 9)])
    process, started = start(clean := copy("clean")), time.monotonic()
    assert process.wait() == 0
    seconds, chance = time.monotonic() - started, random.Random(0)
    for number in range(KILLS):
        process = start(store := copy(str(number)))
        time.sleep(chance.uniform(0, seconds))
        process.send_signal(signal.SIGKILL if number % 5 else signal.SIGINT)
        process.wait()
        assert_readable(store)
        assert start(store).wait() == 0
        assert contents(store) == contents(clean), f"after kill {number}"
