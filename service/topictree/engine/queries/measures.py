"""A number for each document, read from its metadata, and what those of a group come to."""

import re
from math import isnan
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from topictree import v1
from topictree.engine.queries import conditions, subjects
from topictree.engine.queries.counting import Row
from topictree.engine.state.documents import Slots
from topictree.engine.state.state import State
from topictree.errors import InvalidArgumentError

Numbers = NDArray[np.float64]
Sums = NDArray[np.float64]
"""The last axis has a count of values, their sum, and the sum of their squares about a centre."""

_WRITTEN = re.compile(r"(.*?)(?:(<=|>=|!=|<|>|=)(.*))?", re.DOTALL)
_LARGEST = 1e100  # Squares must stay finite.
_ROUNDING = 1e-12
_SHOWN_VALUES, _SHOWN_LENGTH = 3, 80
_Z = 1.959963984540054  # Of a 95% interval.
# Student's t for the same: at 1 and 2 degrees of freedom, and beyond as a series in 1 / degrees.
_FIRST_TS = 12.7062047, 4.3026527
_T_SERIES = 1.5895341, 2.5558497, 2.8224986, 2.3722712, _Z


class Figures(NamedTuple):
    """Arrays of one shape, with NaN where there are too few values."""

    count: Numbers  # type: ignore[assignment]
    mean: Numbers
    impact: Numbers
    low: Numbers
    high: Numbers

    def fields(self) -> list[dict[str, Any]]:
        """Those of a v1.Measure, for each cell in turn."""
        return [
            {"count": int(count)}
            | {name: it for name, it in zip(self._fields[1:], rest, strict=True) if not isnan(it)}
            for count, *rest in zip(*(it.ravel().tolist() for it in self), strict=True)
        ]


class Measured:
    """Some documents, each in one of `size` columns such as periods, with their values."""

    def __init__(self, state: State, name: str, slots: Slots, columns: Slots, size: int) -> None:
        # Sums are rounded, so they are taken in order of arrival and not of slot.
        order = state.documents.rows["serial"][slots].argsort(kind="stable")
        self.slots, self._columns, self._size = slots[order], columns[order], size
        self._state, self._name = state, name.strip()
        condition = _parsed(name)
        self._is_share = bool(condition.operator)
        self._texts, self._text_of = state.documents.column(self.slots, condition.key)
        self._numbers = _numbers(condition, self._texts)
        self._values = self._numbers[self._text_of]
        self._has_value = ~np.isnan(self._values)
        values = self._values[self._has_value] if self._has_value.any() else np.zeros(1)
        self._centre, self._range = values.mean(), (values.min(), values.max())
        self.totals = self.sums(np.arange(len(slots)), np.zeros(len(slots), np.int64), 1)[0]
        """By column."""

    def sums(self, positions: Slots, groups: Slots, count: int) -> Sums:
        """By group and column, where the documents at these positions are in these groups."""
        kept = self._has_value[positions]
        positions, size = positions[kept], self._size
        cells, values = groups[kept] * size + self._columns[positions], self._values[positions]
        weights = None, values, (values - self._centre) ** 2
        found = np.stack([np.bincount(cells, it, count * size) for it in weights], axis=-1)
        return found.reshape(count, size, 3).astype(float)

    def of_rows(self, rows: list[Row]) -> Sums:
        """By row and column."""
        topics = self._state.topics()
        place = np.zeros(max(topics) + 1, np.int64)
        place[list(topics)] = range(len(topics))
        homes = place[subjects.leaf_ids(self._state)[self.slots]]
        own = self.sums(np.arange(len(homes)), homes, len(topics))
        whole = own.copy()
        for topic in reversed(topics.values()):
            if topic.parent_id:
                whole[place[topic.parent_id]] += whole[place[topic.topic_id]]
        found = [(own if it.unsorted else whole)[place[it.topic_id]] for it in rows]
        return np.array(found).reshape(len(rows), self._size, 3)

    def figures(self, sums: Sums, overall: Sums) -> Figures:
        """`overall` has the documents of `sums` and all the others."""
        count, total = sums[..., 0], sums[..., 1]
        all_count, all_total = overall[..., 0], overall[..., 1]
        with np.errstate(divide="ignore", invalid="ignore"):
            mean = total / count
            without = (all_total - total) / (all_count - count) - all_total / all_count
            if self._is_share:
                low, high = _wilson(mean, count)
            else:
                reach = _student(count - 1) * self.errors(sums)
                low, high = np.clip([mean - reach, mean + reach], *self._range)
        return Figures(count, mean, np.where(count < all_count, without, 0), low, high)

    def errors(self, sums: Sums) -> Numbers:
        """The standard errors of the means."""
        count, total, squares = np.moveaxis(sums, -1, 0)
        with np.errstate(divide="ignore", invalid="ignore"):
            spread = squares - count * (total / count - self._centre) ** 2
            spread = np.where(spread > _ROUNDING * squares, spread, 0)
            return np.where(count > 1, np.sqrt(spread / (count - 1) / count), np.nan)

    def summary(self, columns: slice = slice(None)) -> v1.MeasureSummary:
        chosen = np.zeros(self._size, bool)
        chosen[columns] = True
        uses = np.bincount(self._text_of[chosen[self._columns]], minlength=len(self._texts))
        missing_count, uses[0] = uses[0], 0
        uses[~np.isnan(self._numbers)] = 0
        commonest = np.argsort(-uses, kind="stable")[:_SHOWN_VALUES]
        overall = self.totals[columns].sum(axis=0)
        [fields] = self.figures(overall, overall).fields()
        del fields["impact"]
        return v1.MeasureSummary(
            name=self._name,
            is_share=self._is_share,
            missing_count=missing_count,
            unreadable_count=uses.sum(),
            unreadable_values=[self._texts[at][:_SHOWN_LENGTH] for at in commonest if uses[at]],
            **fields,
        )


def _parsed(name: str) -> v1.Condition:
    """A bare key has no operator."""
    key, operator, value = (it.strip() for it in _WRITTEN.fullmatch(name).groups(""))  # type: ignore[union-attr]
    if not key:
        message = (
            f"a measure is a metadata key, or a condition such as rating<=2: not {name[:80]!r}"
        )
        raise InvalidArgumentError("INVALID_MEASURE", message)
    return v1.Condition(key=key, operator=operator, value=value)


def _numbers(condition: v1.Condition, texts: list[str]) -> Numbers:
    """For each value of the key; NaN if it gives none."""
    if condition.operator:
        return np.array(conditions.verdicts(condition, texts), float)
    is_number = conditions.NUMBER.fullmatch
    numbers = np.array([float(it) if is_number(it.strip()) else np.nan for it in texts])
    return np.where(np.abs(numbers) <= _LARGEST, numbers, np.nan)


def _student(degrees: Numbers) -> Numbers:
    return np.select([degrees == 1, degrees == 2], _FIRST_TS, np.polyval(_T_SERIES, 1 / degrees))


def _wilson(share: Numbers, count: Numbers) -> Numbers:
    """The interval of a share, which stays honest at 0 and 1."""
    middle = (share * count + _Z**2 / 2) / (count + _Z**2)
    reach = _Z * np.sqrt(share * (1 - share) * count + _Z**2 / 4) / (count + _Z**2)
    return np.clip([middle - reach, middle + reach], 0, 1)
