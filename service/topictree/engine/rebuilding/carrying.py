"""Gives a rebuilt collection what people decided in the old one, by the documents that it held."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from topictree import v1
from topictree.engine.rebuilding import matching
from topictree.engine.rebuilding.matching import SAME, line_of
from topictree.engine.state.documents import Slots
from topictree.engine.state.staging import Staging
from topictree.engine.state.state import State
from topictree_core import Document, unpack_bag
from topictree_core.results import ROOT_ID, NonsenseError, Topic
from topictree_core.routing import Hints

Examples = list[tuple[Document, str]]
_SAME_THEME = 0.25  # Looser, since a document's main theme may be a small part of it.


def _by_person(events: list[v1.Event], kind: int) -> list[v1.Event]:
    return [it for it in events if it.by_person and it.kind == kind]


class Carrier:
    """Made topics come before the documents, so that the tree grows around them."""

    def __init__(self, new: State, read_examples: Callable[[Examples], Examples]) -> None:
        self._new, self._read_examples = new, read_examples
        self._teachable = new.settings.tree and new.settings.preset == "stream"
        self._paths: dict[int, list[str]] = {}  # By old id: the names under which it is made.
        self._examples: dict[int, Examples] = {}  # By old id, as the old collection had them.
        self._names_as_of = -1, dict[int, str]()
        self.heirs = {ROOT_ID: ROOT_ID}
        """By old id. One that has no name may have lost all its documents, and be gone."""
        self.theme_heirs: dict[int, int] = {}
        self.report: list[v1.Carried] = []

    def _names(self, old: State, topic_id: int) -> list[str]:
        """Those that lead to a topic, as far as it has such and the new tree has levels."""
        line = line_of(old.topics(), topic_id)[: self._new.settings.depth - 1]
        names = [*(self._own_names(old).get(it.topic_id, "") for it in line), ""]
        return names[: names.index("")] if self._teachable else []

    def _own_names(self, old: State) -> dict[int, str]:
        """Those that no sibling has too."""
        if self._names_as_of[0] != old.revision:
            keys = {
                it.topic_id: (it.parent_id, old.model.steering.name(it.topic_id))
                for it in old.topics().values()
            }
            counts = Counter(keys.values())
            own = {topic_id: key[1] for topic_id, key in keys.items() if counts[key] == 1}
            self._names_as_of = old.revision, own
        return self._names_as_of[1]

    def _claim(self, old: State, topic_id: int) -> list[str]:
        names = self._names(old, topic_id)
        for topic in line_of(old.topics(), topic_id)[: len(names)]:
            self._paths.setdefault(topic.topic_id, names[: topic.level])
        return names

    def fits(self, old: State) -> bool:
        return all(self._names(old, it) == names for it, names in self._paths.items())

    def prepare(self, old: State) -> None:
        for topic in old.topics().values():
            if topic.taught and (names := self._claim(old, topic.topic_id)):
                self._new.model.steering.make(ROOT_ID, names, by_aliases=False)
        self._examples = {key: it for key, it in _examples_of(old).items() if key in self._paths}

    def give_examples(self) -> None:
        """Those that `prepare` found. They may need an encoder, so no lock may be held."""
        for old_id, examples in self._examples.items():
            self._set_examples(self._new.model.steering.find(self._paths[old_id]), examples)
        self._edited()

    def _set_examples(self, new_id: int, examples: Examples) -> None:
        read = self._read_examples(examples)
        self._new.model.steering.set_examples(new_id, [it for it, _ in read])
        self._new.examples.add(read, self._new.settings.text_length)

    def categories_of(self, old: State, slots: Sequence[int]) -> list[str]:
        if not (old.settings.tree and old.model.steering.is_used):
            return [""] * len(slots)
        lessons = [old.model.steering.lesson(slot)[0] for slot in slots]
        names = {it: "\n".join(self._claim(old, it)) for it in set(lessons)}
        return [names[it] for it in lessons]

    def _edited(self) -> None:
        Staging(self._new, self._new.position.time).note_edit()

    @contextmanager
    def _carrying(self, topic: Topic, *kinds: str) -> Iterator[None]:
        """A NonsenseError says why it cannot be done."""
        problem = ""
        try:
            yield
        except NonsenseError as error:
            problem = str(error)
        self._edited()
        label, _ = self._old.topic_labels([topic.topic_id])[topic.topic_id]
        for kind in kinds:
            self.report.append(
                v1.Carried(kind=kind, old_id=topic.topic_id, label=label, problem=problem)
            )

    # At the end

    def carry_topics(self, old: State, topics: matching.Topics, new_slots: dict[int, int]) -> None:
        """`new_slots` are those of the taught documents, by their old ones."""
        self._old, self._matching, self._topics = old, topics, old.topics()
        self.pupils: dict[int, int] = {}
        """By old id, of those with lessons and no heir: the topic that got the lessons."""
        lessons = defaultdict(list)
        for slot, topic_id, tag, is_correction in old.model.steering.lessons():
            if slot in new_slots:
                lessons[topic_id].append((new_slots[slot], tag, is_correction))
        if self._teachable:
            steering = self._new.model.steering
            found = {old_id: steering.find(names) for old_id, names in self._paths.items()}
            self.heirs |= {old_id: new_id for old_id, new_id in found.items() if new_id}
            taught = {lesson[0] for each in lessons.values() for lesson in each}
            for slot, *_ in steering.lessons():
                if slot not in taught:
                    steering.teach(slot, 0)
            self._edited()
        self._place_all()
        examples = _examples_of(old)
        for topic_id, topic in self._topics.items():
            if topic_id in examples or topic_id in self._examples:
                with self._carrying(topic, "examples"):
                    if (wanted := examples.get(topic_id, [])) != self._examples.get(topic_id):
                        self._set_examples(self._heir(topic), wanted)
            if topic_id in lessons:
                with self._carrying(topic, "teaching"):
                    self._teach(topic, lessons[topic_id])
        for topic in filter(self._has_own_lock, self._topics.values()):
            with self._carrying(topic, "lock"):
                new_id = self._heir(topic)
                self._new.model.steering.lock(new_id, True)

    def carry_hints(self, old: State, old_slots: Slots, new_slots: Slots) -> None:
        """Without them, a topic that has only examples would draw strangers."""
        all_hints = old.model.routing.hints() if self._teachable else {}
        slots = dict(zip(old_slots.tolist(), new_slots.tolist(), strict=True)) if all_hints else {}
        for old_id, hints in all_hints.items():
            if (heir := self._live_heir(old_id)) and heir.taught:
                kept = Hints(*([slots[it] for it in some if it in slots] for some in hints))
                deque(self._new.model.routing.bring(heir.topic_id, kept), 0)
                self._edited()

    def _has_own_lock(self, topic: Topic) -> bool:
        return topic.locked and not (topic.level and self._topics[topic.parent_id].locked)

    def _name(self, topic: Topic) -> str:
        return self._old.model.steering.name(topic.topic_id)

    def _live_heir(self, old_id: int) -> Topic | None:
        return self._new.topics().get(self.heirs.get(old_id, 0))

    def _heir(self, topic: Topic) -> int:
        if heir := self._live_heir(topic.topic_id):
            return heir.topic_id
        raise NonsenseError("its topic was not placed")

    def _anchor(self, topic: Topic) -> Topic:
        """The heir of its nearest ancestor that has one."""
        if not self._new.settings.tree:
            raise NonsenseError("the new collection has no tree")
        above = [ROOT_ID, *(it.topic_id for it in line_of(self._topics, topic.parent_id))]
        return next(filter(None, map(self._live_heir, reversed(above))))

    def _place_all(self) -> None:
        """A parent is placed too if a person chose it, or if it tells two of one name apart."""
        events = _by_person(self._old.topic_history.after(0), v1.EVENT_KIND_MOVED)
        topics, moved = self._topics.values(), {it.topic_id for it in events}
        self._pinned = {it for it in topics if it.taught or (it.edited and it.topic_id in moved)}
        uses = Counter(filter(None, map(self._name, topics)))
        parents = {it.parent_id for it in topics if it in self._pinned or uses[self._name(it)] > 1}
        claimed = {it for it in topics if self._name(it) or it.edited or self._has_own_lock(it)}
        self._placed = [it for it in topics if it in claimed or it.topic_id in parents]
        for topic in self._placed:
            kinds = ["name"] * bool(self._name(topic)) + ["edit"] * topic.edited
            with self._carrying(topic, *kinds):
                level = self._anchor(topic).level + 1
                if topic in claimed or level + self._levels_below(topic) < self._new.settings.depth:
                    self._place(topic)

    def _place(self, topic: Topic) -> None:
        """It goes to the topic that has its documents, or else they are gathered under it."""
        old_id, name, anchor = topic.topic_id, self._name(topic), self._anchor(topic)
        steering, came_first = self._new.model.steering, old_id in self.heirs
        if not topic.level:
            steering.rename(ROOT_ID, name)
            return
        stand_in = name if topic.taught else f"#{old_id}"
        if not came_first:
            self.heirs[old_id] = self._find_heir(topic, anchor, stand_in)
            self._edited()
        new_id = self._heir(topic)
        is_made = self._new.topics()[new_id].taught
        if not topic.edited and (not is_made or (came_first and topic.taught)):
            steering.rename(new_id, name)
            return
        steering.check_teachable(new_id)
        strays = self._matching.strays(old_id, new_id)
        for slot in strays:
            steering.teach(slot, new_id)
        if topic.edited:
            steering.mark_edited(new_id)
        if is_made and not topic.taught:
            # A made topic holds only its lessons, and a named one all that it has when named.
            self._rename(new_id, "")
        self._rename(new_id, stand_in)
        for slot in strays:
            steering.teach(slot, 0)
        self._rename(new_id, name)

    def _rename(self, new_id: int, name: str) -> None:
        if new_id not in self._new.model.topic_ids():
            raise NonsenseError("it has no documents in the new collection")
        self._new.model.steering.rename(new_id, name)

    def _find_heir(self, topic: Topic, anchor: Topic, name: str) -> int:
        """A like topic under the anchor, or else a new one of that name."""
        top, depth = anchor.level + 1, self._new.settings.depth
        if top >= depth:
            raise NonsenseError("the new tree has no level for it")
        if not (topic.taught or len(self._matching.members(topic.topic_id))):
            raise NonsenseError("it has no documents in the new collection")
        deepest = max(depth - 1 - self._levels_below(topic), top)
        deepest = top if topic in self._pinned else deepest
        around, within = self._claimed(topic)
        barred = self._parents_of_namesakes(topic)
        around |= {it.topic_id for it in self._new.topics().values() if it.parent_id in barred}
        overlap, new_id = self._match(topic, anchor, range(top, deepest + 1), within | around)
        if overlap >= SAME and not topic.taught:
            return new_id
        level = min(max(topic.level, top), deepest) - 1
        _, usual_parent = self._match(
            topic, anchor, range(max(level, top), level + 1), within | barred
        )
        if (parent_id := usual_parent or anchor.topic_id) in barred:
            raise NonsenseError("another topic of that name is in its place")
        return self._new.model.steering.make(parent_id, [name], by_aliases=False)

    def _parents_of_namesakes(self, topic: Topic) -> set[int]:
        """A made topic can have no sibling of the same name."""
        name, steering = self._name(topic), self._new.model.steering
        heirs = filter(None, map(self._live_heir, self.heirs if name else ()))
        rivals = (it for it in heirs if it.taught or topic.taught)
        return {it.parent_id for it in rivals if steering.name(it.topic_id) == name}

    def _levels_below(self, topic: Topic) -> int:
        """That the topics need which are to be placed in it."""
        placed = {it.topic_id for it in self._placed}
        lines = (
            line_of(self._topics, it.topic_id) for it in self._placed if it.level > topic.level
        )
        below = (line[topic.level :] for line in lines if line[topic.level - 1] == topic)
        return max((sum(it.topic_id in placed for it in line) for line in below), default=0)

    def _claimed(self, topic: Topic) -> tuple[set[int], set[int]]:
        """The new topics above the heirs of others, and those that are taken or are inside such."""
        own_line = {ROOT_ID, *(it.topic_id for it in line_of(self._topics, topic.topic_id))}
        strangers = {new_id for old_id, new_id in self.heirs.items() if old_id not in own_line}
        topics, within = self._new.topics(), set(strangers)
        for it in topics.values():
            within.update([it.topic_id] if it.parent_id in within else [])
        around = {it.topic_id for new_id in strangers for it in line_of(topics, new_id)}
        return around, within | set(self.heirs.values())

    def _match(
        self, topic: Topic, anchor: Topic, levels: range, taken: set[int]
    ) -> tuple[float, int]:
        """The overlap and id of the most similar new topic under the anchor."""
        topics = self._new.topics()
        found = [
            (overlap, -abs(topics[it].level - topic.level), it)
            for it, overlap in self._matching.overlaps(topic.topic_id).items()
            if it not in taken and topics[it].level in levels
            if not anchor.level or anchor in line_of(topics, it)
        ]
        overlap, _, new_id = max(found, default=(0.0, 0, 0))
        return overlap, new_id

    def _teach(self, topic: Topic, lessons: list[tuple[int, int, bool]]) -> None:
        """A topic with no name is succeeded by whichever is most like it."""
        anchor, heir = self._anchor(topic), self._live_heir(topic.topic_id)
        is_lost = not heir and self._name(topic)
        levels = range(anchor.level + 1, 0 if heir or is_lost else self._new.settings.depth)
        new_id = (heir and heir.topic_id) or self._match(topic, anchor, levels, set())[1]
        if (new_id := new_id or anchor.topic_id) == ROOT_ID:
            raise NonsenseError("its documents have no topic in the new collection")
        steering = self._new.model.steering
        steering.check_teachable(new_id)
        for slot, tag, is_correction in lessons:
            steering.repeat_lesson(slot, new_id, tag, is_correction)
        if is_lost:
            raise NonsenseError("its name was not placed, so they are taught to the topic above it")
        self.pupils[topic.topic_id] = new_id

    def carry_themes(self, old: State, old_slots: Slots, new_slots: Slots) -> matching.Themes:
        """Those that mostly have the documents of a merged theme are merged too."""
        model, themes = self._new.model, matching.Themes(old, self._new, old_slots, new_slots)
        merges = _by_person(old.theme_history.after(0), v1.EVENT_KIND_MERGED)
        for old_id in sorted({old.live_theme(it.other_id) for it in merges} & themes.shared.keys()):
            shared = themes.shared[old_id].most_common()
            if parts := [it for it, count in shared if it and 2 * count > themes.sizes[it]]:
                model.merge_themes(parts[1:], parts[0])
        if merges:
            themes = matching.Themes(old, self._new, old_slots, new_slots)
        labels = old.theme_labels(it.theme_id for it in old.model.themes())
        for old_id, (label, named) in sorted(labels.items()):
            if not named:
                continue
            taken = set(self.theme_heirs.values())
            free = [(it, key) for key, it in themes.overlaps(old_id).items() if key not in taken]
            overlap, new_id = max(free, default=(0.0, 0))
            carried = v1.Carried(kind="theme", old_id=old_id, label=label)
            if overlap >= _SAME_THEME:
                model.name_theme(new_id, label)
                self.theme_heirs[old_id] = carried.new_id = new_id
                carried.overlap = overlap
            else:
                carried.problem = "no new theme has mostly the same documents"
            self.report.append(carried)
        self._edited()
        return themes


def _examples_of(state: State) -> dict[int, Examples]:
    """By topic. One whose text is not kept has its words for one."""
    found = defaultdict(list)
    for topic_id, example in state.model.steering.examples() if state.settings.tree else ():
        words = " ".join(map(state.spellings.shown, unpack_bag(example.bag)))
        found[topic_id].append((example, state.examples.text_of(example) or words))
    return {topic_id: sorted(examples) for topic_id, examples in found.items()}
