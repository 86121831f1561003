import pytest

from bookemo.errors import LakeError
from bookemo.flows import webhook
from bookemo.lake.store import Store
from bookemo.lake.writer import writing
from tests.operations.installation import WEBHOOK
from tests.sites import Sites


@pytest.fixture
def sites(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Sites() as sites:
        sites.replies[WEBHOOK] = "ok"
        monkeypatch.setenv("BOOKEMO_WEBHOOK_URL", sites.url + WEBHOOK)
        yield sites


def test_a_title_cannot_mention_a_chat_channel(sites):
    webhook.notify("refresh", "failed", "<!channel> & more")
    (request,) = sites.requests
    assert request.body["text"] == "bookemo: refresh failed. &lt;!channel&gt; &amp; more"
    assert request.body["reason"] == "<!channel> & more"


@pytest.mark.parametrize("fault", ["500", "stall", (307, "", {"Location": "/elsewhere"})])
def test_a_broken_webhook_is_a_warning_without_its_address(sites, fault, caplog, monkeypatch):
    monkeypatch.setattr(webhook, "_TIMEOUT_SECONDS", 0.5)
    sites.break_path(WEBHOOK, fault)
    webhook.notify("refresh", "failed", "A reason.")
    assert "did not take the message" in caplog.text
    assert WEBHOOK not in caplog.text
    assert set(sites.paths()) <= {WEBHOOK}


def test_an_address_that_is_none_is_not_quoted(sites, caplog, monkeypatch):
    monkeypatch.setenv("BOOKEMO_WEBHOOK_URL", WEBHOOK)
    webhook.notify("refresh", "failed", "A reason.")
    assert "did not take the message" in caplog.text
    assert WEBHOOK not in caplog.text


def test_it_hears_of_a_broken_settings_file(sites, tmp_path):
    (tmp_path / "bookemo.toml").write_text("cron = ")
    webhook.notify("refresh", "failed", "A reason.")
    assert sites.paths() == [WEBHOOK]


def test_it_hears_of_a_refusal_before_the_flow(sites, tmp_path):
    store = Store(str(tmp_path / "lake"))
    with (
        store.storage.lock("bookemo import"),
        pytest.raises(LakeError),
        webhook.notifying(writing(store, "bookemo refresh")),
    ):
        pass
    (request,) = sites.requests
    assert "locked by bookemo import" in request.body["reason"]
