"""Teaching and editing from the command line, with taxonomies as people save them."""

import json
from pathlib import Path

import pytest

from tests.support.text import planted, planted_documents
from topictree import Document

OUTLINE = "# Our queues\nCafé: espresso, flat white\n  - Milk\n\n  - Beans:\nPost: parcel\n"
TAXONOMY = [{"name": "Café", "words": ["espresso"], "children": ["Milk", "Beans"]}, "Post"]


def test_a_file_is_taught_corrected_and_edited(shell):
    rows = "1,late parcel,Post,Late\n2,lost parcel,Post,\n3,wrong invoice,Billing,\n4,invoice,,\n"
    Path("tickets.csv").write_text(f"id,text,Queue,Tag\n{rows}")
    assert "no field 'team'" in shell("ingest tickets.csv --teach team", status=1).stderr
    shell("ingest tickets.csv --teach queue --teach tag")
    ids = {it["label"]: it["topic_id"] for it in shell.json("tree")["topics"]}
    assert shell.json("path 4")["path"][1]["label"] == "Billing"
    assert "no document '9'" in shell(f"teach 4 9 --topic {ids['Late']}", status=1).stderr
    new = shell.json(f"topic split {ids['Late']} --word invoice --name Unpaid")["topic_id"]
    shell(f"topic move {new} --parent {ids['Billing']}")
    shell(f"topic merge {ids['Billing']} --into {ids['Post']}")
    assert [it["label"] for it in shell.json("path 4")["path"][1:]] == ["Post", "Unpaid"]
    assert "has been merged" in shell(f"label {ids['Billing']} Late --exact", status=1).stderr
    assert f"merged into topic {ids['Post']}." in shell(f"tree --topic {ids['Billing']}").stderr
    assert not shell(f"tree --topic {ids['Post']}").stderr
    shell("topic lock")
    assert shell("tree").stdout.count("(locked)") == 1
    shell("topic unlock")
    assert "edit 3: Moved “Unpaid”" in shell(f"tree --topic {new}").stdout
    assert shell("teach 4 --forget --author Ana").stdout == "1 document left to the model\n"

    assert shell("undo").stdout == "Took back edit 7 by Ana: Left 4 to the learner\n"
    assert "edit 4 depends on edit 3" in shell("undo 3", status=1).stderr
    assert shell.json("undo 4")["edit"]["kind"] == "merge"
    assert [it["label"] for it in shell.json("path 4")["path"][1:]] == ["Billing", "Unpaid"]
    assert shell("edits").stdout.count("(taken back)") == 2


def test_a_suggestion_is_listed_with_examples_and_accepted(shell):
    shell.client.ingest(
        Document(it.id, it.text, teach=[it.subject.replace("tennis", "baking")])
        for it in planted(300)
    )
    [found] = shell.json("suggestions --full")["suggestions"]
    assert found["examples"][0]["excerpt"] in shell("suggestions").stdout
    shell("suggestions --name Tennis", status=2)
    accepting = f"suggestions --accept {found['suggestion_id']} --name Tennis"
    assert shell(accepting).stdout.startswith("Made edit 1: Split “Tennis”")
    assert "no longer holds" in shell(accepting, status=1).stderr
    assert shell("suggestions").stdout == "No suggestions.\n"


def test_a_tree_is_deepened_and_a_merge_is_opened(shell):
    shell("collection create --depth 2")
    shell.client.ingest(planted_documents(200))
    kept, gone, *_ = (it.topic_id for it in shell.client.tree().leaves)
    shell(f"topic merge {gone} --into {kept}")
    assert "greater depth" in shell(f"topic open {kept}", status=1).stderr
    assert shell.json("collection update --depth 4")["collection"]["settings"]["variable_depth"]
    assert "only rise" in shell("collection update --depth 3", status=1).stderr
    parts = shell.json(f"topic open {kept}")["topic_ids"]
    assert {it.topic_id for it in shell.client.tree().children(kept)} == set(parts) != set()


def test_a_large_tree_is_folded_and_the_unsorted_are_shown(shell):
    tags = [(f"queue{queue}", f"tag{tag}") for queue in range(8) for tag in range(10 + queue)]
    rows = ({"id": " ".join(it), "text": "parcel", "queue": it[0], "tag": it[1]} for it in tags)
    shell.client.ingest(rows, teach=["queue", "tag"])
    shell.client.ingest({"id": "blank", "text": "and so on"})
    folded, whole = shell("tree").stdout, shell("tree --all").stdout
    assert '"queue0" [+10]' in folded and '"tag16"' in folded and "--all" in folded
    assert whole.count('"tag') == len(tags) and "[+" not in whole
    assert "1 unsorted" in folded and "└─ (unsorted)" in folded
    assert ["unsorted", "1"] in map(str.split, shell("stats").stdout.splitlines())
    assert shell.json("export --unsorted")["id"] == "blank"
    advised = folded.split("'topictree ")[1].split("'")[0]
    assert "and so on" in shell(advised).stdout


