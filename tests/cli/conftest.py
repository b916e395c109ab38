"""Runs commands in this process, against the shared server."""

import json
import shlex
import threading
import uuid
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from click.testing import CliRunner

import topictree
from tests.client.corpus import DOCUMENTS
from topictree.cli import main, posting


class Shell:
    def __init__(self, address):
        self.collection = uuid.uuid4().hex
        self.environment = {"TOPICTREE_SERVER": address, "TOPICTREE_COLLECTION": self.collection}
        self.client = topictree.Client(address, collection=self.collection)

    def __call__(self, line, *, status=0, input=None, **variables):
        """Run the words after `topictree`, and require the exit status."""
        result = CliRunner().invoke(
            main,
            shlex.split(line),
            input,
            self.environment | variables,
            catch_exceptions=False,
            prog_name="topictree",
        )
        assert result.exit_code == status, result.output
        return result

    def objects(self, line, **options):
        return list(map(json.loads, self(f"{line} --json", **options).stdout.splitlines()))

    def json(self, line, **options):
        [only] = self.objects(line, **options)
        return only

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.client:
            for one in self.client.collections():
                if one.name.startswith(self.collection):
                    self.client.using(one.name).delete_collection()


@pytest.fixture
def shell(shared_server, tmp_path, monkeypatch):
    """In an empty folder, with a collection that does not exist yet."""
    monkeypatch.chdir(tmp_path)
    with Shell(shared_server.address) as shell:
        yield shell


@pytest.fixture(scope="module")
def learned(shared_server):
    """With a collection that holds DOCUMENTS. Tests only ask it."""
    with Shell(shared_server.address) as shell:
        shell.client.ingest(DOCUMENTS)
        yield shell


@pytest.fixture
def receiver(monkeypatch):
    """It gives each of its `answers` in turn, and then 200. With None, it hangs up."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if status := server.answers.pop(0) if server.answers else 200:
                server.taken += [body] * (status == 200)
                self.send_response_only(status)
                self.end_headers()
                self.wfile.write(f"no_text\n\x1b at {self.path} {'long ' * 5000}".encode())

    monkeypatch.setattr(posting, "_FIRST_PAUSE_SECONDS", 0.01)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.taken = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/secret"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
