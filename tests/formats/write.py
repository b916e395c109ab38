"""Writes files such as those in v1/, in the present formats. Each release gets a new folder.

python -m tests.formats.write tests/formats/v2
"""

import itertools
import json
import sys
from contextlib import closing
from pathlib import Path
from unittest import mock

from google.protobuf.json_format import MessageToDict

from tests.engine.harness import Node
from topictree.engine.replication import saving
from topictree_core import SAMPLER_VERSION

FOLDER = Path(__file__).with_name("v1")
COLLECTIONS = "logged", "saved", "uploaded"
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
                fill(node)
            expected[node.collection] = {"digest": node.digest(), "content": describe(node)}
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
