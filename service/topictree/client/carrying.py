"""Gives a rebuilt collection the names, teaching and locks of the old one, by their documents."""

from collections import Counter, defaultdict
from collections.abc import Awaitable, Iterable, Iterator
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from topictree import errors, results
from topictree.results import Carried, StoredDocument, Topic

if TYPE_CHECKING:
    from topictree.client.operations import Operations

_ROOT = 1
_MOST_LEVELS = 6
_STAND_INS = 10
_SAME_TOPIC = 0.5  # The share of two topics' documents that must be in both.
_SAME_THEME = 0.25  # Looser, since a document's main theme may be a small part of it.
_REFUSALS = errors.InvalidArgumentError, errors.FailedPreconditionError, errors.NotFoundError

_Mask = NDArray[np.bool_]


class _UnplacedError(Exception):
    """Says why."""


class Places:
    """Where one collection has each document: a row of topic ids by level, then its main theme."""

    def __init__(self, size: int) -> None:
        self._rows = np.zeros((size, _MOST_LEVELS + 1), np.uint32)
        self.paths, self.themes = self._rows[:, :-1], self._rows[:, -1]

    @staticmethod
    def row(document: StoredDocument) -> list[int]:
        path = [step.topic_id for step in document.path]
        theme_id = document.themes[0].theme_id if document.themes else 0
        return [*path, *[0] * (_MOST_LEVELS - len(path)), theme_id]

    def put(self, at: int | slice, rows: list[int] | NDArray[np.uint32]) -> None:
        self._rows[at] = rows


def _best(mine: _Mask, theirs: NDArray[np.uint32], taken: Iterable[int] = ()) -> tuple[float, int]:
    """Of these ids, the one whose documents are most nearly mine, after how nearly."""
    shared = Counter(theirs[mine].tolist())
    for unwanted in 0, *taken:
        shared.pop(unwanted, None)
    likely = [it for it, _ in shared.most_common(5)]
    return max(((_overlap(mine, theirs == it), it) for it in likely), default=(0.0, 0))


def _overlap(first: _Mask, second: _Mask) -> float:
    return int((first & second).sum()) / max(int((first | second).sum()), 1)


