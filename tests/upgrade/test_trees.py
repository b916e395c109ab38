"""Each kind of tree that 0.2.0 could store is shown as it was, and can be made deeper."""

import json

import pytest

import topictree
from tests.support.text import planted_documents
from tests.upgrade.shaping import KINDS, STEERED, describe, documents

FLAT = """
import json, sys, topictree
from tests.support.text import planted_documents
from tests.upgrade.shaping import describe
with topictree.open(sys.argv[1]) as client:
    client.create_collection(depth=2, max_leaves=3)
    client.ingest(planted_documents(300))
    print(json.dumps(describe(client)))
"""


@pytest.fixture(scope="module")
def written(second_release, tmp_path_factory):
    store = tmp_path_factory.mktemp("trees") / "store.db"
    return store, json.loads(second_release.run("-m", "tests.upgrade.shaping", store))


@pytest.mark.parametrize("name", [*KINDS, *(f"{it}-steered" for it in STEERED)])
def test_every_topic_and_path_is_as_it_was(written, name):
    store, noted = written
    with topictree.open(store, collection=name) as client:
        assert describe(client) == noted[name]
        client.ingest(documents(100, 2, client.get_collection().settings["dimensions"]))
        client.refine()
        later, digest = describe(client), client.stats().digest
    with topictree.open(store, collection=name) as client:
        assert (describe(client), client.stats().digest) == (later, digest)
    assert all(taught in (0, *path) for _, path, _, taught in later["documents"])


def test_a_tree_that_is_made_deeper_keeps_its_ids_and_paths_and_grows(second_release, tmp_path):
    then = json.loads(second_release.run("-c", FLAT, tmp_path / "store.db"))
    with topictree.open(tmp_path / "store.db") as client:
        leaves = client.tree().leaves
        client.update_collection(depth=4, max_leaves=50)
        assert describe(client) == then
        client.ingest(planted_documents(600, seed=1, prefix="later"))
        tree = client.tree()
    assert {it.topic_id for it in leaves} <= {it.topic_id for it in tree}
    assert any(tree.children(it.topic_id) for it in leaves)
