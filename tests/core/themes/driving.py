"""Drives the themes alone, and reads their state back from the sections that they save."""

import struct
from collections import Counter

from topictree_core import Settings, pack_bag
from topictree_core.corpus import Corpus
from topictree_core.learner import Questions, Runner
from topictree_core.sections import Sections
from topictree_core.themes import Themes

SOURCES = 3


class Driver:
    def __init__(self, sections=None, **settings):
        self.settings = settings
        self.corpus = Corpus()
        self.themes = Themes(self.corpus, Settings(**settings))
        self.runner = Runner(self.corpus, [self.themes], 1)
        if sections is not None:
            sections = Sections(sections)
            self.corpus.load(sections, SOURCES)
            self.themes.load(sections)
            self.themes.rebuild()

    def stage(self, document, source):
        return self.runner.stage_add(pack_bag(Counter(document)), source)

    def add(self, documents, sources=None):
        slots = [
            self.stage(document, source)
            for document, source in zip(documents, sources or [0] * len(documents), strict=True)
        ]
        self.runner.run()
        return slots

    def delete(self, slots):
        for slot in slots:
            self.runner.stage_delete(slot)
        self.runner.run()

    def refine(self, steps=1):
        for _ in range(steps):
            self.runner.stage_refine()
        self.runner.run()

    def classify(self, documents, source=0):
        bags = [pack_bag(Counter(document)) for document in documents]
        return self.themes.classify(Questions(self.corpus, bags, [source] * len(bags)))

    def sections(self):
        return [*self.corpus.save(), *self.themes.save()]

    def reloaded(self):
        return Driver(self.sections(), **self.settings)

    def state(self):
        """Each seat as (dishes, tables), the three concentrations, and the sources' tables."""
        sections = Sections(self.themes.save())
        seats = [_seat(record) for record in _records(sections, "themes.seats")]
        state = sections.require("themes.state")
        concentrations = tuple(state.get(name, 0.0) for name in ("alpha", "kappa", "gamma"))
        sources = _records(sections, "themes.sources")
        return seats, concentrations, [list(struct.iter_unpack("<2i", it)) for it in sources]


def _records(sections, name):
    data, records = b"".join(it.get("items", b"") for it in sections.each(name)), []
    while data:
        end = 4 + int.from_bytes(data[:4], "little")
        records.append(data[4:end])
        data = data[end:]
    return records


def _seat(record):
    tables = int.from_bytes(record[:2], "little")
    return struct.unpack_from(f"<{tables}H", record, 2), tuple(record[2 + 2 * tables :])
