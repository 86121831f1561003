"""Run the `bookemo` command as a user does."""

import os
import subprocess
import sys

COMMAND = [sys.executable, "-m", "bookemo"]


def bookemo(*arguments, cwd, status=0, **variables):
    """What it printed, having checked its exit status."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=600,
    )
    printed = done.stdout + done.stderr
    assert done.returncode == status, printed
    assert "Traceback" not in printed
    return printed
