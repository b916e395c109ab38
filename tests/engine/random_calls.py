"""Makes a random sequence of public calls on a collection, sensible and not, and checks the result.

A call may be refused for what it asks. Nothing else may go wrong: the numbers add up after each
edit, and at the end the writer, a follower, a replay and a snapshot all hold the same. Then the
writer is killed, and another sampler must keep its documents and lessons.
"""

import random
from collections import Counter
from contextlib import closing
from unittest import mock

from tests.engine.harness import Node, topic_ids
from tests.engine.next_sampler import next_sampler
from tests.support.text import AREA_OF, SUBJECTS, area_text, planted_text
from topictree import errors, v1
from topictree.engine.snapshots.archive import Archive

_NAMES = "A", "B", "C", "D", "E"  # So few that twins and former names come up.
_WORDS = [word for words in SUBJECTS.values() for word in words]
_REFUSALS = {
    "INVALID_EDIT",
    "TOPIC_NOT_FOUND",
    "TOPIC_MERGED",
    "THEME_NOT_FOUND",
    "THEME_MERGED",
    "EDIT_NOT_FOUND",
    "LATER_EDITS",
    "SUGGESTION_NOT_FOUND",
}


class Caller:
    """Each public method but `call` gives the name and the fields of one call."""

    def __init__(self, node, seed):
        self.node, self.random = node, random.Random(seed)
        self.settings = {
            "seed": seed,
            "variable_depth": seed % 2 == 1,
            "depth": self.random.choice([2, 3, 3, 4, 5]),
            "dimensions": self.random.choice([0, 0, 0, 4]),
            "max_leaves": self.random.choice([4, 50, 50]),
            "themes": self.random.random() < 0.3,
        }
        self.held = set()
        self._ever = {1}  # Ids of topics, alive or not.
        self._restores_next = False
        self._paths = [[]]  # The names that have led to a topic.
        self._merged_into = 0  # By the latest merge.
        self._snapshots = {}  # The documents of each.

    def _topic(self):
        live = self.node.topics()
        self._ever.update(live)
        named = [it for it in live if live[it].named]
        among = self.random.choices([self._ever, named or live, live], [1, 3, 6])[0]
        return self.random.choice(sorted(among))

    def _leaf(self):
        """Or now and then any topic."""
        return self.random.choice(
            [*sorted(it.topic_id for it in self.node.leaves()), self._topic()]
        )

    def _near(self, topic_id):
        """Edits among relatives have the most corner cases."""
        live = self.node.topics()
        parent_id = live[topic_id].parent_id if topic_id in live else 1
        near = [it for it in live if it == parent_id or live[it].parent_id in (topic_id, parent_id)]
        return self.random.choice(sorted(near)) if self.random.random() < 0.5 else self._topic()

    def _names(self):
        """Often a path that once led to a topic, or one that goes on from there."""
        start = self.random.choice(self._paths) if self.random.random() < 0.6 else []
        more = self.random.choices(_NAMES, k=self.random.choice([0, 1, 1, 2]) or int(not start))
        return (start + more)[: self.settings["depth"] - (self.random.random() < 0.9)]

    def _ids(self):
        if self.random.random() < 0.3:  # All that a topic has.
            topic_id = self.random.choice(sorted(self.node.topics()))
            return self.node.ids(topic_id=topic_id) if topic_id > 1 else []
        return [f"doc-{self.random.randrange(400)}" for _ in range(self.random.randint(1, 8))]

    def _document(self, taught):
        subject = self.random.choice(sorted(SUBJECTS))
        texts = planted_text(subject, self.random, 15), area_text(AREA_OF[subject], self.random), ""
        return {
            "id": f"doc-{self.random.randrange(400)}",
            "text": self.random.choices(texts, [16, 3, 1])[0],
            "teach": self._names() if taught else [],
            "vector": [1 + ord(it) % 5 for it in subject[: self.settings["dimensions"]]],
        }

    def ingest(self):
        count = self.random.choice([1, 10, 60]) if self.held else 200
        return "ingest", {"documents": [self._document(False) for _ in range(count)]}

    def ingest_categories(self):
        count = self.random.randint(1, 4)
        return "ingest", {"documents": [self._document(True) for _ in range(count)]}

    def delete(self):
        return "delete_documents", {"ids": self._ids()}

    def refine(self):
        return "refine", {"steps": self.random.choice([1, 30])}

    def name(self):
        label, title = self.random.choice([*_NAMES, ""]), self.random.random() < 0.1
        return "set_label", {"topic_id": self._topic(), "label": label, "title": title}

    def teach(self):
        where = {"forget": True} if self.random.random() < 0.2 else {"topic_id": self._topic()}
        return "teach", {"ids": self._ids(), **where}

    def make(self):
        topics = [
            {"parent_id": self.random.choice([0, self._topic()]), "names": self._names()[:2]}
            for _ in range(self.random.randint(1, 2))
        ]
        if not self.settings["dimensions"]:
            topics[0]["words"] = self.random.sample(_WORDS, 2)
        if self.random.random() < 0.5 and (ids := self.node.ids()):
            answers = self.random.sample(ids, min(len(ids), 4))
            topics[0] |= {"accept": answers[:1], "reject": answers[1:]}
            topics[0]["take_held"] = self.random.random() < 0.3
        return "create_topics", {"topics": topics}

    def merge(self):
        into_id = self._topic()
        if self.random.random() < 0.3 and (topic := self.node.topics().get(into_id)):
            return "merge_topics", {"ids": [into_id], "into_id": topic.parent_id}
        ids = [self._near(into_id) for _ in range(self.random.choice([1, 1, 3]))]
        return "merge_topics", {"ids": ids, "into_id": into_id}

    def merge_themes(self):
        if not self.settings["themes"]:
            return self.merge()
        listed = [it.theme_id for it in self.node.list_themes().themes]
        gone, kept = self.random.choices([*listed, 999], k=2)
        return "merge_topics", {"ids": [gone], "into_id": kept, "themes": True}

    def move(self):
        topic_id = self._topic()
        if (topic := self.node.topics().get(topic_id)) and topic.named and topic.level == 1:
            self._paths += [[topic.label]] * 3
        return "move_topic", {"topic_id": topic_id, "parent_id": self._near(topic_id)}

    def split(self):
        word, name = (self.random.choice(["", self.random.choice(it)]) for it in (_WORDS, _NAMES))
        return "split_topic", {"topic_id": self._leaf(), "word": word, "name": name}

    def open(self):
        merged = self._merged_into if self.random.random() < 0.7 else 0
        return "open_topic", {"topic_id": merged or self._leaf()}

    def lock(self):
        return "lock_topic", {"topic_id": self._topic(), "unlock": self.random.random() < 0.5}

    def undo(self):
        recent = [it.edit_id for it in self.node.list_edits(page_size=8).edits]
        return "undo", {"edit_id": self.random.choice([0, *recent])}

    def decide(self):
        ids = [it.suggestion_id for it in self.node.list_suggestions().suggestions]
        name, dismiss = self.random.choice([*_NAMES, ""]), self.random.random() < 0.3
        chosen = self.random.choice(ids or ["split-1"])
        return "decide_suggestion", {"suggestion_id": chosen, "name": name, "dismiss": dismiss}

    def update(self):
        changes = [
            {"max_leaves": self.random.choice([3, 50])},
            {"granularity": self.random.choice([0.5, 2])},
            {"taught_only": self.random.random() < 0.5},
            {"depth": min(_depth(self.node) + 1, 6)},
            {"add_stop_words": self.random.sample(_WORDS, 1)},
        ]
        return "update_collection", self.random.choice(changes)

    def snapshot(self):
        self._restores_next ^= True
        if not self._restores_next:
            return "restore_snapshot", {"snapshot": self.random.choice(sorted(self._snapshots))}
        return "create_snapshot", {"name": f"kept-{len(self._snapshots)}"}

    def call(self, name, fields):
        """Says whether the call was accepted."""
        before = self.node.digest()
        earlier = decided(self.node) if self.random.random() < 0.25 else None
        try:
            answer = getattr(self.node, name)(**fields)
        except errors.TopicTreeError as error:
            if error.reason not in _REFUSALS:
                raise
            assert self.node.digest() == before, "a refused call changed the collection"
            return False
        if earlier and name != "undo" and getattr(getattr(answer, "edit", answer), "edit_id", 0):
            self.node.undo()
            after = decided(self.node)
            differences = {it: (earlier.get(it), after.get(it)) for it in earlier | after}
            differences = {key: it for key, it in differences.items() if it[0] != it[1]}
            assert not differences, f"the edit was not taken back: {differences}"
        elif name == "ingest":
            assert {it.error.reason for it in answer.results} <= {"", "INVALID_CATEGORIES"}
            self.held |= {it.id for it in answer.results if it.status != v1.INGEST_STATUS_REFUSED}
            self._paths += [it["teach"] for it in fields["documents"] if it["teach"]]
        elif name == "delete_documents":
            self.held -= set(fields["ids"])
        elif name == "merge_topics" and not fields.get("themes"):
            self._merged_into = fields["into_id"]
        elif name == "create_snapshot":
            self._snapshots[fields["name"]] = set(self.held)
        elif name == "restore_snapshot":
            self.held = set(self._snapshots[fields["snapshot"]])
        return True


