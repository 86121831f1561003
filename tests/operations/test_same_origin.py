import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from bookemo.flows.same_origin import same_origin_only

OWN = "http://127.0.0.1:4200"


async def greet(socket):
    await socket.accept()
    await socket.send_text("hello")
    await socket.close()


@pytest.fixture
def client():
    page = Route("/", lambda request: PlainTextResponse("ok"), methods=["GET", "POST"])
    app = Starlette(routes=[page, WebSocketRoute("/events", greet)])
    return TestClient(same_origin_only(app), base_url=OWN)


@pytest.mark.parametrize(
    ("method", "headers"),
    [
        ("POST", {}),
        ("POST", {"Origin": OWN, "Sec-Fetch-Site": "same-origin"}),
        ("POST", {"Host": "localhost:9000", "Origin": "http://localhost:9000"}),
        ("GET", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}),
    ],
    ids=["program", "own page", "tunnel", "link"],
)
def test_programs_and_its_own_pages_are_answered(client, method, headers):
    reply = client.request(method, "/", headers=headers)
    assert reply.text == "ok"
    assert "frame-ancestors 'none'" in reply.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("method", "headers"),
    [
        ("POST", {"Origin": "https://example.test"}),
        ("OPTIONS", {"Origin": "https://example.test"}),
        ("POST", {"Origin": "http://127.0.0.1:8000"}),
        ("POST", {"Origin": "null"}),
        ("POST", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}),
        ("GET", {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "script"}),
        ("GET", {"Host": "example.test:4200"}),
        ("GET", {"Host": "localhost.example.test"}),
        ("POST", {"Host": "example.test:4200", "Origin": "http://example.test:4200"}),
    ],
    ids=[
        "other site", "preflight", "other port", "sandbox", "form", "script", "other name",
        "look-alike name", "rebound page",
    ],
)  # fmt: skip
def test_other_pages_are_refused(client, method, headers):
    assert client.request(method, "/", headers=headers).status_code == 403


def test_sockets_follow_the_same_rule(client):
    address = "ws://127.0.0.1:4200/events"
    with client.websocket_connect(address, headers={"Origin": OWN}) as socket:
        assert socket.receive_text() == "hello"
    foreign = {"Origin": "https://example.test"}
    with pytest.raises(WebSocketDisconnect), client.websocket_connect(address, headers=foreign):
        pass
