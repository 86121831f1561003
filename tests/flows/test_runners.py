import ssl

import certifi

from bookemo.flows.runners import _load_certificates_once


def test_workers_share_only_contexts_that_nobody_switches_off(monkeypatch):
    monkeypatch.setattr(ssl, "create_default_context", ssl.create_default_context)
    _load_certificates_once()
    shared = ssl.create_default_context(cafile=certifi.where())
    assert shared is ssl.create_default_context(cafile=certifi.where())
    assert shared.verify_mode == ssl.CERT_REQUIRED
    assert ssl.create_default_context() is not ssl.create_default_context()
