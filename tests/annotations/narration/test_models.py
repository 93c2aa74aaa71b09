"""Downloads are tried against a stand-in for Hugging Face on loopback."""

import hashlib
import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

FILES = {"config.json": b"{}", "tokenizer.json": b"{}", "vocabulary.json": b"[]", "model.bin": bytes(11_000_000)}
SCRIPT = """
import sys
from annotations.narration.models import model_folder
from optionos.errors import UserError
try:
    print(model_folder(sys.argv[1], lambda message, fraction: print(message, fraction, file=sys.stderr)))
except UserError as error:
    sys.exit(str(error))
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        name = self.path.rsplit("/", 1)[1]
        self.server.requests.append((self.command, name))
        content = FILES.get(name) if self.path.startswith("/some/model/") else None
        self.send_response(404 if content is None else 200)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", hashlib.sha1(content or b"").hexdigest())
        self.send_header("Content-Length", str(len(content or b"")))
        if content is None:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.end_headers()
        return content or b""

    def do_GET(self):
        content = self.do_HEAD()
        if len(content) > 1000 and self.server.stall:
            self.server.stalled.set()
            self.rfile.read()
        else:
            self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.stall, server.stalled = [], False, threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(hub, tmp_path):
    def fetch(name="some/model", port=hub.server_port):
        settings = {"OPTIONOS_CACHE": tmp_path, "HF_HOME": tmp_path / "hf", "HF_ENDPOINT": f"http://127.0.0.1:{port}"}
        environment = os.environ | settings | {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1", "HF_HUB_OFFLINE": "0"}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([sys.executable, "-c", SCRIPT, name], env=environment, **pipes)

    return fetch


def test_two_processes_download_once_and_a_third_needs_no_network(hub, fetch, tmp_path):
    outputs = [process.communicate() for process in (fetch(), fetch())]
    folder = tmp_path / "models" / "some--model"
    assert [out.strip() for out, _ in outputs] == [str(folder)] * 2
    assert any("(11 MB, first use only) 1.0" in progress for _, progress in outputs)
    assert hub.requests.count(("GET", "model.bin")) == 1
    hub.requests.clear()
    assert fetch().communicate() == (f"{folder}\n", "")
    assert hub.requests == []


def test_an_interrupted_download_is_finished_next_time(hub, fetch, tmp_path):
    hub.stall = True
    with fetch() as process:
        assert hub.stalled.wait(60)
        process.kill()
    assert not (tmp_path / "models" / "some--model").exists()
    hub.stall = False
    fetch().communicate()
    assert (tmp_path / "models" / "some--model" / "model.bin").read_bytes() == FILES["model.bin"]


def test_no_network_names_the_fix(fetch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "Connect to the internet" in fetch(port=deaf.getsockname()[1]).communicate(timeout=60)[1]


@pytest.mark.parametrize(("name", "cause"), [("no/such", "offers no Whisper model"), ("/gone", "not a speech model")])
def test_a_wrong_name_is_refused(fetch, name, cause):
    assert cause in fetch(name).communicate()[1]
