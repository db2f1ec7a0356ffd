"""A file host on 127.0.0.1, served from its own thread."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class FileHost:
    def __init__(self):
        # The status, headers and content for each path, and for any other.
        self.answers = {}
        self.otherwise = (404, {}, b"")
        # The headers of each request.
        self.requests = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.host = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def serve(self, url, content):
        self.answers[urlsplit(url).path] = (200, {}, content)
        return url


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host = self.server.host
        host.requests.append(dict(self.headers))
        status, headers, content = host.answers.get(self.path, host.otherwise)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(content)

    def log_message(self, *_):
        pass
