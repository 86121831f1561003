"""Stands between bookemo and the S3 server, and spoils the requests that a test picks."""

import threading
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def relay(self):
        self.close_connection = True
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fault = self.server.choose(self.command, self.path)
        if fault == "busy":
            return self.send_error(503)
        if fault == "cut request":
            body = body[: len(body) // 2]
        upstream = HTTPConnection(self.server.upstream)
        upstream.request(self.command, self.path, body, dict(self.headers))
        if fault == "cut request":
            return upstream.close()
        reply = upstream.getresponse()
        content = reply.read()
        upstream.close()
        if fault == "lost reply":
            return None
        self.send_response_only(reply.status)
        for name, value in reply.getheaders():
            if name.lower() not in ("content-length", "transfer-encoding"):
                self.send_header(name, value)
        self.send_header("Content-Length", len(content))
        self.send_header("Connection", "close")
        self.end_headers()
        return self.wfile.write(content[: len(content) // 2] if fault == "cut reply" else content)

    do_GET = do_PUT = do_DELETE = relay

    def log_message(self, *arguments):
        pass


@contextmanager
def relaying(endpoint, monkeypatch, choose):
    """`choose(method, path)` names a fault, or None to let the request through."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server, monkeypatch.context() as patch:
        server.upstream, server.choose = endpoint.removeprefix("http://"), choose
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        patch.setattr("botocore.retries.standard.ExponentialBackoff.delay_amount", lambda *_: 0)
        try:
            yield
        finally:
            server.shutdown()
