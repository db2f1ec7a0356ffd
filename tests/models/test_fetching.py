import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

COMMIT = "a" * 40
FILES = ("README.md", "config.json", "model-1.safetensors", "model-2.safetensors", "tokenizer.json")
DOWNLOAD = """
import sys, pathlib
from adapters.models.local.fetch import _download_checkpoint
_download_checkpoint("maker/model", pathlib.Path(sys.argv[1]))
"""


class Mirror(BaseHTTPRequestHandler):
    """Serves one model's description and files, and no folder listing."""

    def do_HEAD(self):
        self.answer()

    def do_GET(self):
        self.wfile.write(self.answer())

    def answer(self):
        siblings = [{"rfilename": name} for name in FILES]
        pages = {f"/maker/model/resolve/{COMMIT}/{name}": name for name in FILES}
        pages["/api/models/maker/model"] = json.dumps(
            {"id": "maker/model", "sha": COMMIT, "siblings": siblings}
        )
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


def test_a_checkpoint_comes_from_a_mirror_that_lists_no_folders(mirror, tmp_path):
    # The hub's client reads its address once, on import.
    settings = {"HF_ENDPOINT": mirror, "HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "0"}
    folder = tmp_path / "checkpoint"
    subprocess.run([sys.executable, "-c", DOWNLOAD, folder], env=os.environ | settings, check=True)
    downloaded = {file.name: file.read_text() for file in folder.iterdir() if file.is_file()}
    assert downloaded == {name: name for name in FILES if name != "README.md"}
