"""Writes files such as those in v1/, in the present formats. Each release gets a new folder.

python -m tests.formats.write tests/formats/v3
"""

import itertools
import json
import sys
from contextlib import closing
from pathlib import Path
from unittest import mock

from google.protobuf.json_format import MessageToDict

from tests.engine.harness import Node, topic_ids
from tests.engine.mail import signed, with_vectors
from topictree.engine.replication import saving
from topictree.v1.stored_pb2 import LogEntry
from topictree_core import SAMPLER_VERSION

FOLDER = Path(__file__).with_name("v1")
COLLECTIONS = "logged", "saved", "uploaded", "steered-logged", "steered-saved"
SENTENCES = {
    "garden": [
        "Water the tomato seedlings and loosen the soil before the frost.",
        "Compost feeds the soil, and the roses flower until the frost.",
        "Prune the roses, sow the seedlings and spread compost on the beds.",
        "Weeds crowd the tomato beds when the soil is wet.",
    ],
    "harbour": [
        "The ferry leaves the harbour on the morning tide.",
        "Sailors hoist the anchor while the tide lifts the ferry off the quay.",
        "A storm kept the sailors and their cargo in the harbour.",
        "Cranes on the quay unload cargo from ships at anchor.",
    ],
    "concert": [
        "The violins tune while the conductor opens the symphony.",
        "An orchestra rehearses the symphony for Friday's concert.",
        "The conductor asks the choir and the violins for a slower tempo.",
        "After the concert, the choir meets the orchestra in the café.",
    ],
}
DOCUMENTS = [
    {
        "id": f"{subject}-{number}",
        "text": " ".join(list(itertools.permutations(sentences, 2))[number]),
        "time": {"seconds": 1_700_000_000 + 86_400 * number},
        "source": subject,
        "metadata": {"number": str(number)},
    }
    for number in range(12)
    for subject, sentences in SENTENCES.items()
] + [
    {"id": "tokens", "tokens": {"tokens": ["Ferry", "tide", "tide"]}},
    {"id": "counts", "counts": {"counts": {"soil": 2, "土": 1}}},
    {"id": "blank"},
]


def describe(node):
    """What must come back under any sampler."""
    fields = "id", "time", "source", "metadata", "excerpt", "wordCount", "arrivalTime"
    return {
        "settings": MessageToDict(node.get_collection().collection.settings),
        "root": node.topics()[1].label,
        "vocabulary_size": node.stats().vocabulary_size,
        "documents": [
            [document.get(field) for field in fields]
            for document in map(MessageToDict, node.listed())
        ],
    }


def describe_since_v3(node):
    return {
        "texts": [it.text for it in node.listed(text=True)],
        "edits": [[it.kind, it.author] for it in node.list_edits().edits],
    }


def describe_tree(node):
    """What must come back under the same sampler."""
    return {
        "topics": [[it.parent_id, it.taught, it.locked, it.label] for it in node.topics().values()],
        "documents": [[*topic_ids(it), it.taught_topic_id] for it in node.listed()],
        "passages": [it.text for it in node.list_passages().passages],
    }


def steer(node):
    """With vectors, stems, passages, varying depth, and all that people can do."""
    node.create(seed=7, dimensions=32, stem=True, variable_depth=True, excerpt_length=30)
    node.learn(with_vectors(signed(150)))
    node.delete_documents(request_id="remembered", ids=["doc-3"])
    node.purge_collection()
    first, second, third, *_ = (it.topic_id for it in node.topics().values() if it.level == 1)
    node.set_label(topic_id=first, label="a named leaf")
    node.set_label(topic_id=second, label="A title", title=True)
    node.learn(with_vectors([{**it, "teach": [it["source"]]} for it in DOCUMENTS[:12]]))
    ids = node.create_topics(topics=[{"names": ["music", "choirs"], "words": ["choir"]}]).topic_ids
    node.set_label(topic_id=ids[0], label="singing")
    node.teach(ids=["concert-0"], topic_id=ids[0])
    part = node.split_topic(topic_id=node.listed(topic_id=third)[0].path[-1].topic_id).topic_id
    node.move_topic(topic_id=part, parent_id=1)
    node.merge_topics(ids=[part], into_id=ids[0])
    node.open_topic(topic_id=ids[0])
    node.set_label(topic_id=ids[0], label="a mistake", author="somebody")
    node.undo()
    node.engine._registry.find(node.collection).decide(LogEntry(dismiss={"name": "a suggestion"}))
    node.save_upload_choices(choices='{"text": ["Body"]}')
    for topic_id, unlock in (1, False), (1, True), (first, False):
        node.lock_topic(topic_id=topic_id, unlock=unlock)
    node.delete_documents(ids=["doc-4"])
    if node.collection == "steered-saved":
        node.create_snapshot(name="halfway")
    node.learn(with_vectors(DOCUMENTS[12:36]))


def fill(node):
    node.create(seed=7, themes_by_source=True, stop_words=["friday"], excerpt_length=30)
    node.learn(DOCUMENTS[:24], batch=8)
    node.refine(steps=4)
    node.set_label(topic_id=1, label="everything")
    node.set_label(topic_id=node.leaves()[0].topic_id, label="a named leaf")
    node.set_label(theme_id=node.list_themes().themes[0].theme_id, label="a named theme")
    if node.collection == "saved":
        node.create_snapshot(name="halfway")
    node.learn(DOCUMENTS[24:])
    node.delete_documents(request_id="remembered", ids=["harbour-3"])
    node.learn([{"id": "passing", "text": "The ferry is late.", "source": "a passing source"}])
    node.delete_documents(ids=["passing"])
    node.engine._registry.find(node.collection).writer().write(LogEntry(scrub_sources=True))
    node.update_collection(add_stop_words=["frost"], retain_documents=36)


def main(folder):
    folder.mkdir()
    expected = {"sampler_version": SAMPLER_VERSION}
    # With no automatic snapshots, the store is left as a crash would leave it.
    with mock.patch.object(saving, "take_snapshot"), closing(Node(folder / "store.db")) as node:
        for node.collection in COLLECTIONS:
            if node.collection == "uploaded":
                (folder / "collection.snapshot").write_bytes(node.download(collection="saved"))
                node.upload((folder / "collection.snapshot").read_bytes())
            else:
                (steer if node.collection.startswith("steered") else fill)(node)
            expected[node.collection] = {
                "digest": node.digest(),
                "content": describe(node),
                "tree": describe_tree(node),
                "since_v3": describe_since_v3(node),
            }
        (folder / "steered.snapshot").write_bytes(node.download())
    (folder / "store.db-lock").unlink()
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
