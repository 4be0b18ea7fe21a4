import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from hodl import hub
from hodl.errors import DataUnavailable, HodlError

CONTENT = b"weights " * 250_000
PINNED = hub.REVISIONS["openai-community/gpt2"]


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.paths.append(self.path)
        found = self.path.startswith("/openai-community/gpt2/")
        self.send_response(200 if found else 404)
        self.send_header("X-Repo-Commit", PINNED)
        self.send_header("ETag", '"abc"')
        self.send_header("Content-Length", str(len(CONTENT) * found))
        self.end_headers()
        return found

    def do_GET(self):
        if self.do_HEAD():
            self.wfile.write(CONTENT)

    def log_message(self, *args):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def ask(server, cache, name, **settings):
    """The hub's client reads its address once, on import, so each question is a new process."""
    settings = {"HODL_OFFLINE": "0", "HF_HUB_OFFLINE": "0", "no_proxy": "127.0.0.1"} | settings
    settings |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HODL_CACHE": str(cache)}
    code = f"from hodl.hub import model_file; print(model_file({name!r}, 'w.bin'))"
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)


def test_announces_the_size_then_downloads_the_pinned_revision_once(server, tmp_path):
    first = ask(server, tmp_path, "gpt2", TQDM_POSITION="-1")  # Progress, as in a terminal.
    assert Path(first.stdout.strip()).read_bytes() == CONTENT
    assert first.stderr.startswith("Downloading w.bin of openai-community/gpt2: 2 MB")
    assert "100%" in first.stderr
    assert f"/openai-community/gpt2/resolve/{PINNED}/w.bin" in server.paths
    assert not any("/main/" in path for path in server.paths)

    server.paths.clear()
    again = ask(server, tmp_path, "openai-community/gpt2", HODL_OFFLINE="1")
    assert (again.stdout, again.stderr, server.paths) == (first.stdout, "", [])


def test_an_unknown_model_and_a_hub_that_is_down(server, tmp_path):
    assert "no such public file" in ask(server, tmp_path, "nobody/nothing").stderr
    server.shutdown()
    server.server_close()
    assert "could not be reached" in ask(server, tmp_path, "gpt2").stderr


def test_offline_says_how_to_supply_the_file(no_data):
    with pytest.raises(DataUnavailable, match=f"HODL_OFFLINE(.|\n)*resolve/{PINNED}/config.json"):
        hub.model_file("gpt2", "config.json")


@pytest.mark.parametrize("name", ["", "./no/such/folder", Path("gpt2"), "two words", __file__])
def test_what_is_neither_a_folder_nor_a_name(no_data, name):
    with pytest.raises(HodlError, match="neither a folder"):
        hub.model_file(name, "config.json")
