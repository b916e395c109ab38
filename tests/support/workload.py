"""A seeded mix of every kind of write, on collections of words, of vectors and of uneven depth."""

import random
from collections.abc import Callable
from operator import methodcaller
from typing import NamedTuple

from tests.engine.mail import FRAMES, framed, with_vectors
from tests.support.text import SUBJECTS, planted

SETTINGS = {
    "words": {"retain_documents": 300, "granularity": 2},
    "vectors": {"retain_documents": 300, "granularity": 2, "dimensions": 32},
    "uneven": {"retain_documents": 300, "granularity": 2, "variable_depth": True},
}
SECRET = "qqz"
"""Starts a word that only one document has."""
_FRAMES = FRAMES["signature"], FRAMES["same line"], FRAMES["form"], "{text}"
_WEIGHTS = {
    "ingest": 7,
    "teach": 3,
    "edit": 5,
    "delete": 2,
    "refine": 1,
    "settings": 2,
    "snapshot": 2,
    "restore": 3,
    "purge": 2,
}


class Call(NamedTuple):
    kind: str
    collection: str
    make: Callable
    """Takes a client that is turned to the collection."""


class Workload:
    """Picks each call by what the undisturbed store `calm` now holds."""

    def __init__(self, calm, folder, seed):
        self._calm = calm
        self._folder = folder
        self._random = random.Random(seed)
        self._number = 0
        self._name = ""
        self._bag = []

    def opening(self):
        for self._name, settings in SETTINGS.items():
            yield Call("create", self._name, methodcaller("create_collection", **settings))
            yield Call("ingest", self._name, self._send(self._documents(280)))

    def next_call(self):
        """Kinds are drawn without replacement, so that a short run has all of them."""
        if not self._bag:
            self._bag = [kind for kind, weight in _WEIGHTS.items() for _ in range(weight)]
            self._random.shuffle(self._bag)
        kind, self._name = self._bag.pop(), self._random.choice(list(SETTINGS))
        self._number += 1
        return Call(kind, self._name, getattr(self, f"_{kind}")(self._calm.using(self._name)))

    def _documents(self, count):
        seed = self._random.random()
        stream = planted(count, seed=seed, length=12, prefix=f"call-{self._number}")
        documents = [{"id": it.id, "text": it.text, "area": it.area} for it in stream]
        word = SECRET + "".join(self._random.choices("bcdfghjklm", k=9))
        documents[0]["text"] += f" {word} {word}"
        return framed(documents, *_FRAMES, seed=seed)

    def _send(self, documents, **options):
        if "dimensions" in SETTINGS[self._name]:
            return methodcaller("ingest", with_vectors(documents), vector="vector", **options)
        return methodcaller("ingest", documents, **options)

    def _some_ids(self, calm, count):
        ids = [it.id for it in calm.documents()]
        return self._random.sample(ids, min(count, len(ids)))

    def _ingest(self, calm):
        documents = self._documents(self._random.choice([1, 10, 40]))
        for document, known in zip(documents[1:], self._some_ids(calm, 3), strict=False):
            document["id"] = known
        return self._send(documents)

    def _teach(self, calm):
        ids, topic = self._some_ids(calm, 8), self._random.choice(calm.tree().leaves)
        return self._random.choice(
            [
                self._send(self._documents(10), teach="area"),
                methodcaller("teach", ids, topic.topic_id),
                methodcaller("forget", ids),
            ]
        )

    def _edit(self, calm):
        """Some are refused, and must then be refused in the same way."""
        choice, tree, name = self._random.choice, calm.tree(), f"name {self._number}"
        leaf, other = (choice(tree.leaves).topic_id for _ in range(2))
        branch, words = choice(tree.children(1)).topic_id, choice(list(SUBJECTS.values()))
        themes = [it.theme_id for it in calm.themes()]
        return choice(
            [
                methodcaller("create_topic", name, parent_id=branch, words=words[:3]),
                methodcaller("merge_topics", leaf, into=other),
                methodcaller("merge_themes", choice(themes), into=choice(themes)),
                methodcaller("move_topic", leaf, branch),
                methodcaller("split_topic", leaf, word=choice(["", "today"])),
                methodcaller("lock_topic", leaf),
                methodcaller("unlock_topic"),
                methodcaller("label_topic", leaf, name),
            ]
        )

    def _delete(self, calm):
        secretive = [it.id for it in calm.documents() if it.id.endswith("-0")]
        return methodcaller("delete", self._some_ids(calm, 10) + secretive[:2])

    def _refine(self, _):
        return methodcaller("refine", self._random.choice([2, 20]))

    def _settings(self, _):
        word = self._random.choice(["report", "people", "week", "update", "note"])
        changes = [
            {"retain_documents": self._random.randrange(200, 320)},
            {"add_stop_words": [word]},
            {"add_keep_words": [word]},
        ]
        return methodcaller("update_collection", **self._random.choice(changes))

    def _snapshot(self, _):
        return methodcaller("create_snapshot", f"call-{self._number}")

    def _restore(self, calm):
        """From a named snapshot, or else from a file of the present, which later ones use too."""
        names = sorted(it.name for it in calm.snapshots() if it.name.startswith("call-"))
        if names and self._random.random() < 0.7:
            return methodcaller("restore_snapshot", self._random.choice(names))
        file = self._folder / f"{self._name}.snapshot"
        if not file.exists() or self._random.random() < 0.5:
            calm.save_snapshot(file)
        return methodcaller("load_snapshot", file, replace=True)

    def _purge(self, _):
        return methodcaller("purge", force=self._random.random() < 0.7)
