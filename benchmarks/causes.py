"""Plant causes in real streams, and count how often `explain` names them.

python -m benchmarks.causes CORPORA

Each corpus is learned in its own order. A third of it is then dealt at random over five weeks, with
made-up sources and metadata: that is the shuffled stream. A case adds documents of one topic and
one kind, from the other two thirds, to the last week. For a fall it adds to each earlier week.
"""

import argparse
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import topictree
from benchmarks import corpora
from topictree.results import Cause, Topic

CORPORA = "airline_tweets", "threads_reviews", "thunderbird"
KINDS = "word", "topic", "source", "metadata", "new source", "fall of a source", "none"
GROWTHS = 2.0, 1.5
MONDAY, WEEKS, LOTS = datetime(2024, 1, 1, tzinfo=UTC), 5, 15
FEWEST_A_WEEK, CASES, SHUFFLES = 40, 12, 2
SOURCES = {"mail": 8, "chat": 5, "web": 3, "phone": 2, "app": 2}


class Stream:
    def __init__(self, client: topictree.Client, texts: list[corpora.Labelled]) -> None:
        self.client, self.texts, self.random = client, texts, random.Random(0)
        self.dealt: dict[str, topictree.Document] = {}
        self.spare: set[str] = set()
        client.ingest(topictree.Document(it.id, it.text) for it in texts)
        self.tree = client.tree(word_count=40)
        self.members: dict[int, list[str]] = defaultdict(list)
        for document in client.documents():
            for step in document.path:
                self.members[step.topic_id].append(document.id)

    def dated(self, document: topictree.Document, week: int) -> topictree.Document:
        """The number of the week is a decoy: it changes with the period, and is no cause."""
        time = MONDAY + timedelta(weeks=week + self.random.random())
        metadata = {**(document.metadata or {}), "week": str(week)}
        return document._replace(time=time, metadata=metadata)

    def shuffle(self) -> None:
        draw, self.spare = self.random, set()
        for it in self.texts:
            [source] = draw.choices(list(SOURCES), list(SOURCES.values()))
            metadata = {"plan": draw.choice("abcd"), "region": str(draw.randrange(8)), "ref": it.id}
            if (week := draw.randrange(LOTS)) >= WEEKS:
                week = -100
                self.spare.add(it.id)
            document = topictree.Document(it.id, it.text, source=source, metadata=metadata)
            self.dealt[it.id] = self.dated(document, week)
        self.client.ingest(self.dealt.values())

    def spares(self, topic_id: int, word: str = "") -> list[topictree.Document]:
        found = self.client.documents(topic_id=topic_id, word=word)
        ids = (it.id for it in found) if word else self.members[topic_id]
        return [self.dealt[it] for it in ids if it in self.spare]

    def plant(
        self, kind: str, topic: Topic, size: int
    ) -> tuple[list[topictree.Document], Callable[[Cause], bool]]:
        """The documents to draw from, and a test of whether a cause is the planted one."""
        draw, spares = self.random, self.spares(topic.topic_id)
        if kind == "word":
            word = draw.choice(topic.words).word
            return self.spares(topic.topic_id, word), lambda it: it[:3] == ("word", "", word)
        if kind == "topic":
            child = draw.choice(self.tree.children(topic.topic_id) or [topic]).topic_id
            return self.spares(child), lambda it: it.topic_id == child
        if kind == "metadata":
            region = str(draw.randrange(8))
            pool = [it for it in spares if (it.metadata or {})["region"] == region]
            return pool, lambda it: it[:3] == ("metadata", "region", region)
        if kind == "new source":
            pool = [it._replace(source="partner") for it in draw.sample(spares, size)]
            return pool, lambda it: it[:3] == ("source", "", "partner") and it.mix
        source = draw.choice(list(SOURCES))
        pool = [it for it in spares if it.source == source or kind == "none"]
        return pool, lambda it: it[:3] == ("source", "", source)

    def cases(self, kind: str, growth: float) -> Iterator[tuple[bool, bool, bool]]:
        """Whether the planted cause came first, whether it was named, and whether any was."""
        large = [it for it in self.tree[1:] if it.document_count >= FEWEST_A_WEEK * LOTS]
        weeks = range(WEEKS - 1) if kind == "fall of a source" else [WEEKS - 1]
        while True:
            topic = self.random.choice(large)
            size = round((growth - 1) * topic.document_count / LOTS)
            pool, is_it = self.plant(kind, topic, size)
            # What over half of a topic has is the topic itself, and no cause within it.
            most = topic.document_count * (LOTS - WEEKS) / LOTS / 2
            if len(pool) < size * len(weeks) or (len(pool) > most and kind != "none"):
                continue
            drawn = self.random.sample(pool, size * len(weeks))
            if kind == "new source":  # It writes about other things too, though less than others.
                others = self.random.sample(sorted(self.spare - {it.id for it in drawn}), size)
                drawn += [self.dealt[it]._replace(source="partner") for it in others]
            self.client.ingest(self.dated(it, weeks[n % len(weeks)]) for n, it in enumerate(drawn))
            causes = self.client.explain(topic.topic_id, example_count=0).causes
            self.client.ingest(self.dealt[it.id] for it in drawn)
            named = [it for cause in causes for it in (cause, *cause.also)]
            yield any(map(is_it, causes[:1])), any(map(is_it, named)), bool(causes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    folder, tally, shuffled = parser.parse_args().corpora, Counter[object](), Counter[bool]()
    with tempfile.TemporaryDirectory() as scratch, topictree.open(f"{scratch}/store.db") as client:
        for name in CORPORA:
            client.using(name).create_collection(themes=False)
            stream = Stream(client.using(name), corpora.load(folder, name))
            for _ in range(SHUFFLES):
                stream.shuffle()
                for topic in stream.tree:
                    found = stream.client.explain(topic.topic_id, example_count=0)
                    shuffled[bool(found.causes or found.shifts)] += 1
            for kind in KINDS:
                for growth in GROWTHS:
                    for _, outcome in zip(range(CASES), stream.cases(kind, growth), strict=False):
                        tally.update((kind, growth, at) for at, it in enumerate(outcome) if it)
    print(f"Of {CASES * len(CORPORA)} cases: named (as the first cause)\n")
    print("| Planted |", " | ".join(f"{it:g} times" for it in GROWTHS), "|\n|---|---|---|")
    for kind in KINDS[:-1]:
        cells = (f"{tally[kind, it, 1]} ({tally[kind, it, 0]})" for it in GROWTHS)
        print(f"| {kind} |", " | ".join(cells), "|")
    print("| none, and a cause is named |", *(f"{tally['none', it, 2]} |" for it in GROWTHS))
    print(f"\nShuffled: {shuffled[True]} of {shuffled.total():,} explanations name anything.")


if __name__ == "__main__":
    main()
