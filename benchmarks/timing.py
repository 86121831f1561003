"""Time whole commands, start-up included, and watch their memory."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import psutil
import requests


class Measured(NamedTuple):
    seconds: float
    #: The peak of the command's processes together, with shared pages counted in each.
    gigabytes: float


def measure(module: str, *arguments: object, **variables: str) -> Measured:
    command = [sys.executable, "-m", module, *map(str, arguments)]
    started, peak = time.perf_counter(), 0
    with psutil.Popen(command, env=os.environ | variables, stdout=subprocess.DEVNULL) as process:
        while True:
            with suppress(psutil.TimeoutExpired):
                status = process.wait(0.5 if peak else 0.05)
                break
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
    if status:
        raise subprocess.CalledProcessError(status, command)
    return Measured(time.perf_counter() - started, peak / 1e9)


def median_seconds(*arguments: object, runs: int = 5, **variables: str) -> float:
    """For a bookemo command that is quick and can be repeated."""
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        command = [sys.executable, "-m", "bookemo", *map(str, arguments)]
        subprocess.run(command, env=os.environ | variables, stdout=subprocess.DEVNULL, check=True)
        times.append(time.perf_counter() - started)
    return sorted(times)[runs // 2]


@contextmanager
def running_server() -> Iterator[str]:
    command = [sys.executable, "-m", "bookemo.flows.temporary_server"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as server:
        address = server.stdout.readline().strip()
        requests.get(f"{address}/health", timeout=120).raise_for_status()
        yield address
