import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

COMMIT = "a" * 40
FILES = ("README.md", "config.json", "onnx/model.onnx")
DOWNLOAD = """
import hashlib
import json, sys
from adapters.models.hub import Pinned
print(Pinned("maker/model", sys.argv[1], json.loads(sys.argv[2])).fetch())
"""


class Mirror(BaseHTTPRequestHandler):
    """Serves one revision's files, and no listing."""

    def do_HEAD(self):
        self.answer()

    def do_GET(self):
        self.wfile.write(self.answer())

    def answer(self):
        pages = {f"/maker/model/resolve/{COMMIT}/{name}": name for name in FILES}
        body = pages.get(self.path.partition("?")[0], "").encode()
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", f'"{body.hex()[:40]}"')
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        return body


@pytest.fixture
def mirror():
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def fetch(endpoint, home, contents):
    # The hub's client reads its address once, on import.
    settings = {"HF_ENDPOINT": endpoint, "HF_HOME": str(home), "HF_HUB_OFFLINE": "0"}
    hashes = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in contents.items()}
    command = [sys.executable, "-c", DOWNLOAD, COMMIT, json.dumps(hashes)]
    return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)


def test_only_the_pinned_files_are_fetched_and_only_once(mirror, tmp_path):
    wanted = {name: name for name in FILES[1:]}
    folder = Path(fetch(mirror, tmp_path, wanted).stdout.strip())
    found = {file.read_text() for file in folder.rglob("*.*")}
    assert found == wanted.keys()
    assert fetch(f"{mirror}/nothing-here", tmp_path, wanted).stdout.strip() == str(folder)


def test_a_file_that_differs_from_its_pin_is_deleted(mirror, tmp_path):
    ran = fetch(mirror, tmp_path, {"config.json": "something else"})
    assert "is not the pinned file" in ran.stderr
    assert not [file for file in tmp_path.rglob("config.json") if file.exists()]
