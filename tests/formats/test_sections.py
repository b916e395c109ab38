"""What a release does with the snapshots and log entries of earlier and later ones."""

from contextlib import closing

import numpy as np
import pytest

from tests.engine.harness import Node, refused, tampering
from tests.formats.write import FOLDER
from topictree.engine import log
from topictree.engine.snapshots import snapshot_file
from topictree.engine.snapshots.encoding import StoredSection, decode, encode
from topictree.migrations import sections as migrations
from topictree.v1.stored_pb2 import LogEntry
from topictree_core.sections import Fields, Section, Sections

UNKNOWN_FIELD = b"\xf8\x7f\x01"  # Number 2047, with the value 1.


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    with closing(Node(tmp_path_factory.mktemp("sections") / "store.db")) as node:
        node.create(themes_by_source=True).learn(120)
        node.set_label(topic_id=node.leaves()[0].topic_id, label="mine")
        return node.download()


def sections_of(file):
    blocks, _ = snapshot_file.unframe([file])
    return {section.name: section for section in map(decode, blocks)}


def load(sections):
    return snapshot_file.load(snapshot_file.frame(map(encode, sections)), "the file", threads=1)


def saved(state):
    return b"".join(snapshot_file.save(state))


def test_the_order_of_sections_and_of_fields_means_nothing(file):
    backwards = [
        it._replace(fields=dict(reversed(it.fields.items())))
        for it in reversed(sections_of(file).values())
    ]
    assert saved(load(backwards)) == file


def test_a_missing_section_or_field_gets_its_default(file):
    sections = sections_of(file)
    del sections["tree.novelty"], sections["documents.rows"].fields["novelty"]
    del sections["tree.topics"].fields["worth"]
    state = load(sections.values())
    assert sections_of(saved(state))["tree.novelty"].fields["count"] == 0
    assert not state.documents.arrivals["novelty"].any()
    assert state.topics()[1].document_count == 120


def test_steps_rename_and_drop_what_an_older_release_wrote(file, monkeypatch):
    sections = sections_of(file)
    fits = sections["tree.novelty"]
    fits.fields.update(total=fits.fields.pop("count"), obsolete=1)
    sections["gone"] = StoredSection("gone", 1, {"data": b"x"})
    steps = [migrations.without("obsolete"), migrations.renamed(total="count")]
    monkeypatch.setitem(
        migrations.STEPS, "tree.novelty", migrations.STEPS.get("tree.novelty", []) + steps
    )
    monkeypatch.setitem(migrations.STEPS, "gone", [migrations.dropped])
    again = sections_of(saved(load(sections.values())))
    assert again["tree.novelty"] == (
        "tree.novelty",
        fits.version + 2,
        sections_of(file)["tree.novelty"][2],
    )
    assert load(again.values()).model.digest()


def test_whatever_only_a_newer_release_writes_is_refused(file):
    sections = sections_of(file)
    corpus, header = sections["corpus"], sections["collection"]
    settings = header.fields["settings"] + UNKNOWN_FIELD
    for newer, named in (
        (StoredSection("novel", 1, {}), "novel"),
        (corpus._replace(version=corpus.version + 1), "section corpus"),
        (corpus._replace(fields={**corpus.fields, "novel": 0}), "corpus.novel"),
        (header._replace(fields={**header.fields, "settings": settings}), "a field"),
    ):
        with refused("NEWER_FORMAT", match=named):
            load({**sections, newer.name: newer}.values())


def test_a_repeated_section_or_a_wrong_type_is_damage(file):
    sections = sections_of(file)
    homes = sections["tree.homes"]
    wide = homes._replace(fields={"homes": homes.fields["homes"].astype(np.int64)})
    for damaged in [*sections.values(), homes], {**sections, wide.name: wide}.values():
        with refused("SNAPSHOT_DAMAGED", match="tree.homes"):
            load(damaged)


@pytest.mark.parametrize(
    "description",
    [
        "[" * 100_000,
        '{"name":"x","version":0,"values":{},"arrays":{}}',
        '{"name":"x","version":1,"values":{},"arrays":{"a":["object",[1]]}}',
        '{"name":"x","version":1,"values":{},"arrays":{"a":["bytes",[-1]]}}',
        '{"name":"x","version":1,"values":{},"arrays":{"a":["int64",[4000000000,4000000000]]}}',
    ],
    ids=["deep", "version 0", "objects", "negative", "huge"],
)
def test_a_block_that_is_no_section_is_damage(description):
    block = len(description).to_bytes(4, "little") + description.encode()
    with refused("SNAPSHOT_DAMAGED"):
        snapshot_file.load(snapshot_file.frame([block]), "the file", threads=1)


def test_a_table_is_read_one_section_at_a_time():
    made = []
    sections = Sections(made.append(n) or Section("table", {"n": n}) for n in range(5))
    assert [(it.get("n", 0), len(made)) for it in sections.each("table")] == [
        (n, n + 1) for n in range(5)
    ]


def test_a_struct_gains_a_member():
    assert Fields("s", {"old": 3}).fill({"old": 0, "new": 0.5}) == {"old": 3, "new": 0.5}
    assert Fields("s", {"old": [3]}).structs({"old": 0, "new": 0}, 1) == [{"old": 3, "new": 0}]


def test_a_released_file_is_saved_in_the_present_format_and_loses_nothing():
    state = snapshot_file.load([(FOLDER / "collection.snapshot").read_bytes()], "old", threads=1)
    assert snapshot_file.unframe([saved(state)])[1] == snapshot_file.FORMAT
    again = snapshot_file.load([saved(state)], "new", threads=1)
    assert (saved(again), again.model.digest()) == (saved(state), state.model.digest())


def test_a_log_entry_with_an_unknown_field_is_refused_and_not_half_applied(tmp_path):
    url = tmp_path / "store.db"
    with closing(Node(url)) as node:
        node.learn(5)
    with tampering(url) as (stored, lease):
        *_, last = log.read(stored, log.Position(), stored.head().last)
        body = LogEntry(refine=1).SerializeToString() + UNKNOWN_FIELD
        stored.append(lease, last.position.sequence + 1, [log.seal(body, 0, last.position)[0]])
    with closing(Node(url)) as node:
        with refused("NEWER_FORMAT", match="upgrade"):
            node.learn(6)
        assert node.stats().revision == 5