_WEIGHTS = {
    Caller.ingest: 3,
    Caller.ingest_categories: 4,
    Caller.delete: 2,
    Caller.refine: 1,
    Caller.name: 3,
    Caller.teach: 3,
    Caller.make: 2,
    Caller.merge: 5,
    Caller.merge_themes: 1,
    Caller.move: 5,
    Caller.split: 2,
    Caller.open: 4,
    Caller.lock: 1,
    Caller.undo: 5,
    Caller.decide: 2,
    Caller.update: 1,
    Caller.snapshot: 2,
}


def _depth(node):
    return node.get_collection().collection.settings.depth


def decided(node):
    """All that an undo must bring back."""
    topics = {
        it.topic_id: (it.parent_id, it.named and it.label, it.taught, it.locked, it.edited)
        for it in node.topics().values()
    }
    documents = {it.id: (topic_ids(it)[-1], it.taught_topic_id) for it in node.listed()}
    return topics | documents


def check_numbers(node, held):
    topics, documents, depth = node.topics(), node.listed(), _depth(node)
    assert sorted(it.id for it in documents) == sorted(held), "documents were lost or doubled"
    counts = Counter()
    for document in documents:
        path = topic_ids(document)
        assert [topics[it].parent_id for it in path] == [0, *path[:-1]], "a path is not in the tree"
        assert document.taught_topic_id in (0, *path), "a document has left what it was taught"
        counts.update(path)
    for topic in topics.values():
        assert topic.document_count == counts[topic.topic_id], f"topic {topic.topic_id} miscounts"
        assert topic.topic_id == 1 or topic.level == topics[topic.parent_id].level + 1 < depth
    names = [(it.parent_id, it.label) for it in topics.values() if it.named]
    assert len(names) == len(set(names)), "siblings share a name"
    trends = node.get_trends().trends
    assert sum(sum(it.counts) for it in trends) == len(documents), "the table of leaves miscounts"
    return counts


