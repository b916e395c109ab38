"""People's teaching and edits: checks each, and finds topics by the names that they were given.

Any error but NonsenseError is a fault, after which the tree must not be used. Nothing may be staged
during a change. Those that are iterators make it in steps, between which it can be read.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, compress, islice
from operator import itemgetter

from topictree_core.results import ROOT_ID, Document, NonsenseError, Topic
from topictree_core.sections import Section, Sections
from topictree_core.tree import Tree
from topictree_core.tree.editing import Editor, Kin
from topictree_core.tree.reverting import Reverter

MAX_MADE_TOPICS = 2000
MAX_LEAVES = 4000
MAX_ALIASES = 10_000
_Key = tuple[int, str]
"""A parent's id and a name."""


class TooDeepError(NonsenseError):
    """A topic would lie below the deepest level."""


class Steering:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._view = tree.view
        self._editor = Editor(tree)
        self._aliases: dict[_Key, int] = {}  # What made topics were called, oldest first.
        self._index: dict[_Key, int] | None = None  # Of made topics, which only people change.

    @property
    def is_used(self) -> bool:
        return self._tree.steered

    def _check_preset(self) -> None:
        if self._tree.layered:
            raise NonsenseError("the paper preset learns by itself, and cannot be taught or edited")

    def _by_id(self) -> dict[int, Topic]:
        return {topic.topic_id: topic for topic in self._view.topics()}

    def _named(self, topics: Iterable[Topic | Kin]) -> dict[_Key, int]:
        """Of two siblings with one name, a made one counts, and then the older."""
        ordered = sorted(topics, key=lambda topic: (topic.taught, -topic.topic_id))
        named = {(it.parent_id, self._tree.name(it.topic_id)): it.topic_id for it in ordered}
        return {key: topic_id for key, topic_id in named.items() if key[1]}

    # Making

    def find(self, names: Iterable[str], topic_id: int = ROOT_ID) -> int:
        """The made topic that has or had these names, or 0. Operations may be staged."""
        for name in names:
            topic_id = topic_id and self._child(topic_id, name)
        return topic_id

    def made_names(self) -> list[str]:
        return sorted({name for _, name in self._made})

    def respelled(self, names: Iterable[str], parent_id: int = ROOT_ID) -> list[str]:
        """As the made topics have them, where they differ only in case."""
        spelled = []
        for name in names:
            known = () if self._child(parent_id, name) else chain(self._made, self._aliases)
            folded = name.casefold()
            alike = (it for above, it in known if above == parent_id and it.casefold() == folded)
            spelled.append(min(alike, default=name))
            parent_id = self._child(parent_id, spelled[-1])
        return spelled

    def _child(self, parent_id: int, name: str, by_aliases: bool = True) -> int:
        former = self._aliases.get((parent_id, name), 0) if by_aliases else 0
        return self._made.get((parent_id, name), former)

    @property
    def _made(self) -> dict[_Key, int]:
        if self._index is None:
            self._index = self._named(topic for topic in self._view.topics() if topic.taught)
        return self._index

    def _check_paths(
        self, paths: Sequence[tuple[int, Sequence[str]]], *, by_aliases: bool = False
    ) -> None:
        """That topics of these names can be made below these parents."""
        self._check_preset()
        topics, new = cache(self._by_id), set()
        for parent_id, names in paths:
            if not names or not all(names):
                raise NonsenseError("a topic needs a name")
            missing = list(names)
            while missing and (found := self._child(parent_id, missing[0], by_aliases)):
                parent_id, missing = found, missing[1:]
            level = len(missing) + (0 if parent_id == ROOT_ID else topics()[parent_id].level)
            if level >= self._tree.depth:
                raise TooDeepError(
                    f"{names[-1]!r} would be on level {level}, but the leaves are on level"
                    f" {self._tree.depth - 1}: that takes a greater depth"
                )
            new |= {(parent_id, *missing[: end + 1]) for end in range(len(missing))}
        if new and self._tree.made_count + len(new) > MAX_MADE_TOPICS:
            raise NonsenseError(f"a collection can have at most {MAX_MADE_TOPICS:,} taught topics")

    def make(self, parent_id: int, names: Sequence[str], *, by_aliases: bool) -> int:
        """The topic at the end of a path. Whatever is missing is made."""
        self._check_paths([(parent_id, names)], by_aliases=by_aliases)
        return self._make(parent_id, names, by_aliases)

    def make_each(self, paths: Sequence[tuple[int, Sequence[str]]]) -> Iterator[int]:
        """As `make` with no former names, and none is made unless all can be."""
        self._check_paths(paths)
        for parent_id, names in paths:
            yield self._make(parent_id, names, by_aliases=False)

    def _make(self, parent_id: int, names: Sequence[str], by_aliases: bool) -> int:
        for name in names:
            key, topic_id = (parent_id, name), self._child(parent_id, name, by_aliases)
            if not topic_id:
                if topic_id := self._view.child_named(parent_id, name):
                    self._editor.adopt(topic_id)
                topic_id = self._made[key] = topic_id or self._editor.make(parent_id, name)
                self._aliases.pop(key, None)
            parent_id = topic_id
        return parent_id

    def set_examples(self, topic_id: int, examples: Iterable[Document]) -> None:
        self._editor.set_examples(topic_id, examples)

    def add_examples(self, topic_id: int, examples: Iterable[Document]) -> None:
        self._editor.add_examples(topic_id, examples)

    def check_unique(self, topic_id: int, name: str) -> None:
        """That no sibling has the name."""
        parent_id = self._editor.family(topic_id)[0].parent_id
        twin = parent_id and name != self.name(topic_id) and self._view.child_named(parent_id, name)
        if twin and twin != topic_id:
            raise NonsenseError(f"topic {twin} is called {name!r} already: merge the two instead")

    def rename(self, topic_id: int, name: str) -> None:
        if self.is_used:
            topics = self._by_id()
            topic = topics[topic_id]
            twin = topic.parent_id and self._view.child_named(topic.parent_id, name)
            if twin not in (0, topic_id) and (topic.taught or topics[twin].taught):
                raise NonsenseError(
                    f"topic {twin} is called {name!r} already: merge the two instead"
                )
            self._leave_alias(topic, topic_id if name else 0)
        self._editor.rename(topic_id, name)

    def _leave_alias(self, topic: Topic | Kin, heir_id: int) -> None:
        """Its present name and those before it lead to the heir from now on, or with 0 nowhere."""
        self._index = None
        if topic.taught:
            self._aliases[topic.parent_id, self._tree.name(topic.topic_id)] = topic.topic_id
        aliases, old_id = self._aliases, topic.topic_id
        for key in list(islice(aliases, max(len(aliases) - MAX_ALIASES, 0))):
            del aliases[key]
        for key in list(compress(aliases, map(old_id.__eq__, aliases.values()))):
            if heir_id:
                aliases[key] = heir_id
            else:
                del aliases[key]
        if heir_id not in (0, old_id) and old_id in map(itemgetter(0), aliases):
            self._aliases = {
                (heir_id if parent_id == old_id else parent_id, name): found
                for (parent_id, name), found in aliases.items()
            }

    # Teaching

    def expect(self, slot: int, topic_id: int, tag: int) -> None:
        """Teaches a staged document as it arrives. The tag is only kept."""
        self._tree.expect(slot, topic_id, tag)

    def lesson(self, slot: int) -> tuple[int, int]:
        """The topic that a document was taught to, and its tag; or zeros."""
        return self._tree.lesson(slot)

    def check_teachable(self, topic_id: int) -> None:
        self._check_preset()
        if topic_id == ROOT_ID:
            raise NonsenseError("every document is under the root: teach it a topic below that")

    def teach(self, slot: int, topic_id: int, tag: int = 0) -> None:
        """A topic of 0 takes the lesson back, and a tag of 0 keeps the one that it has."""
        made = self._tree.made_count
        if topic_id:
            (self._editor.teach_category if tag else self._editor.teach)(slot, topic_id, tag)
        else:
            self._editor.forget(slot)
        if made != self._tree.made_count:  # A named topic lost its last document, and now lasts.
            self._index = None

    # Editing

    def lock(self, topic_id: int, locked: bool) -> None:
        self._check_preset()
        self._editor.lock(topic_id, locked)

    def open(self, topic_id: int) -> list[int]:
        """Shows the hidden parts of a named or merged topic, and gives their ids."""
        self._check_preset()
        return self._editor.open(topic_id)

    def merge(self, topic_ids: Sequence[int], into_id: int) -> Iterator[int]:
        self._check_preset()
        topics = self._by_id()
        if self._tree.uneven:
            self._check_fit(topics, topic_ids, into_id, topics[into_id].level)
        for topic_id in () if self._tree.uneven else topic_ids:
            if (level := topics[topic_id].level) != topics[into_id].level:
                raise NonsenseError(
                    f"topic {topic_id} is on level {level} and topic {into_id} on level"
                    f" {topics[into_id].level}, and only topics of one level can be merged"
                )
        if not self.name(into_id) and (name := next(filter(None, map(self.name, topic_ids)), "")):
            twin = self._view.child_named(topics[into_id].parent_id or ROOT_ID, name)
            if twin and twin not in topic_ids:
                raise NonsenseError(
                    f"topic {into_id} would be called {name!r}, like topic {twin} beside it:"
                    " name it first"
                )
        for topic_id in topic_ids:
            self._merge(topic_id, into_id)
        yield from self._carry(into_id)

    def _check_fit(
        self, topics: dict[int, Topic], topic_ids: Iterable[int], at_id: int, level: int
    ) -> None:
        """That these topics can go to a level, in or below another."""
        heights, above = dict.fromkeys([0, *topics], 0), {at_id}
        for it in reversed(topics.values()):
            heights[it.parent_id] = max(heights[it.parent_id], heights[it.topic_id] + 1)
            above.update([it.parent_id] if it.topic_id in above else [])
        for topic_id in topic_ids:
            if topic_id in above:
                raise NonsenseError(f"topic {topic_id} cannot go into itself, or a topic below it")
            if not level:
                raise NonsenseError("nothing can be merged into the root")
            if (deepest := level + heights[topic_id]) >= self._tree.depth:
                raise NonsenseError(
                    f"topic {topic_id} would reach down to level {deepest}, but the deepest is"
                    f" level {self._tree.depth - 1}: that takes a greater depth"
                )

    def _merge(self, topic_id: int, into_id: int) -> None:
        """Children of one name are merged too."""
        family = self._editor.family(topic_id)
        if not (family and self._editor.holds(into_id)):  # It was empty, and has gone meanwhile.
            return
        topic, *children = family
        any_named = any(self._tree.name(it.topic_id) for it in children)
        named = self._named(children + self._editor.family(into_id)[1:]) if any_named else {}
        self._leave_alias(topic, into_id)
        self._editor.merge(topic_id, into_id)
        for (parent_id, name), child_id in named.items():
            if parent_id == topic_id and (into_id, name) in named:
                self._merge(child_id, named[into_id, name])

    def move(self, topic_id: int, parent_id: int) -> Iterator[int]:
        self._check_preset()
        topics = self._by_id()
        topic, level = topics[topic_id], topics[parent_id].level
        if topic_id == ROOT_ID:
            raise NonsenseError("the root cannot be moved")
        if self._tree.uneven:
            self._check_fit(topics, [topic_id], parent_id, level + 1)
        elif level != topic.level - 1:
            raise NonsenseError(
                f"a topic keeps its level, so topic {topic_id} needs a parent on level"
                f" {topic.level - 1}, and topic {parent_id} is on level {level}"
            )
        name = self._tree.name(topic_id)
        if name and (twin := self._view.child_named(parent_id, name)) not in (0, topic_id):
            raise NonsenseError(f"topic {twin} is there already as {name!r}: merge the two instead")
        self._leave_alias(topic, topic_id)
        self._editor.move(topic_id, parent_id)
        yield from self._carry(topic_id)

    def _carry(self, topic_id: int) -> Iterator[int]:
        return chain(
            [topic_id], self._editor.carry(topic_id) if self._editor.holds(topic_id) else ()
        )

    def split(
        self, topic_id: int, word: str, name: str, seeds: Sequence[Sequence[int]] = ()
    ) -> Iterator[int]:
        """Yields the new leaf's id.

        With `seeds`, which are slots that stay and slots that leave, it may be any but the root.
        """
        self._check_preset()
        topics = self._by_id()
        parent_ids = {it.parent_id for it in topics.values()} | {ROOT_ID}
        is_last = self._tree.uneven or topics[topic_id].level == self._tree.depth - 1
        if topic_id == ROOT_ID or not (seeds or (is_last and topic_id not in parent_ids)):
            raise NonsenseError(f"topic {topic_id} is no leaf: move some of its children instead")
        if topics[topic_id].document_count < 2:
            raise NonsenseError(f"topic {topic_id} has too few documents to be split")
        if len(topics.keys() - parent_ids) >= MAX_LEAVES:
            raise NonsenseError(f"a tree can have at most {MAX_LEAVES:,} leaves")
        if name and (twin := self._view.child_named(topics[topic_id].parent_id, name)):
            raise NonsenseError(f"topic {twin} is called {name!r} already")
        if name and topics[topic_id].taught:
            self._check_paths([(topics[topic_id].parent_id, [name])])
        self._index = None
        yield from self._editor.split(topic_id, word, name, seeds)

    def reverter(self) -> Reverter:
        """After a change through it, `replace_aliases` must follow."""
        return Reverter(self._tree)

    # Handing decisions from one tree to another

    def name(self, topic_id: int) -> str:
        return self._tree.name(topic_id)

    def examples(self) -> list[tuple[int, Document]]:
        """Each with the id of its topic."""
        return self._editor.examples()

    def lessons(self) -> list[tuple[int, int, int, bool]]:
        """Of the taught documents: slot, topic id, tag, and whether it was a correction."""
        return self._editor.lessons()

    def repeat_lesson(self, slot: int, topic_id: int, tag: int, is_correction: bool) -> None:
        self._editor.repeat_lesson(slot, topic_id, tag, is_correction)
        self._index = None

    def mark_edited(self, topic_id: int) -> None:
        """It holds the documents that it has now, as after a merge, a move or a split."""
        self._editor.mark_edited(topic_id)

    @property
    def aliases(self) -> dict[_Key, int]:
        return dict(self._aliases)

    def replace_aliases(self, aliases: dict[_Key, int]) -> None:
        """Those that do not lead to a made topic on a fitting level are left out."""
        topics, self._aliases, self._index = self._by_id(), {}, None
        for (parent_id, name), topic_id in aliases.items():
            topic, parent = topics.get(topic_id), topics.get(parent_id)
            fits = topic and (not parent or self._tree.uneven or topic.level == parent.level + 1)
            if fits and topics[topic_id].taught:
                self._aliases[parent_id, name] = topic_id

    def renumber(self, ids: Callable[[int], int]) -> None:
        self._editor.renumber(ids)
        self._aliases = {(ids(key[0]), key[1]): ids(it) for key, it in self._aliases.items()}
        self._index = None

    # The whole state

    def save(self) -> Iterator[Section]:
        if self._aliases:
            parents, names = map(list, zip(*self._aliases, strict=True))
            ids = list(self._aliases.values())
            yield Section("tree.aliases", {"parents": parents, "names": names, "ids": ids})

    def load(self, sections: Sections) -> None:
        fields = sections.get("tree.aliases")
        parents, ids = fields.get("parents", list[int]()), fields.get("ids", list[int]())
        keys = zip(parents, fields.get("names", list[str]()), strict=True)
        self._aliases = dict(zip(keys, ids, strict=True))
        topics = self._by_id() if ids else {}
        for (parent_id, name), topic_id in self._aliases.items():
            topic = topics[topic_id]
            level = topics[parent_id].level + 1 if parent_id in topics else topic.level
            fits = topic.level == level or self._tree.uneven
            if not (topic.taught and fits and isinstance(name, str)):
                raise ValueError("malformed model: bad former names of topics")
