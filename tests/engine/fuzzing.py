"""Mutates snapshots and log records, in front of their checksums and behind them.

Whatever is accepted is then asked, taught and saved. The only allowed failure is a refusal.
"""

import math
import random
import struct
from contextlib import closing
from typing import NamedTuple
from unittest import mock

import numpy as np

from tests.engine.harness import Node
from tests.formats.write import FOLDER
from tests.support.text import planted_documents
from topictree import v1
from topictree.engine import Limits, log, times
from topictree.engine.ingest import intake
from topictree.engine.queries import (
    alerts,
    classifying,
    events,
    feed,
    listing,
    passages,
    report,
    search_summary,
    sources,
    themes,
    topics,
)
from topictree.engine.queries.trends import get_trends
from topictree.engine.replication import saving
from topictree.engine.snapshots import encoding, snapshot_file
from topictree.engine.state import changes
from topictree.errors import TopicTreeError
from topictree.store import open_store

_SETTINGS = [
    {},
    {"depth": 4, "themes_by_source": True, "retain_documents": 90, "max_leaves": 8},
    {"preset": "paper"},
    {"depth": 2, "max_leaves": 3},
    {"stem": True, "dimensions": 4},
    {"variable_depth": True, "depth": 4},
    {"variable_depth": True, "preset": "paper"},
    {"depth": 3, "dimensions": 4, "taught_only": False},  # It is taught and edited.
]
_INTEGERS = [0, 1, 2, 3, 7, 100, 255, 256, 32767, 65535, 65536, 2**31 - 1, 2**31, 2**62, -1, -2]
_FLOATS = [0.0, -1.0, 1e-300, 1e300, math.inf, -math.inf, math.nan]
_ARRAYS = [b"", np.zeros((0, 3))]
_LONGEST_REFINE = 100  # A longer one is slow, and not wrong.


class Sample(NamedTuple):
    blocks: list[bytes]
    format: int
    records: list[tuple[int, bytes]]
    """Those that follow the snapshot in its log, with their numbers."""


def _documents(count, prefix, dimensions=0):
    documents = planted_documents(count, prefix=prefix, length=12, seed=len(prefix))
    for n, document in enumerate(documents):
        document["vector"] = [1 + n * at % 5 for at in range(dimensions)]
    return [
        it | {"source": f"s{n % 3}", "metadata": {"n": str(n)}, "text": it["text"] * (n % 9 > 0)}
        for n, it in enumerate(documents)
    ]


def _steer(node, prefix, dimensions):
    documents = _documents(12, prefix, dimensions)
    node.learn([it | {"teach": [prefix, "ab"[n % 2]]} for n, it in enumerate(documents)])
    made = node.create_topics(topics=[{"names": [prefix, it], "words": ["hops"]} for it in "abc"])
    a, b, c = made.topic_ids
    node.teach(ids=node.ids()[:5], topic_id=c)
    node.teach(ids=node.ids()[:1], forget=True)
    node.merge_topics(ids=[a], into_id=b)
    new = node.split_topic(topic_id=b).topic_id
    node.move_topic(topic_id=new, parent_id=node.leaves()[0].parent_id)
    node.lock_topic(topic_id=c)
    node.lock_topic(topic_id=b, unlock=True)
    gone, kept = (theme.theme_id for theme in node.list_themes().themes[:2])
    node.merge_topics(ids=[gone], into_id=kept, themes=True)


def make_samples(folder):
    samples = []
    for number, settings in enumerate(_SETTINGS):
        url, dimensions = str(folder / f"{number}.db"), settings.get("dimensions", 0)
        with (
            mock.patch.object(times, "now", return_value=10**15),  # So that a seed repeats.
            mock.patch.object(saving, "take_snapshot"),  # So that edits stay in the log.
            closing(Node(url)) as node,
            closing(open_store(url)) as store,
        ):
            node.create(**settings).learn(_documents(100, "doc", dimensions), request_id="r")
            node.delete_documents(ids=["doc-20", "doc-50"])
            node.set_label(topic_id=node.leaves()[0].topic_id, label="named")
            if "taught_only" in settings:
                _steer(node, "first", dimensions)
            blocks, version = snapshot_file.unframe([node.download()])
            last = store.open("default").head().last
            node.learn(_documents(20, "later", dimensions))
            node.delete_documents(ids=node.ids()[::4])
            node.refine(steps=3)
            if "taught_only" in settings:
                _steer(node, "second", dimensions)
            node.set_label(topic_id=node.leaves()[-1].topic_id, label="renamed")
            node.update_collection(add_stop_words=["orbit"], max_leaves=5)
            node.learn(_documents(10, "doc", dimensions))
            records = store.open("default").read(last + 1)
            samples.append(Sample(list(blocks), version, list(enumerate(records, last + 1))))
    blocks, version = snapshot_file.unframe([(FOLDER / "collection.snapshot").read_bytes()])
    samples.append(Sample(list(blocks), version, samples[0].records))
    for it in samples:
        whole = b"".join(snapshot_file.frame(it.blocks, it.format))
        assert _use(whole, it.records), "an undamaged sample is refused"
    return samples


