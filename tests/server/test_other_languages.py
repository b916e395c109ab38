"""What a client in another language relies on."""

import os
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from tests.support.wire import batch, stub_for

ROOT = Path(__file__).parents[2]
NODE_MODULES = Path(sys.prefix, "node", "node_modules")  # The Makefile installs them.


def test_the_names_in_go_and_java_stay_as_they_are():
    names = [file.stem for file in (ROOT / "proto").rglob("*.proto")]
    assert "service" in names
    for name in names:
        options = import_module(f"topictree.v1.{name}_pb2").DESCRIPTOR.GetOptions()
        assert options.go_package == "topictree/v1;topictreev1"
        assert options.java_package == "topictree.v1"
        assert options.java_outer_classname == name.title().replace("_", "")


def test_the_manuals_node_client_works(start_server, sqlite_url, tmp_path):
    [script] = re.findall(r"(?ms)^```js\n(.*?)^```", (ROOT / "docs/api.md").read_text())
    server = start_server(sqlite_url, environment={"TOPICTREE_TOKENS": "write:sesame"})
    tickets = batch(100, collection="tickets")  # So few that no text is left unsorted.
    stub_for(server).Ingest(tickets, metadata=[("authorization", "Bearer sesame")])
    (file := tmp_path / "client.cjs").write_text(script.replace("localhost:7411", server.address))
    settings = {
        "NODE_PATH": NODE_MODULES,
        "TOPICTREE_TOKEN": "sesame",
        "no_grpc_proxy": "127.0.0.1",
    }
    printed = subprocess.check_output(
        ["node", file], cwd=ROOT, env=os.environ | settings, text=True, timeout=60
    )
    added, refused, watched, *_ = printed.splitlines()
    assert re.fullmatch(r"INGEST_STATUS_ADDED 1( > \d+)+", added)
    assert refused == "TOPIC_NOT_FOUND"
    assert re.match(r"EVENT_KIND_[A-Z]+ \d+ \w", watched)
