import tempfile
from pathlib import Path

import pytest
import yaml

from bookemo.errors import InputError
from bookemo.flows.scheduling import describe_deployment, nightly_schedule
from bookemo.flows.turns import _refuse_temporary_folder
from bookemo.settings import Settings


def test_a_time_zone_is_read_in_any_letter_case():
    assert nightly_schedule(Settings(timezone="europe/paris")).timezone == "Europe/Paris"


@pytest.mark.parametrize("cron", ["nightly", "0 25 * * *", "0 2 * *", "0 0 2 * * *", "0 2 30 2 *"])
def test_a_bad_schedule_is_named(cron):
    with pytest.raises(InputError, match="is not a schedule") as refusal:
        nightly_schedule(Settings(cron=cron))
    assert cron in str(refusal.value)


def test_a_bad_time_zone_is_named():
    with pytest.raises(InputError, match='"Paris" is not a time zone'):
        nightly_schedule(Settings(timezone="Paris"))


def test_a_deployment_carries_paths_and_no_secret(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BOOKEMO_LAKE", "shelf")
    monkeypatch.setenv("BOOKEMO_WEBHOOK_URL", "synthetic-secret")
    described = describe_deployment()
    assert (described["folder"], described["env"]["BOOKEMO_LAKE"]) == (str(tmp_path), "shelf")
    assert "synthetic-secret" not in str(described)


def test_a_workers_temporary_folder_is_refused(monkeypatch):
    with tempfile.TemporaryDirectory(suffix="prefect") as folder, monkeypatch.context() as patch:
        patch.chdir(folder)
        with pytest.raises(InputError, match="temporary folder"):
            _refuse_temporary_folder()


def test_compose_publishes_on_loopback_and_has_no_default_password():
    services = yaml.safe_load((Path(__file__).parents[2] / "compose.yaml").read_text())["services"]
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert [port.split(":")[0] for port in ports] == ["127.0.0.1"]
    assert "PASSWORD:?" in services["server"]["environment"]["PREFECT_SERVER_API_AUTH_STRING"]
    assert "PASSWORD:?" in services["postgres"]["environment"]["POSTGRES_PASSWORD"]
