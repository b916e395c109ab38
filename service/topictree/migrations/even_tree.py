"""Turns the tree of formats 1 and 2 into today's, with every topic and path that it showed.

There every leaf was on the deepest level. An uneven tree was a view of that: a document could stop
some levels short of its leaf, and a column that said nothing was hidden behind a shown one.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topictree_core.sections import Fields, Section

_REPLACED = "tree.nodes", "tree.leaves", "tree.marks", "tree.depths"
_UNBORN, _KEPT_MARKS = 8, 7
_SHOWN, _WORDLESS, _STOP = 1, 2, 4
_HIDDEN = -1
_MAX_DEPTH = 6


def with_todays_tree(sections: Iterable[Section]) -> Iterator[Section]:
    held: dict[str, Fields] = {}
    lessons: list[dict[str, Any]] = []
    layered, now = False, 0
    for section in sections:
        name, fields = section
        if "tree.leaves" in held and not name.startswith("tree."):
            yield from _converted(held, lessons, layered, now)
            held, lessons = {}, []
        if name == "model.settings":
            layered = fields.get("preset") == "paper"
        elif name == "tree":
            now = fields.get("now", 0)
        if name in _REPLACED:
            held[name] = Fields(name, fields)
        elif name == "tree.lessons" and "level" in fields:
            lessons.append(dict(fields))
        elif name != "tree.seats" or "path" not in fields:
            yield section
        elif layered:
            yield Section(name, {"items": fields.get("items", b"")})
    if "tree.leaves" in held:
        yield from _converted(held, lessons, layered, now)


def _converted(
    held: dict[str, Fields], lessons: list[dict[str, Any]], layered: bool, now: int
) -> list[Section]:
    try:
        return list(_EvenTree(held, layered, now).sections(lessons))
    except (LookupError, TypeError, OverflowError) as error:
        raise ValueError(f"malformed tree: {error!r}") from error


class _EvenTree:
    def __init__(self, held: dict[str, Fields], layered: bool, now: int) -> None:
        nodes, absent = held["tree.nodes"], Fields("", {})
        self._layered = layered
        self._ids, self._levels = (np.array(nodes.get(it, list[int]())) for it in ("id", "level"))
        self._parents = np.maximum(nodes.get("parent", list[int]()), 0) * (self._ids != 0)
        size = len(self._ids)
        self._named_at = nodes.get("named_at", [now] * size)
        self._leaves = held["tree.leaves"].array("leaves", np.int32)
        self._marks = _filled(held.get("tree.marks", absent).array("marks", np.int32), size, 0)
        depths = held.get("tree.depths", absent)
        self._kinds = _filled(depths.array("kinds", np.uint8), size, _SHOWN)
        self._shortfalls = _filled(depths.array("shortfalls", np.uint8), len(self._leaves), 0)
        self._live = (self._ids != 0) & (self._marks & _UNBORN == 0)
        self._shown = self._live & (self._kinds & _SHOWN != 0)
        self._order = [
            it for it in np.argsort(self._levels, kind="stable") if it and self._live[it]
        ]

    def sections(self, lessons: list[dict[str, Any]]) -> Iterator[Section]:
        """The preset `paper` counts words in hidden columns, so there they stay."""
        kept = self._live & (self._kinds & _STOP == 0) if self._layered else self._shown
        parents = np.where(kept, self._nearest(kept)[self._parents], 0)
        parents[0] = -1
        stand_ins = np.arange(len(kept)) if self._layered else self._stand_ins()
        levels = self._levels[self._leaves] - self._shortfalls
        homes = stand_ins[self._ancestors(self._leaves, levels)]
        for fields in lessons:
            taught = fields["pupil"] >= 0
            slots, topics = fields["pupil"][taught], fields["topic"].copy()
            topics[taught] = stand_ins[
                self._ancestors(self._leaves[slots], fields.pop("level")[taught])
            ]
            yield Section("tree.lessons", {**fields, "topic": topics})
        topics = {
            "id": np.where(self._shown, self._ids, _HIDDEN * kept),
            "parent": parents,
            "named_at": np.where(kept, self._named_at, 0),
            "marks": np.where(self._shown, self._marks & _KEPT_MARKS, 0),
        }
        yield Section("tree.topics", {name: it.tolist() for name, it in topics.items()})
        homes = np.where(self._leaves, homes + 1, 0)
        yield Section("tree.homes", {"homes": homes.astype(np.int32)})

    def _ancestors(self, columns: NDArray[Any], levels: NDArray[Any]) -> NDArray[Any]:
        for _ in range(_MAX_DEPTH):
            columns = np.where(self._levels[columns] > levels, self._parents[columns], columns)
        return columns

    def _nearest(self, wanted: NDArray[np.bool_]) -> NDArray[np.int64]:
        """By column: the nearest wanted one at or above it."""
        nearest = np.zeros(len(wanted), np.int64)
        for column in self._order:
            nearest[column] = column if wanted[column] else nearest[self._parents[column]]
        return nearest

    def _stand_ins(self) -> NDArray[np.int64]:
        """What stood for a hidden column: its only shown child, or else what its parent was."""
        below: dict[int, list[int]] = {column: [] for column in [0, *self._order]}
        for column in reversed(self._order):
            below[self._parents[column]] += [column] if self._shown[column] else below[column]
        stand_ins = np.zeros(len(self._ids), np.int64)
        for column in self._order:
            if self._shown[column]:
                stand_ins[column] = column
            elif len(below[column]) == 1 and not self._kinds[column] & _WORDLESS:
                stand_ins[column] = below[column][0]
            else:
                stand_ins[column] = stand_ins[self._parents[column]]
        return stand_ins


def _filled(values: NDArray[Any], size: int, default: int) -> NDArray[np.int64]:
    filled = np.full(size, default)
    filled[: len(values)] = values[:size]
    return filled