class Carrier:
    def __init__(self, new: "Operations", tree: results.Tree, depth: int) -> None:
        """`tree` is the old one. `depth` is the new one's, or 0 if it cannot be taught."""
        self._new, self._depth = new, depth
        self._topics = {topic.topic_id: topic for topic in tree}
        self._heirs = {_ROOT: (_ROOT, 0)}  # By old id: the new topic's id and level.
        self._made: set[int] = set()  # The old ids of those whose heirs were not learned.
        self._report: list[Carried] = []

    def categories(self, topic_id: int) -> list[str]:
        """The names that lead to a topic, as far as it has such and the new tree has levels."""
        line = self._line(topic_id)[: max(self._depth - 1, 0)]
        named = [it.named for it in line]
        return [it.label for it in line[: named.index(False) if False in named else None]]

    def _line(self, topic_id: int) -> list[Topic]:
        """From level 1 down to it."""
        topic = self._topics.get(topic_id)
        return [*self._line(topic.parent_id), topic] if topic and topic.level else []

    async def begin(self, old: "Operations", lessons: dict[str, int]) -> None:
        """Makes the taught topics before any document comes, so that the tree grows around them.

        One that was made from examples alone gets its typical documents added to the `lessons`.
        """
        with_lessons = {
            it.topic_id for taught in set(lessons.values()) for it in self._line(taught)
        }
        for topic in reversed(self._topics.values()):
            if topic.taught and topic.topic_id not in with_lessons:
                cause = "the texts are not kept: if it had any, give them again to 'topic create'"
                self._report.append(Carried("examples", topic.topic_id, topic.label, 0, 0.0, cause))
                details = await old.topic(topic.topic_id, typical_count=_STAND_INS)
                for document in details.typical_documents:
                    lessons.setdefault(document.id, topic.topic_id)
        wanted = {
            step.topic_id: step
            for topic in self._topics.values()
            if topic.taught or topic.topic_id in with_lessons
            for step in self._line(topic.topic_id)[: len(self.categories(topic.topic_id))]
        }
        for topic in wanted.values():
            await self._make(topic, *self._anchor(topic))

    async def _make(self, topic: Topic, parent_id: int, parent_level: int) -> None:
        new_id = await self._new.create_topic(topic.label, parent_id=parent_id)
        self._heirs[topic.topic_id] = new_id, parent_level + 1
        self._made.add(topic.topic_id)

    async def finish(
        self, ids: dict[str, int], old: Places, lessons: dict[str, int], themes: list[results.Theme]
    ) -> list[Carried]:
        """`ids` gives each document's row, and `lessons` the old topic that it was taught to."""
        topics, taught = self._topics.values(), defaultdict(list)
        if not (lessons or themes or any(it.named or it.locked or it.edited for it in topics)):
            return []
        self._ids, self._old = list(ids), old
        await self._survey(ids)
        for document_id, topic_id in lessons.items():
            taught[topic_id].append(document_id)
        for topic in topics:
            if topic.named:
                await self._carry("name", topic, self._name(topic))
        for topic in topics:
            if topic.locked and not (topic.level and self._topics[topic.parent_id].locked):
                await self._carry("lock", topic, self._lock(topic))
            elif topic.edited and not topic.named:
                cause = "merges, moves and splits carry over only with a name"
                self._report.append(Carried("edit", topic.topic_id, topic.label, 0, 0.0, cause))
        for topic in topics:
            if topic.topic_id in taught:
                await self._carry("teaching", topic, self._teach(topic, taught[topic.topic_id]))
        await self._survey(ids)
        return [*map(self._measured, self._report), *await self._name_themes(themes)]

    async def _survey(self, ids: dict[str, int]) -> None:
        self._now = Places(len(ids))
        self._arrived = np.zeros(len(ids), bool)
        async for document in self._new.documents():
            if document.id in ids:
                self._now.put(ids[document.id], Places.row(document))
                self._arrived[ids[document.id]] = True

    def _measured(self, carried: Carried) -> Carried:
        if not carried.new_id:
            return carried
        mine = self._members(self._topics[carried.old_id])
        return carried._replace(overlap=_overlap(mine, self._inside(carried.new_id)))

    async def _carry(
        self, kind: Literal["name", "teaching", "lock"], topic: Topic, placing: Awaitable[int]
    ) -> None:
        try:
            new_id, problem = await placing, ""
        except (_UnplacedError, *_REFUSALS) as error:
            new_id, problem = 0, str(error)
        self._report.append(Carried(kind, topic.topic_id, topic.label, new_id, 0.0, problem))

    def _members(self, topic: Topic) -> _Mask:
        mask: _Mask = (self._old.paths[:, topic.level] == topic.topic_id) & self._arrived
        return mask

    def _inside(self, new_id: int) -> _Mask:
        mask: _Mask = (self._now.paths == new_id).any(axis=1)
        return mask

    def _anchor(self, topic: Topic) -> tuple[int, int]:
        """The heir of its nearest ancestor that has one."""
        above = [_ROOT, *(it.topic_id for it in self._line(topic.parent_id))]
        return next(self._heirs[it] for it in reversed(above) if it in self._heirs)

    def _match(self, topic: Topic, levels: range, taken: Iterable[int]) -> tuple[float, int, int]:
        """The overlap, id and level of the most similar new topic under its anchor."""
        mine, under = self._members(topic), self._inside(self._anchor(topic)[0])
        nearest_first = sorted(levels, key=lambda level: abs(level - topic.level))
        found = [(*_best(mine, self._now.paths[:, it] * under, taken), it) for it in nearest_first]
        return max(found, key=lambda it: it[0], default=(0.0, 0, 0))

    def _claimed(self, topic: Topic) -> tuple[list[int], list[int]]:
        """The new topics above, and those below, the heirs of topics that are not in its line."""
        line = self._line(topic.topic_id)
        strangers = [
            new_id
            for old_id, (new_id, level) in self._heirs.items()
            if level and self._topics[old_id] not in line and topic not in self._line(old_id)
        ]
        paths = self._now.paths
        below = np.logical_or.accumulate(np.isin(paths, strangers), axis=1)
        above = ~below & below[:, -1:]
        return np.unique(paths[above]).tolist(), np.unique(paths[below]).tolist()

    def _named_below(self, topic: Topic) -> Iterator[int]:
        """For each named topic below it, how many levels that needs."""
        for other in self._topics.values():
            if other.named and other.level > topic.level:
                line = self._line(other.topic_id)
                if line[topic.level - 1] is topic:
                    yield sum(it.named for it in line[topic.level :])

    async def _name(self, topic: Topic) -> int:
        """It goes to the topic that has its documents, or else they are gathered under it."""
        if not topic.level:
            return await self._new.label_topic(_ROOT, topic.label)
        mine = self._members(topic)
        if topic.topic_id not in self._heirs:
            await self._find_heir(topic, mine)
        new_id, _ = self._heirs[topic.topic_id]
        if topic.topic_id in self._made and not topic.taught:
            strays = np.flatnonzero(mine & ~self._inside(new_id)).tolist()
            await self._move(strays, new_id)
            # A taught topic holds only its lessons, and a named one all that it has when named.
            for name in "", topic.label:
                await self._new.label_topic(new_id, name, exact=True)
            await self._new.forget([self._ids[at] for at in strays])
        return new_id

    async def _find_heir(self, topic: Topic, mine: _Mask) -> None:
        parent_id, above = self._anchor(topic)
        depth = max((it.level + 1 for it in await self._new.tree(word_count=0)), default=0)
        depth = max(depth, self._depth)
        if above + 1 >= depth:
            raise _UnplacedError("the new tree has no level for it")
        if not mine.any() and (topic.document_count or topic.level > above + 1):
            raise _UnplacedError("it has no documents in the new collection")
        deepest = max(depth - 1 - max(self._named_below(topic), default=0), above + 1)
        taken = [new_id for new_id, _ in self._heirs.values()]
        around, within = self._claimed(topic)
        taken += within
        overlap, new_id, level = self._match(topic, range(above + 1, deepest + 1), taken + around)
        if overlap >= _SAME_TOPIC and not topic.taught:
            await self._new.label_topic(new_id, topic.label, exact=True)
            self._heirs[topic.topic_id] = new_id, level
            return
        level = min(max(topic.level, above + 1), deepest) - 1
        _, usual_parent, _ = self._match(topic, range(max(level, above + 1), level + 1), taken)
        await self._make(topic, *((usual_parent, level) if usual_parent else (parent_id, above)))

    async def _move(self, rows: list[int], new_id: int) -> None:
        ids = [self._ids[at] for at in rows]
        await self._new.teach(ids, new_id)
        for at, document in zip(rows, await self._new.get(ids), strict=True):
            self._now.put(at, Places.row(document))

    async def _teach(self, topic: Topic, ids: list[str]) -> int:
        """A topic with no name is succeeded by whichever is most like it."""
        if topic.topic_id in self._heirs:
            new_id, _ = self._heirs[topic.topic_id]
        elif topic.named:
            raise _UnplacedError("its name was not placed")
        else:
            anchor_id, above = self._anchor(topic)
            new_id = self._match(topic, range(above + 1, self._depth), ())[1] or anchor_id
        if new_id == _ROOT or not any(await self._new.teach(ids, new_id)):
            raise _UnplacedError("its documents have no topic in the new collection")
        return new_id

    async def _lock(self, topic: Topic) -> int:
        """One with no name is placed as if it had one."""
        if topic.named and topic.topic_id not in self._heirs:
            raise _UnplacedError("its name was not placed")
        if topic.topic_id not in self._heirs:
            await self._new.lock_topic(new_id := await self._name(topic))
            return await self._new.label_topic(new_id, "")
        await self._new.lock_topic(new_id := self._heirs[topic.topic_id][0])
        return new_id

    async def _name_themes(self, themes: list[results.Theme]) -> list[Carried]:
        report: list[Carried] = []
        for theme in themes:
            mine = (self._old.themes == theme.theme_id) & self._arrived
            overlap, new_id = _best(mine, self._now.themes, [it.new_id for it in report])
            if overlap >= _SAME_THEME:
                outcome = await self._new.label_theme(new_id, theme.label), overlap, ""
            else:
                outcome = 0, 0.0, "no new theme has mostly the same documents"
            report.append(Carried("theme", theme.theme_id, theme.label, *outcome))
        return report
