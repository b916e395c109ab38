"""`classify --ray` and `ingest --ray`, on clusters on loopback. Run by `make ray-test`."""

import json
import os
import secrets
import select
import socket
import subprocess
import sys
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest

import topictree
from tests.support.text import planted
from tests.support.waiting import eventually, free_port

ROWS = [{"id": it.id, "text": it.text, "time": "2024-03-01"} for it in planted(16_000, length=20)]


def command(*words):
    return [sys.executable, "-m", "topictree", *map(str, words)]


def run(*words, **variables):
    environment = os.environ | variables
    return subprocess.run(command(*words), capture_output=True, text=True, env=environment)


def write_lines(file, rows):
    file.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return file


@pytest.fixture
def store(sqlite_url):
    with topictree.open(sqlite_url) as client:
        client.ingest(ROWS[:600])
    return "--store", sqlite_url


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    """Two nodes, kept on loopback in the way of topictree.cli.cluster."""
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    monkeypatch.setenv("HF_HOME", os.environ.get("HF_HOME", f"{Path.home()}/.cache/huggingface"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_USAGE_STATS_REPORT_URL", "")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    monkeypatch.setenv("RAY_AUTH_MODE", "token")
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
    import ray.cluster_utils

    cluster = ray.cluster_utils.Cluster()
    try:
        for cores in 1, 2:
            cluster.add_node(num_cpus=cores, include_dashboard=False, resources={"TPU": 0})
        ray.init(cluster.address, log_to_driver=False)
        assert [it["NodeManagerAddress"] for it in ray.nodes()] == ["127.0.0.1"] * 2
        yield cluster
    finally:
        ray.shutdown()
        cluster.shutdown()


def test_a_local_cluster_answers_as_classify_does_and_calls_nobody(store, tmp_path):
    rows = [*ROWS[:2500], {"id": "bad"}, {"text": "No id"}, {"id": "large", "text": "a " * 600_000}]
    words = "classify", write_lines(tmp_path / "a.jsonl", rows), "--mixture", "--full", *store
    expected = run(*words)
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        url = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        found = run(*words, "--ray", http_proxy=url, https_proxy=url, no_proxy="127.0.0.1")
        assert not select.select([proxy], [], [], 0)[0]
    assert found.stdout.count("\n") == 2502, found.stderr
    assert (found.returncode, found.stdout) == (1, expected.stdout)
    assert "line 2501" in found.stderr and "line 2503" in found.stderr


def test_a_node_that_is_killed_loses_and_repeats_nothing(store, cluster, tmp_path):
    import ray

    (folder := tmp_path / "rows").mkdir()
    for part in range(2):
        table = pyarrow.Table.from_pylist(ROWS[part::2])
        pyarrow.parquet.write_table(table, folder / f"{part}.parquet")
    words, output = ("classify", folder, "--full", *store), tmp_path / "placed.jsonl"
    expected = run(*words).stdout
    with output.open("w") as file:
        job = subprocess.Popen(command(*words, "--ray", cluster.address), stdout=file)
    try:
        # The head has one core, so with two in use the other node is at work.
        eventually(
            lambda: output.stat().st_size and ray.available_resources().get("CPU", 0) <= 1,
            seconds=150,
        )
        [node] = cluster.worker_nodes
        cluster.remove_node(node, allow_graceful=False)
        assert output.read_text().count("\n") < len(ROWS)
        assert job.wait() == 0
    finally:
        job.kill()
    assert output.read_text().splitlines() == expected.splitlines()
    assert expected.count("\n") == len(ROWS)


def test_an_ingest_learns_the_same_from_vectors_that_ray_made(sqlite_url, tmp_path):
    file, digests = write_lines(tmp_path / "a.jsonl", ROWS[:1200]), []
    for name, options in {"plain": [], "ray": ["--ray"]}.items():
        place = "--store", sqlite_url, "--collection", name
        done = run("ingest", *options, file, "--embed", "sentence", *place)
        assert "1,200 added" in done.stdout, done.stderr
        digests.append(json.loads(run("stats", "--json", *place).stdout)["digest"])
    assert digests[0] == digests[1]


def test_an_address_with_no_cluster_is_refused(store, tmp_path):
    file = write_lines(tmp_path / "a.jsonl", ROWS[:1])
    done = run("classify", file, "--ray", f"127.0.0.1:{free_port()}", *store)
    assert done.returncode == 1
    assert "No Ray cluster answers" in done.stderr
