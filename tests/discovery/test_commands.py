import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from bookemo import Lake
from bookemo.cli import app

COMMANDS = [
    ["similar", "crypt"],
    ["find", "--more", "funny", "--less", "tone", "--like", "widow", "--genre", "humor"],
    ["recommend", "--like", "crypt", "--dislike", "widow"],
]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_json_is_a_bare_list_made_without_heavy_libraries(shelf, tmp_path, command):
    (among := tmp_path / "ours.txt").write_text("Ghoul Gags\nPunting\nKim\n")
    code = (
        "import sys; from bookemo.cli import app; app(sys.argv[1:], standalone_mode=False);"
        "print(*sys.modules, file=sys.stderr)"
    )
    run = subprocess.run(
        [
            *(sys.executable, "-c", code),
            *(*command, "--among", among, "--top", "1", "--json", "--lake", shelf.store.location),
        ],
        capture_output=True,
        text=True,
        check=True,
    )
    (answer,) = json.loads(run.stdout)
    assert answer["title"] == "Ghoul Gags"
    assert answer["reasons"]
    assert "Note: 1 of the 3 entries" in run.stderr
    imported = set(run.stderr.splitlines()[-1].split())
    assert "pyarrow" in imported
    assert not imported & {"pandas", "scipy", "sklearn", "prefect", "duckdb", "textblob"}


def test_a_title_cannot_drive_the_terminal(shelf):
    printed = CliRunner().invoke(app, ["similar", "crypt", "--lake", shelf.store.location]).stdout
    assert printed.startswith(" 1. Fangs by Mary Shelley [b")
    assert "Bare \ufffd[2J Title" in printed


def test_a_score_just_under_zero_is_printed_without_a_sign(shelf, monkeypatch):
    answer = shelf.similar("crypt", top=1)[0] | {"score": -0.002}
    monkeypatch.setattr(Lake, "similar", lambda *arguments, **options: [answer])
    printed = CliRunner().invoke(app, ["similar", "crypt", "--lake", shelf.store.location]).stdout
    assert printed.splitlines()[0].endswith("  0.00")