def _contents(node, revision=0):
    digest = node.digest(min_revision=revision)
    edits = node.list_edits().edits[:]
    return {
        "digest": digest,
        "topics": node.topics(),
        "documents": node.placements(),
        "edits": edits,
    }


def _check_copies(node, follower):
    revision, written = node.stats().revision, _contents(node)
    with closing(Node(node.url, collection=node.collection)) as replay:
        copies = {"a replay": _contents(replay)}
        replay.collection += "-copy"
        replay.upload(node.download())
        copies["a snapshot"] = _contents(replay)
    copies["a follower"] = _contents(follower, revision)
    for name, copy in copies.items():
        assert not (parts := [it for it in copy if copy[it] != written[it]]), f"{name}: {parts}"
    assert not follower.stats().warnings


def _lessons(node):
    """A topic that categories made since the last snapshot may get another id, but not name."""
    known_as = {it.topic_id: it.label if it.named else it.topic_id for it in node.topics().values()}
    return {it.id: known_as.get(it.taught_topic_id) for it in node.listed()}


def _check_next_sampler(node):
    lessons, revision = _lessons(node), node.stats().revision
    node.crash()
    with next_sampler(), closing(Node(node.url)) as successor:
        assert _lessons(successor) == lessons, "another sampler has other lessons"
        assert successor.stats().revision >= revision
        check_numbers(successor, lessons)


def run_calls(folder, seed, count=40):
    """Counts the calls by name and by whether they were accepted. Raises if anything goes wrong."""
    url, counts, told = str(folder / f"calls-{seed}.db"), Counter(), []
    with (
        mock.patch.object(Archive, "prune"),  # So the follower applies every entry.
        closing(Node(url)) as node,
        closing(Node(url, threads=1)) as follower,
    ):
        caller = Caller(node, seed)
        node.create(**caller.settings)
        follower.stats()
        kinds = caller.random.choices(list(_WEIGHTS), list(_WEIGHTS.values()), k=count)
        try:
            for kind in [Caller.ingest] * (seed % 5 > 0) + kinds:
                name, fields = kind(caller)
                told.append(f"{name} {fields!s:.300}")
                counts[name, caller.call(name, fields)] += 1
                sizes = check_numbers(node, caller.held)
            for topic_id in node.topics():
                assert len(node.ids(topic_id=topic_id)) == sizes[topic_id], "a list miscounts"
            _check_copies(node, follower)
            follower.close()
            _check_next_sampler(node)
        except Exception as error:
            error.add_note("\n".join([f"Seed {seed}, {caller.settings}, after:", *told]))
            raise
    return counts
