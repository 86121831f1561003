import os
from pathlib import Path

import pytest

from bookemo.errors import InputError
from bookemo.settings import Settings, load_settings


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("BOOKEMO_")]:
        monkeypatch.delenv(name)
    return tmp_path / "bookemo.toml"


def test_options_come_before_variables_and_variables_before_the_file(file, monkeypatch):
    file.write_text("workers = 1\nrequest_budget = 1\nenrich_budget = 1\n")
    monkeypatch.setenv("BOOKEMO_WORKERS", "2")
    monkeypatch.setenv("BOOKEMO_REQUEST_BUDGET", "2")
    settings = load_settings(workers=3, request_budget=None)
    assert (settings.workers, settings.request_budget, settings.enrich_budget) == (3, 2, 1)


def test_a_file_as_people_save_it(file):
    file.write_bytes("\ufeffRequest-Delay = '1.5'\r\nlexicon = \"\"\r\nlake = 'café'\r\n".encode())
    settings = load_settings()
    assert (settings.request_delay, settings.lexicon) == (1.5, None)
    assert settings.lake == str(file.with_name("café"))


@pytest.mark.parametrize(
    "content, message",
    [
        (b"wrokers = 2", "wrokers: no such setting"),
        (b"workers = 0", "workers"),
        (b"workers = 1\nWorkers = 2", "twice"),
        (b"\nlake = data", "line 2"),
        (b'lake = "C:\\new"', "single quotes"),
        (b'lake = "caf\xe9"', "UTF-8"),
        (b"a = " + b"[" * 5_000, "cannot be read"),
        (b"#" * 200_000, "limit"),
    ],
    ids=lambda value: repr(value)[:16],
)
def test_a_faulty_file_is_refused_with_the_cause(file, content, message):
    file.write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_settings()


def test_a_refusal_never_shows_a_key(file):
    file.write_text('google_books_key = ["hidden"]\ngoogle_key = "hidden"')
    with pytest.raises(InputError) as caught:
        load_settings()
    assert "hidden" not in str(caught.value)


def test_the_webhook_and_the_report_are_described_as_in_the_manual():
    manual = (Path(__file__).parents[1] / "docs" / "settings.md").read_text(encoding="utf-8")
    for name, fact in (
        ("webhook_url", "a night fails, crashes or is skipped"),
        ("report", "./report"),
    ):
        assert fact in manual
        assert fact in Settings.model_fields[name].description
