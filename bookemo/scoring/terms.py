"""What a process must share with a run before it may score for it: the software and the lake."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from typing import NamedTuple

from bookemo import __version__
from bookemo.errors import InputError
from bookemo.lake.storage import lost_error, open_storage
from bookemo.scoring.lexicon import own_lexicon
from bookemo.scoring.steps import STEPS


class Terms(NamedTuple):
    lake: str
    writer: str | None
    software: dict[str, str]

    @classmethod
    def of_run(cls, lake: str) -> "Terms":
        """For the process that holds the lake's lock."""
        return cls(lake, open_storage(lake).last_writer(), _software())

    def check_software(self) -> None:
        """Scores from other code would be published under this run's versions."""
        for name, expected in self.software.items():
            if (found := _software().get(name)) != expected:
                raise InputError(
                    f"The cluster has another version of {name} ({found}, not {expected}). "
                    "Install the same bookemo and constraints.txt on all of it, and restart it."
                )

    def check(self) -> None:
        self.check_software()
        if (writer := open_storage(self.lake).last_writer()) is None and self.writer:
            raise InputError(
                f"A worker cannot see the lake {self.lake}. Put the lake on S3 and give the "
                "workers the same AWS_* variables, or mount it at the same path on every machine."
            )
        if writer != self.writer:
            raise lost_error(self.lake)

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Around each task, since workers join at any time and may outlive the run."""
        self.check()
        with open_storage(self.lake).working_for(self.writer):
            yield


@cache
def _software() -> dict[str, str]:
    steps = {f"the {name} step": step.version(own_lexicon())[:12] for name, step in STEPS.items()}
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return {"bookemo": __version__, "Python": python, "Prefect": version("prefect"), **steps}