@pytest.mark.parametrize(
    "data",
    [
        OUTLINE.encode(),
        OUTLINE.replace("\n", "\r\n").replace("  ", "\t").encode("utf-16"),
        json.dumps(TAXONOMY, ensure_ascii=False).encode("utf-8-sig"),
    ],
    ids=["outline", "outline from Windows", "JSON"],
)
def test_a_taxonomy_is_read_from_a_file(shell, data):
    Path("queues").write_bytes(data)
    first = shell.json("topic create --file queues")
    assert shell.json("topic create --file queues") == first
    assert str(shell.client.tree()).split("\n")[1:] == [
        "├─ Café (0)",
        "│  ├─ Milk (0)",
        "│  └─ Beans (0)",
        "└─ Post (0)",
    ]
    assert shell.client.classify("an espresso")[0].path[1].label == "Café"
    assert "Beans" in shell("tree").stdout


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (OUTLINE.encode("cp1252"), "not in UTF-8"),
        (b"\n", "names no topic"),
        (b'[{"title": "Post"}]', "a topic has a name"),
        (b"a\n b\n  c\n   d\n    e\n     f\n", "greater depth"),
        (b"a\n" * 600_000, "at most 1,048,576 bytes"),
    ],
    ids=range(5),
)
def test_a_bad_taxonomy_is_refused_with_its_cause(shell, data, cause):
    Path("queues").write_bytes(data)
    assert cause in shell("topic create --file queues", status=1).stderr


def test_tags_are_read_as_help_desks_have_them(shell):
    tags = [
        "Billing::Refund",
        "billing::REFUND",
        "Billing > Tax",
        "-",
        "NULL",
        "n/a",
        "a, b",
        "b, a",
    ]
    rows = [{"id": at, "text": "late parcel", "tag": tag} for at, tag in enumerate(tags)]
    rows.append({"id": "list", "text": "late parcel", "tag": ["b", "c"]})
    Path("tags.jsonl").write_text("\n".join(map(json.dumps, rows)))
    said = shell(
        "ingest tags.jsonl --teach tag --metadata tag --teach-separator ::", status=1
    ).stderr
    assert "teaching needs one category for each row" in said
    assert "'Billing > Tax' look like levels" in said
    assert "'a, b' look like lists" in said
    taught = {it.label for it in shell.client.tree() if it.taught}
    assert taught == {"Billing", "Refund", "Billing > Tax", "a, b", "b, a"}
    assert [it.id for it in shell.client.documents() if not it.taught_topic_id] == ["3", "4", "5"]
    assert "needs --teach" in shell("ingest tags.jsonl --teach-separator ::", status=2).stderr
    shell("ingest tags.jsonl --metadata tag")
    assert [it.id for it in shell.client.documents(metadata={"tag": "b"})] == ["6", "7", "list"]
    assert len(list(shell.client.documents(metadata=["tag!=a"]))) == len(rows) - 2


def test_categories_sort_a_learned_collection_and_are_evaluated(shell):
    stream = planted(400, length=12)
    shell.client.ingest({"id": it.id, "text": it.text} for it in stream)
    assert "no tags to tell by" in shell("evaluate").stdout
    shown = shell("topic create Lobs --search lob --dry-run").stdout
    assert f"It would take {len(list(shell.client.documents(word='lob')))} documents" in shown
    lines = (f"{it.id},{it.text},{it.subject}\n" for it in stream[:100])
    Path("tagged.csv").write_text("id,text,queue\n" + "".join(lines))
    shell("ingest tagged.csv --teach queue")
    placed = [it.path[1].label for it in shell.client.documents()]
    assert sum(map(str.__eq__, placed, (it.subject for it in stream))) > 390
    found = shell.json("evaluate")
    assert found["accuracy"] > 0.95
    assert {"thresholds", "confusions"} <= found.keys()
    assert "of 100 tagged documents" in shell("evaluate --precision 0.9 --all").stdout
    assert "stay where people put them" in shell("topic create Lobs --search lob").stderr
    assert '"Lobs"' in shell("topic create LOBS").stdout
