import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest

from bookemo.errors import InputError, LakeError
from bookemo.lake import lease
from bookemo.lake.bucket import Bucket
from bookemo.lake.storage import open_storage
from tests.cluster.relay import relaying
from tests.cluster.servers import wait_for

_HOLDER = """
import sys
from bookemo.lake import lease
from bookemo.lake.storage import open_storage

lease.HEARTBEAT_SECONDS = 0.2
storage = open_storage(sys.argv[1])
with storage.lock("the first"):
    print("held", flush=True)
    sys.stdin.readline()
    storage.write("a", b"the first's")
"""


@contextmanager
def holder(lake, **variables):
    """A process that holds the lock, and writes when it is given a line."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "-c", _HOLDER, lake]
    with subprocess.Popen(command, env=os.environ | variables, text=True, **pipes) as first:
        try:
            assert first.stdout.readline() == "held\n"
            yield first
        finally:
            first.kill()


def takes(stack, lake):
    try:
        stack.enter_context(open_storage(lake).lock("the second"))
    except LakeError:
        return False
    return True


def test_a_second_writer_is_refused_until_the_first_is_killed(lake):
    with holder(lake) as first, ExitStack() as stack:
        with pytest.raises(LakeError, match=rf"locked by the first \(process {first.pid} on"):
            stack.enter_context(open_storage(lake).lock("the second"))
        first.kill()
        first.wait()
        assert takes(stack, lake)


def test_a_writer_that_died_on_another_host_holds_only_its_lease(lake, tmp_path, monkeypatch):
    with holder(lake, TMPDIR=str(tmp_path)) as first, ExitStack() as stack:
        first.kill()
        first.wait()
        assert not takes(stack, lake)
        monkeypatch.setattr(lease, "LEASE_SECONDS", 0.5)
        wait_for(lambda: takes(stack, lake), "the lease to run out")


def test_the_heartbeat_renews_the_lease(lake, monkeypatch):
    monkeypatch.setattr(lease, "HEARTBEAT_SECONDS", 0.05)
    storage, seen = open_storage(lake), set()
    with storage.lock("the first"):
        wait_for(lambda: seen.add(storage.read("_state/lock")) or len(seen) > 2, "two renewals")


def test_a_writer_that_lost_its_lease_stops_writing(lake, monkeypatch):
    monkeypatch.setattr(lease, "LEASE_SECONDS", 1.5)
    storage = open_storage(lake)
    with holder(lake) as first, ExitStack() as stack:
        first.send_signal(signal.SIGSTOP)
        wait_for(lambda: takes(stack, lake), "the lease to run out")
        storage.write("a", b"the second's")
        first.send_signal(signal.SIGCONT)
        assert "lost its lock" in first.communicate("write\n")[1]
        assert storage.read("a") == b"the second's"
        monkeypatch.setattr(lease, "LEASE_SECONDS", 90)
        assert not takes(stack, lake)  # the first did not release the second's lock on its way out


@pytest.mark.parametrize("was_used", [False, True])
def test_one_of_many_writers_at_once_wins(lake, was_used):
    if was_used:
        with open_storage(lake).lock("an earlier writer"):
            pass
    together = threading.Barrier(8, timeout=60)

    def contend(_):
        with ExitStack() as stack:
            together.wait()
            has_won = takes(stack, lake)
            together.wait()
        return has_won

    with ThreadPoolExecutor(8) as threads:
        assert sum(threads.map(contend, range(8))) == 1


def test_a_lost_reply_does_not_lock_a_writer_out_of_its_own_lease(lake, endpoint, monkeypatch):
    faults, storage = ["lost reply"], open_storage(lake)

    def spoil_the_first_write(method, path):
        return faults.pop() if method == "PUT" and faults else None

    with relaying(endpoint, monkeypatch, spoil_the_first_write), storage.lock("the first"):
        storage.write("a", b"written")
    assert (faults, storage.read("a")) == ([], b"written")


def test_a_server_that_ignores_conditions_is_refused(lake, monkeypatch):
    put = Bucket.put
    monkeypatch.setattr(Bucket, "put", lambda self, key, content, **_: put(self, key, content))
    with pytest.raises(InputError, match="ignores conditional"), open_storage(lake).lock("one"):
        pass


@pytest.mark.parametrize("is_local", [False, True])
def test_a_task_stops_writing_when_the_lock_passes_on(lake, tmp_path, is_local):
    storage = open_storage(str(tmp_path) if is_local else lake)
    with storage.lock("the first"):
        first = storage.last_writer()
    with storage.working_for(first):
        storage.write("a", b"in time")
    with storage.lock("the second"):
        pass
    with storage.working_for(first), pytest.raises(LakeError, match="lost its lock"):
        storage.write("a", b"too late")
    assert storage.read("a") == b"in time"