def _mutate(data, generator):
    at = generator.randrange(len(data) + 1)
    size = generator.choice([1, 2, 4, 4, 4, 8])
    aligned = at - at % size
    match generator.randrange(10):
        case 0:
            return data[:at] + data[at + generator.choice([size, len(data)]) :]
        case 1:
            return data[:at] + generator.randbytes(size) + data[at:]
        case 2:
            patch = struct.pack("<d", generator.choice(_FLOATS))
            aligned = at - at % 8
        case 3:
            source = generator.randrange(len(data) + 1)
            patch = data[source - source % size :][: size * generator.choice([1, 4])]
        case 4 | 5:
            patch = (generator.choice(_INTEGERS) % 256**size).to_bytes(size, "little")
        case _:
            number = int.from_bytes(data[aligned : aligned + size], "little")
            change = generator.choice([1, -1, 2, 1 << generator.randrange(8 * size)])
            patch = ((number + change) % 256**size).to_bytes(size, "little")
    return (data[:aligned] + patch + data[aligned + len(patch) :])[: len(data)]


def _mutate_value(value, generator, arrays=_ARRAYS):
    """A field can become one of `arrays`. An item of a list cannot, since it is stored as JSON."""
    if generator.random() < 0.05:
        return generator.choice([None, "", [], [[]], {}, 2**64, 0.5, *arrays])
    if isinstance(value, bytes):
        return _mutate(value, generator)
    if isinstance(value, np.ndarray):
        data = _mutate(value.tobytes(), generator)
        array = np.frombuffer(data, value.dtype, len(data) // value.itemsize)
        return array.reshape(value.shape) if array.size == value.size else array
    if isinstance(value, list) and value:
        at = generator.randrange(len(value))
        return [*value[:at], _mutate_value(value[at], generator, ()), *value[at + 1 :]]
    if isinstance(value, int):
        return generator.choice([value + 1, value - 1, generator.choice(_INTEGERS)])
    return generator.choice(_FLOATS)


def _mutate_field(block, generator):
    """Bytes changed at random seldom get past a section's description."""
    section = encoding.decode(block)
    field = generator.choice(list(section.fields))
    if generator.random() < 0.05 and len(section.fields) > 1:
        del section.fields[field]
    else:
        section.fields[field] = _mutate_value(section.fields[field], generator)
    return encoding.encode(section)


def _ask(state):
    asked, mixture = _documents(3, "asked", state.settings.dimensions), state.settings.tree
    questions = v1.ClassifyRequest(documents=asked, mixture=mixture)
    texts = classifying.read_sentences(questions, state.prepared())
    batch = intake.read_questions(questions.documents, state.prepared(), Limits(), embed=None)
    classifying.Classified(state, questions, batch, texts).response()
    listing.list_documents(state, v1.ListDocumentsRequest(mixture=mixture))
    search_summary.search_word(state, v1.SearchWordRequest(word="comet"))
    sources.list_sources(state, v1.ListSourcesRequest())
    passages.list_passages(state, v1.ListPassagesRequest())
    events.events_after(state, 0, themes=True)
    for topic in topics.get_tree(state, v1.GetTreeRequest()).topics[-2:]:
        topics.get_topic(state, v1.GetTopicRequest(topic_id=topic.topic_id))
    for theme in themes.list_themes(state, v1.ListThemesRequest()).themes[:1]:
        themes.get_theme(state, v1.GetThemeRequest(theme_id=theme.theme_id))
    for of_themes in False, True:
        get_trends(state, v1.GetTrendsRequest(themes=of_themes), 0)
    earliest = min(state.feed.forgotten_revision + 1, state.revision)
    feed.list_changes(state, v1.ListChangesRequest(after_revision=earliest))
    report.get_report(state, v1.GetReportRequest(), 0)
    alerts.next_alert(state, v1.NextAlertRequest(start_time={}))
    state.digest()


def _use(file, records):
    """Says whether the file and the records were accepted."""
    try:
        state = snapshot_file.load([file], "the case", threads=2)
        _ask(state)
        for sequence, data in records:
            _, record = log.unseal(data, sequence)
            if record.entry.refine > _LONGEST_REFINE:
                record.entry.refine = _LONGEST_REFINE
            application = changes.Application(state, record)
            while application.advance(16):
                pass
        _ask(state)
    except TopicTreeError:
        return False
    snapshot_file.load(snapshot_file.save(state), "what it saved", threads=1, trusted=True)
    return True


def run_case(samples, seed):
    """Returns the kind of mutation and whether it was accepted. Raises if anything goes wrong."""
    generator = random.Random(seed)
    sample = generator.choice(samples)
    blocks, records = list(sample.blocks), list(sample.records)
    kind = generator.choices(["file", "blocks", "record", "entry"], [1, 14, 1, 4])[0]
    if kind == "blocks":
        index = generator.randrange(len(blocks))
        if generator.random() < 0.05:
            others = generator.choice(samples).blocks
            blocks[index : index + generator.randrange(2)] = others[index:][
                : generator.randrange(2)
            ]
        else:
            mutate = _mutate_field if sample.format > 1 and generator.random() < 0.8 else _mutate
            for _ in range(generator.choice([1, 1, 1, 2, 4])):
                blocks[index] = mutate(blocks[index], generator)
    whole = file = b"".join(snapshot_file.frame(blocks, sample.format))
    index = generator.randrange(len(records))
    sequence, data = records[index]
    if kind == "file":
        file = _mutate(file, generator)
    elif kind == "record":
        records[index] = sequence, _mutate(data, generator)
    elif kind == "entry":
        body = _mutate(log.unseal(data, sequence)[1].entry.SerializeToString(), generator)
        records[index] = sequence, log.seal(body, 0, log.Position(sequence - 1))[0]
    accepted = _use(file, records)
    if kind in ("file", "record"):
        assert accepted == (file == whole and records[index][1] == data), "damage went unnoticed"
    return kind, accepted
