import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bookemo.cli import app
from tests.lakes import build_lake

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return build_lake(tmp_path_factory.mktemp("demo")).location


def blocks(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_ten_questions_have_answers(demo, monkeypatch):
    monkeypatch.setenv("BOOKEMO_LAKE", demo)
    names, answers = {}, []
    set_up, *questions = blocks("analysis.md", "python")
    exec(set_up, names)
    for question in questions:
        exec(question, names)
        answers.append(names.pop("answer"))
    assert [len(answer) > 0 for answer in answers] == [True] * 10
    texts = names["duckdb"].sql("SELECT text FROM reviews").df()["text"]
    for sentence in answers[6]["sentence"]:
        assert sentence == sentence.strip() and texts.str.contains(sentence, regex=False).any()


def test_the_commands_of_the_profiles_page_run(demo, tmp_path, monkeypatch):
    monkeypatch.setenv("BOOKEMO_LAKE", demo)
    monkeypatch.chdir(tmp_path)
    for line in "".join(blocks("profiles.md", "sh")).splitlines():
        result = CliRunner().invoke(app, shlex.split(line)[1:])
        assert result.exit_code == 0, (line, result.exception)
    assert "Dracula" in (tmp_path / "comparison.html").read_text(encoding="utf-8")
    assert "Dracula" in result.stdout
