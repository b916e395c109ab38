"""Each feature as a command and as a call. They run in order, and the writes come last."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.features.stores import START
from topictree import Client, NewTopic

BATCH = 200


class Task(NamedTuple):
    name: str
    command: str
    call: Callable[[], object]


def tasks(client: Client, texts: list[str], folder: Path) -> Iterator[Task]:
    """What is done between two tasks is not timed. Commands run in the folder."""
    rows = [{"id": f"new-{at}", "text": text} for at, text in enumerate(texts[:BATCH])]
    (folder / "batch.jsonl").write_text("\n".join(map(json.dumps, rows)))
    yield from _summaries(client)
    yield from _lists(client)
    yield Task(f"Classify {BATCH}", "classify batch.jsonl", lambda: client.classify(rows))
    yield Task(f"Ingest {BATCH}", "ingest batch.jsonl", lambda: client.ingest(rows))
    yield from _edits(client)
    yield Task("Snapshot", "snapshot create", client.create_snapshot)


def _summaries(client: Client) -> Iterator[Task]:
    def backlog() -> None:
        found = client.next_alert(start_time=START)
        while not found.caught_up:
            found = client.next_alert(found.cursor)

    trends = partial(client.trends, "week")
    yield Task("Tree", "tree", client.tree)
    yield Task("Tree with lines", "tree --lines", partial(client.tree, lines=True))
    yield Task("Tree by a measure", "tree --measure score", partial(client.tree, measure="score"))
    yield Task("Themes", "themes", client.themes)
    yield Task("Statistics", "stats", client.stats)
    yield Task("Passages", "passages", client.passages)
    yield Task("Trends", "trends --by week", trends)
    yield Task("Trends of themes", "trends --by week --themes", partial(trends, themes=True))
    yield Task(
        "Trends by metadata",
        "trends --by week --breakdown metadata.plan",
        partial(trends, breakdown="metadata.plan"),
    )
    yield Task("Report", "report", client.report)
    yield Task(
        "Report by metadata",
        "report --metadata plan=team",
        partial(client.report, metadata=["plan=team"]),
    )
    largest = max(client.tree().leaves, key=lambda it: it.document_count).topic_id
    yield Task("Explain", f"explain {largest}", partial(client.explain, largest))
    yield Task("Alerts over all", f"alerts --once --since {START:%Y-%m-%d}", backlog)


def _lists(client: Client) -> Iterator[Task]:
    def export(name: str, options: str, **filters: object) -> Task:
        listed = partial(client.documents, **filters)
        return Task(name, f"export {options}", lambda: sum(1 for _ in listed()))

    first = next(it for it in client.get(range(BATCH)) if len(it.path) > 1)
    topic_id, theme_id = first.path[-1].topic_id, client.themes()[-1].theme_id
    yield Task("Path", f"path {first.id}", partial(client.get, first.id))
    yield Task("Similar", f"similar {first.id}", partial(client.similar, id=first.id))
    yield Task("First search", "search help", partial(client.search_summary, "help"))
    yield Task("Search", "search work", partial(client.search_summary, "work"))
    yield export("Export all", "")
    yield export("List by topic", f"--topic {topic_id}", topic_id=topic_id)
    yield export("List by theme", f"--theme {theme_id}", theme_id=theme_id)
    yield export("List by metadata", "--metadata score<5", metadata=["score<5"])
    yield export(
        "List by mixture", f"--mixture --topic {topic_id}", topic_id=topic_id, mixture=True
    )


def _edits(client: Client) -> Iterator[Task]:
    def words(numbers: range | list[int]) -> str:
        return " ".join(map(str, numbers))

    gone, taught = range(BATCH), range(BATCH, 2 * BATCH)
    yield Task(f"Delete {BATCH}", f"delete {words(gone)}", partial(client.delete, gone))
    into = client.create_topic("Taught")
    teach = partial(client.teach, taught, into)
    yield Task(f"Teach {BATCH}", f"teach {words(taught)} --topic {into}", teach)
    yield Task("Evaluate", "evaluate", client.evaluate)
    yield Task("Suggestions", "suggestions", client.suggestions)
    yield Task("Undo", "undo", client.undo)
    new = partial(client.create_topic, "Printing", words=["printer"])
    yield Task("New topic", "topic create Printing --word printer", new)
    for count in 50, 500:
        ids = client.create_topics(NewTopic(f"{at} of {count}") for at in range(count))
        for document_id, topic_id in enumerate(ids, taught.stop + count):
            client.teach(document_id, topic_id)
        merge = partial(client.merge_topics, ids, into=into)
        yield Task(f"Merge {count} taught topics", f"topic merge {words(ids)} --into {into}", merge)
