"""Run by a release: fills a store, and notes what it holds. Only the released API may be used.

python -m tests.upgrade.writing STORE FOLDER closed|killed
"""

import json
import os
import pickle
import signal
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import topictree
from tests.support.text import planted

COLLECTIONS = {
    "stream": {"stem": True, "stop_words": ["today"], "themes_by_source": True, "seed": 3},
    "paper": {"preset": "paper", "excerpt_length": 30, "theme_alpha": 0.5},
    "tree": {"themes": False, "depth": 4, "granularity": 1.5, "retain_documents": 280},
    "themes": {"tree": False, "language": "nl", "retain_seconds": 10**8},
}
QUESTIONS = [
    "The comets were orbiting today: a nebula, a quasar and an eclipse",
    "Fermenting malts, 2 kegs and don't lob",
    "een week",
]


def documents(count, prefix, subjects):
    return [
        {
            "id": item.id,
            "text": f"{item.text} {prefix}{number % 40}ing café",
            "time": datetime(2024, 1, 1, tzinfo=UTC) + timedelta(hours=7 * number),
            "source": item.subject * (number % 5 > 0),
            "metadata": {"number": str(number), "naïve": "ja"},
        }
        for number, item in enumerate(planted(count, prefix=prefix, subjects=subjects, length=25))
    ]


EARLY = documents(200, "early", ("baking", "brewing", "astronomy"))
EARLY += [{"id": "tokens", "tokens": ["Yeast", "土"]}, {"id": "blank", "text": ""}]
LATE = documents(150, "late", ("football", "tennis", "baking"))


def plain(value):
    """A result as JSON holds it."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(plain, value))
    return value.isoformat() if isinstance(value, datetime) else value


def describe(client):
    collection = client.get_collection()
    has_tree, has_themes = collection.settings["tree"], collection.settings["themes"]
    return plain(
        {
            "settings": collection.settings,
            "create_time": collection.create_time,
            "statistics": collection.statistics,
            "documents": list(client.documents()),
            "topics": list(client.tree()) if has_tree else [],
            "themes": client.themes() if has_themes else [],
            "answers": client.classify(QUESTIONS),
        }
    )


def name_some(client, when, skipped=0):
    """Names a large leaf and a large theme, of those that the first documents are in."""
    settings = client.get_collection().settings
    if settings["tree"]:
        leaves = sorted(client.tree().leaves, key=lambda it: -it.document_count)
        client.label_topic(leaves[skipped].topic_id, f"leaf named {when}")
    if settings["themes"]:
        client.label_theme(client.themes()[skipped].theme_id, f"theme named {when}")


def fill(client, name, folder):
    """All that follows the named snapshot is only in the log until the client is closed."""
    client.create_collection(**COLLECTIONS[name])
    client.ingest(EARLY)
    client.delete(["early-7"])
    name_some(client, "before")
    client.create_snapshot("halfway")
    client.save_snapshot(folder / f"{name}.snapshot")
    (folder / f"{name}.pickle").write_bytes(
        pickle.dumps(topictree.FrozenModel(folder / f"{name}.snapshot"))
    )
    halfway = describe(client)

    name_some(client, "after", skipped=1)
    client.ingest(
        [*LATE, EARLY[100] | {"metadata": {"changed": "yes"}}, EARLY[101] | {"text": "ale"}]
    )
    client.refine(2)
    client.delete(["early-150", "late-3"])
    client.update_collection(add_stop_words=["week"], max_leaves=60)
    if halfway["topics"]:
        client.label_topic(1, "everything")
        newest = max(client.tree().leaves, key=lambda it: it.topic_id)
        client.label_topic(newest.topic_id, "born after")
    return {"halfway": halfway, "last": describe(client)}


def steer(client, is_saved):
    """What 0.2.0 lets people decide, about topics that a snapshot has or that none has."""
    client.create_collection(variable_depth=not is_saved)
    client.ingest(EARLY + LATE)
    if is_saved:
        client.create_snapshot()
    leaves = sorted(client.tree().leaves, key=lambda it: -it.document_count)
    first, second, third, *_ = (it.topic_id for it in leaves)
    client.merge_topics([second], into=first)
    client.ingest([it | {"id": f"more-{it['id']}"} for it in LATE[:20]])
    client.teach(["early-1", "more-late-1"], third)
    client.label_topic(first, "merged")
    client.lock_topic(third)
    return {"last": describe(client)}


def main(store, folder, ending):
    client = topictree.open(store)
    for name, module in list(sys.modules.items()):
        if name.startswith("topictree.") and "_REPLAY_SECONDS" in vars(module):
            module._REPLAY_SECONDS = 300  # Or on a slow machine it takes snapshots by itself.
    noted = {name: fill(client.using(name), name, Path(folder)) for name in COLLECTIONS}
    unsaved = client.using("unsaved")
    unsaved.ingest(EARLY)
    unsaved.label_topic(1, "everything")
    noted["unsaved"] = {"last": describe(unsaved)}
    if hasattr(client, "teach"):
        for name in "edited", "edited-unsaved":
            noted[name] = steer(client.using(name), is_saved=name == "edited")
    (Path(folder) / "noted.json").write_text(json.dumps(noted))
    if ending == "killed":
        os.kill(os.getpid(), signal.SIGKILL)
    client.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
