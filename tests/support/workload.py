"""A seeded mix of every kind of write, on collections of words, of vectors and of uneven depth."""

import random
from collections.abc import Callable
from functools import partial
from operator import methodcaller
from typing import NamedTuple

from tests.engine.mail import FRAMES, framed, with_vectors
from tests.support.text import SUBJECTS, planted
from topictree import TopicTreeError
from topictree.client.blocking import blocking
from topictree.client.operations import Operations

SETTINGS = {
    "words": {"retain_documents": 300, "granularity": 2, "themes_by_source": True},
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
    "undo": 4,
    "suggestion": 3,
    "topic": 2,
    "open": 1,
    "title": 1,
    "choices": 1,
    "copy": 1,
    "rebuild": 2,
}
_call = blocking(Operations._call)


def _by_name(method, **fields):
    """For a call that the client has no method for."""
    return partial(_call, method=method, **fields)


def _rebuild(client, new_name, **settings):
    """One that is lost with its server has changed nothing, and is begun again."""
    while True:
        try:
            done = client.rebuild(new_name, **settings)
            break
        except TopicTreeError as error:
            if error.reason != "REBUILD_LOST":
                raise
    if not new_name:
        return done
    return [done, client.using(new_name).stats(min_revision=1).digest]


def _standing(calm):
    return [it for it in calm.edits() if not it.undo_time]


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
        self._calls = self._draw_calls()

    def opening(self):
        for self._name, settings in SETTINGS.items():
            yield Call("create", self._name, methodcaller("create_collection", **settings))
            yield Call("ingest", self._name, self._send(self._documents(280)))

    def next_call(self):
        return next(self._calls)

    def _draw_calls(self):
        """Kinds are drawn without replacement. Some need another call first, to have an effect."""
        bag = [kind for kind, weight in _WEIGHTS.items() for _ in range(weight)]
        first = {"suggestion": ("teach", self._twins), "open": ("edit", self._merge)}
        while True:
            for kind in self._random.sample(bag, len(bag)):
                self._name = self._random.choice(list(SETTINGS))
                calm = self._calm.using(self._name)
                if kind in first:
                    yield self._draw(*first[kind])
                elif kind == "undo" and not _standing(calm):
                    yield self._draw("edit", self._edit)
                yield self._draw(kind, getattr(self, f"_{kind}"))

    def _draw(self, kind, pick):
        self._number += 1
        return Call(kind, self._name, pick(self._calm.using(self._name)))

    def _documents(self, count, **options):
        seed, prefix = self._random.random(), f"call-{self._number}"
        stream = planted(count, seed=seed, length=12, prefix=prefix, **options)
        documents = [{"id": it.id, "text": it.text, "area": it.area} for it in stream]
        for document in documents:  # Or a copy would get its time from each store's own clock.
            document["time"] = 1_700_000_000 + 3600 * self._number
        documents[0]["source"] = prefix  # It goes with this document, and a purge forgets it.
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

    def _twins(self, _):
        """Two categories of one subject, which should be merged."""
        documents = self._documents(30, subjects=[self._random.choice(list(SUBJECTS))])
        for at, document in enumerate(documents):
            document["area"] = f"twin {self._number} {at % 2}"
        return self._send(documents, teach="area")

    def _suggestion(self, calm):
        ids = [it.suggestion_id for it in calm.suggestions()] or ["merge-1-1"]
        decide = self._random.choice(["accept_suggestion", "dismiss_suggestion"])
        return methodcaller(decide, self._random.choice(ids))

    def _undo(self, calm):
        ids = [it.edit_id for it in _standing(calm)[:4]]
        return methodcaller("undo", self._random.choice([0, *ids]))

    def _topic(self, calm):
        """It takes its candidates, of which a person has judged a few."""
        subject = self._random.choice(list(SUBJECTS))
        examples = [it.text for it in planted(2, seed=self._number, subjects=[subject])]
        word, other = SUBJECTS[subject][0], self._some_ids(calm, 2)
        found = [it.id for it in calm.documents(word=word) if it.id not in other]
        given = self._random.choice([{"examples": examples}, {"words": [word]}, {"search": word}])
        if "dimensions" in SETTINGS[self._name]:
            given.pop("examples", None)  # They would need vectors.
        name = f"{subject} {self._number}"
        return methodcaller("create_topic", name, accept=found[:3], reject=other, **given)

    def _merge(self, calm):
        leaves = sorted(calm.tree().leaves, key=lambda it: -it.document_count)
        return methodcaller("merge_topics", leaves[-1].topic_id, into=leaves[0].topic_id)

    def _open(self, calm):
        merges = [it.target_id for it in calm.edits() if it.kind == "merge" and not it.themes]
        return methodcaller("open_topic", merges[0] if merges else 1)

    def _title(self, calm):
        leaf = self._random.choice(calm.tree().leaves).topic_id
        return methodcaller("title_topic", leaf, f"title {self._number}", summary="Notes of today")

    def _choices(self, _):
        return _by_name("SaveUploadChoices", choices=f'{{"text": "column {self._number}"}}')

    def _copy(self, calm):
        origin = "uneven" if self._name == "words" else "words"
        documents = [{"id": it} for it in self._some_ids(calm.using(origin), 5)]
        return _by_name("CopyDocuments", from_collection=origin, documents=documents)

    def _rebuild(self, _):
        new_name = self._random.choice(["", f"rebuilt-{self._number}"])
        return partial(_rebuild, new_name=new_name, granularity=self._random.choice([1.5, 2, 2.5]))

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
