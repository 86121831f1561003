import subprocess
import sys
from functools import partial

import pytest

from tests.commands import bookemo as run_command


@pytest.fixture(scope="session")
def api(_private_environment):
    """One Prefect server for all these tests."""
    command = [sys.executable, "-m", "bookemo.flows.temporary_server"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        yield server.stdout.readline().strip()


@pytest.fixture
def bookemo(api, tmp_path):
    """Runs in the test's folder, so its lake is `tmp_path / "data_lake"`."""
    return partial(run_command, cwd=tmp_path, PREFECT_API_URL=api)
