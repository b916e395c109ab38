"""Collections, snapshots, where a command works, and how it fails."""

import shlex
import shutil
from pathlib import Path

import pytest

from tests.client.corpus import DOCUMENTS, SKY
from tests.formats.write import FOLDER
from tests.support.waiting import free_port


def test_a_collection_is_created_updated_shown_listed_and_deleted(shell):
    Path("ignore.txt").write_text("\ufeffregards\r\nthanks\r\n")
    created = shell.json(
        "collection create --depth 2 --language de --no-themes --seed 5 --stop-words hi,dear"
    )["collection"]["settings"]
    assert {"depth": 2, "language": "de", "themes": False, "seed": 5}.items() <= created.items()
    shell("collection update --stop-words-file ignore.txt --granularity 2 --retain-documents 9")
    settings = shell.json("collection show")["collection"]["settings"]
    assert sorted(settings["stop_words"]) == ["dear", "hi", "regards", "thanks"]
    assert (settings["granularity"], settings["retain_documents"]) == (2, 9)
    assert shell.collection in shell("collection list").stdout
    assert "Name the collection" in shell("collection delete", status=2).stderr
    shell(f"collection delete {shell.collection}")
    assert shell.collection not in str(shell.json("collection list"))


def test_a_snapshot_is_created_listed_restored_and_deleted(shell):
    shell.client.ingest(DOCUMENTS[:20])
    assert "20 documents" in shell("snapshot create before").stdout
    assert "before" in shell("snapshot list").stdout
    shell.client.ingest(SKY)
    copy = shell.json(f"snapshot restore before --into {shell.collection}-copy")
    assert (copy["document_count"], shell.json("stats")["document_count"]) == (20, 21)
    assert "1 dropped, 0 revived" in shell("snapshot restore before").stdout
    shell("snapshot delete before")
    assert "--force" in shell("purge").stderr
    shell("purge --force")
    assert not any(one["name"] for one in shell.json("snapshot list")["snapshots"])


def test_a_file_moves_a_collection_from_a_server_to_a_store(shell, store_url):
    shell.client.ingest(DOCUMENTS[:20])
    store = f"--store {shlex.quote(store_url)}"
    assert shell.json("snapshot save saved")["size_bytes"] == Path("saved").stat().st_size
    shell(f"snapshot load saved {store}")
    assert shell.json(f"stats {store}")["digest"] == shell.json("stats")["digest"]
    assert "--replace" in shell(f"snapshot load saved {store}", status=1).stderr
    shell(f"snapshot load saved --replace {store}")


def test_options_come_from_the_environment_unless_given(shell):
    shell.client.ingest(DOCUMENTS[:3])
    in_file = {"TOPICTREE_SERVER": None, "TOPICTREE_STORE": "a.db"}
    shell(
        "ingest -",
        input="body\ncomet",
        **in_file,
        TOPICTREE_INGEST_FORMAT="csv",
        TOPICTREE_INGEST_TEXT="body",
    )
    assert shell("stats", **in_file, TOPICTREE_JSON="1").stdout.startswith('{"document_count": 1,')
    assert shell.json("stats --store a.db")["document_count"] == 1
    assert shell.json("stats", TOPICTREE_STORE="a.db")["document_count"] == 3
    server = shell.environment["TOPICTREE_SERVER"]
    assert shell.json(f"stats --server {server}", **in_file)["document_count"] == 3


def test_with_no_server_it_says_so_and_falls_back_to_no_file(shell):
    result = shell(f"ingest - --server 127.0.0.1:{free_port()}", input=SKY, status=1)
    [line] = result.stderr.splitlines()
    assert "topictree serve" in line and not list(Path().iterdir())


def test_health(shell):
    assert shell.json("health") == {"status": "SERVING"}
    shell(f"health --server 127.0.0.1:{free_port()} --timeout 0.1", status=1)


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        ("tree --collection absent", 1, "no collection 'absent'"),
        ("tree --store absent.db", 1, "no store at absent.db"),
        (f"tree --store '{__file__}'", 1, "not a topictree store"),
        ("tree --store postgres://localhost/trees", 1, "redis"),
        ("tree --store a.db --server localhost:1", 2, "not both"),
        ("tree --html absent/tree.html", 1, "No such file"),
        ("tree --topic 999999", 1, "999999"),
        ("tree --colour", 2, "'topictree tree --help'"),
        ("trea", 2, "No such command"),
        ("label one Sky", 2, "whole number"),
        ("export --since someday", 2, "2024-03-31"),
        ("export --metadata shift", 2, "KEY=VALUE"),
        ("trends --time-zone Mars/Olympus", 1, "Mars/Olympus"),
        ("collection create other --depth 9", 1, "from 2 to 6"),
        ("collection update", 2, "Nothing to change"),
        ("snapshot save absent/saved", 1, "no folder"),
        ("snapshot restore absent", 1, "absent"),
    ],
)
def test_an_error_is_one_line_that_names_its_cause(learned, command, status, cause):
    result = learned(command, status=status)
    [line] = result.stderr.splitlines()
    assert line.startswith("Error: ") and cause in line and not result.stdout


def test_a_collection_that_waits_for_its_release_is_listed_and_can_go_on(shell):
    shutil.copy(FOLDER / "store.db", "old.db")

    def run(line):
        return shell(f"{line} --store old.db", TOPICTREE_SERVER=None)

    listed = run("collection list")
    assert "cannot be loaded" in listed.stdout
    assert "topictree 0.1.0" in listed.stderr
    assert "Writes go on, from 36 documents" in run("collection accept-data-loss logged").stdout
    assert "cannot be loaded" not in run("collection list").stdout
