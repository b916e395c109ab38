"""Run by 0.2.0: learns a tree of each kind, and notes it. Only the released API may be used.

python -m tests.upgrade.shaping STORE
"""

import json
import random
import sys

import topictree
from tests.support.text import AREA_OF, area_text, planted

KINDS = {
    "fixed": {},
    "deep": {"depth": 4},
    "variable": {"variable_depth": True, "depth": 4},
    "vectors": {"variable_depth": True, "dimensions": 4},
    "paper": {"preset": "paper"},
    "variable-paper": {"preset": "paper", "variable_depth": True, "depth": 4},
}
STEERED = "fixed", "deep", "variable", "vectors"


def documents(count, seed, dimensions=0):
    """Food and sport have one subject each, and a tenth of the texts are about a whole area."""
    draw, subjects = random.Random(seed), ("astronomy", "genetics", "baking", "tennis")
    return [
        topictree.Document(
            id=f"{seed}-{it.id}",
            text=area_text(AREA_OF[it.subject], draw) if draw.random() < 0.1 else it.text,
            vector=[1 + ord(letter) % 5 for letter in it.subject[:dimensions]] or None,
        )
        for it in planted(count, seed=seed, subjects=subjects, length=20)
    ]


def describe(client):
    return {
        "topics": sorted(
            [*it[:4], it.named and it.label, it.taught, it.locked, it.edited]
            for it in client.tree()
        ),
        "documents": [
            [it.id, [step.topic_id for step in it.path], it.arrival_topic_ids, it.taught_topic_id]
            for it in client.documents()
        ],
    }


def steer(client, dimensions):
    first, second, third, *_ = sorted(client.tree().leaves, key=lambda it: -it.document_count)
    ids = [it.id for it in client.documents()]
    client.merge_topics([second.topic_id], into=first.topic_id)
    client.label_topic(first.topic_id, "merged")
    client.split_topic(third.topic_id, word="today", name="today")
    mine, _ = client.create_topic(["mine", "own"]), client.create_topic("empty")
    client.teach(ids[:20], mine)
    branch = client.topic(mine).topic.parent_id
    client.teach(ids[20:30], branch)
    client.teach(ids[30:35], third.topic_id)
    client.lock_topic(branch)
    client.ingest(documents(100, 1, dimensions))


def main(store):
    noted = {}
    with topictree.open(store) as opened:
        for kind, settings in KINDS.items():
            for name in [kind, f"{kind}-steered"][: 1 + (kind in STEERED)]:
                client, dimensions = opened.using(name), settings.get("dimensions", 0)
                client.create_collection(themes=False, ignore_passages=False, **settings)
                client.ingest([*documents(600, 0, dimensions), {"id": "blank", "text": ""}])
                client.delete(["0-doc-50"])
                if name != kind:
                    steer(client, dimensions)
                noted[name] = describe(client)
    print(json.dumps(noted))


if __name__ == "__main__":
    main(sys.argv[1])
