"""What a request asks of documents' metadata. Every question that filters by it asks here."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Protocol

import numpy as np

from topictree import v1
from topictree.engine.state.documents import DocumentTable, Slots
from topictree.errors import InvalidArgumentError

_MOST_KEYS = 100
NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d{1,4})?", re.ASCII)
_BETWEEN_ITEMS = re.compile(r"[;|]|(?<!\d),|,(?!\d)")  # Not within 1,000 or 4,5.
_QUOTED_ITEM = re.compile(r"""\s*("[^"]*"|'[^']*'|[^,]+)""")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_EPOCH, _MICROSECOND = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)
_DAY = timedelta(days=1) // _MICROSECOND
# A place on the line is a value and a side of it, so that < and <= are one comparison.
_BEFORE, _AT, _AFTER = -1, 0, 1
_SIDES = {"<": _BEFORE, "<=": _AFTER, ">": _AFTER, ">=": _BEFORE}


class _Request(Protocol):
    @property
    def metadata(self) -> Mapping[str, str]: ...
    @property
    def conditions(self) -> Iterable[v1.Condition]: ...


class Conditions:
    """False if there are none."""

    def __init__(self, request: _Request) -> None:
        self._keys: dict[str, _Allowed] = defaultdict(_Allowed)
        for key, value in request.metadata.items():
            self._keys[key].add(v1.Condition(key=key, value=value))
        for condition in request.conditions:
            self._keys[condition.key].add(condition)
        if len(self._keys) > _MOST_KEYS:
            raise InvalidArgumentError("INVALID_FILTER", f"a filter can have {_MOST_KEYS} keys")

    def __bool__(self) -> bool:
        return bool(self._keys)

    def passing(self, table: DocumentTable, slots: Slots) -> Slots:
        for key, allowed in self._keys.items():
            values, value_of = table.column(slots, key)
            slots = slots[np.array(list(map(allowed.has, values)))[value_of]]
        return slots


def verdicts(condition: v1.Condition, values: list[str]) -> list[bool | None]:
    """Whether each passes. None for one that cannot be compared with the condition's bound."""
    allowed = _Allowed()
    allowed.add(condition)
    return list(map(allowed.in_range if condition.operator in _SIDES else allowed.has, values))


class _Allowed:
    """The values of one key: those that are named or in the range, less those ruled out."""

    def __init__(self) -> None:
        self._named: set[str] = set()
        self._ruled_out: set[str] = set()
        self._of_times: bool | None = None  # None while there is no range.
        self._low, self._high = (Decimal("-inf"), _AT), (Decimal("inf"), _AT)

    def add(self, condition: v1.Condition) -> None:
        if condition.operator in ("", "="):
            self._named.add(condition.value)
        elif condition.operator == "!=":
            self._ruled_out.add(condition.value)
        elif condition.operator in _SIDES:
            self._narrow(condition)
        else:
            raise _refusal(condition, "the operators are = != < <= > and >=")

    def _narrow(self, condition: v1.Condition) -> None:
        side, moment = _SIDES[condition.operator], _moment(condition.value)
        if (bound := _number(condition.value) if moment is None else moment) is None:
            raise _refusal(condition, "only a number, or a date such as 2024-03-31, is compared")
        if self._of_times == (moment is None):
            raise _refusal(condition, "one key cannot be compared with a number and with a date")
        self._of_times = moment is not None
        if side == _AFTER and _DATE.fullmatch(condition.value):
            bound, side = bound + _DAY, _BEFORE
        if condition.operator.startswith("<"):
            self._high = min(self._high, (bound, side))
        else:
            self._low = max(self._low, (bound, side))
        if self._low >= self._high:
            raise _refusal(condition, "the bounds of a key make one range, and this one is empty")

    def has(self, value: str) -> bool:
        items = {value, *list_items(value)} if self._named or self._ruled_out else set()
        if items & self._ruled_out:
            return False
        if items & self._named:
            return True
        if self._of_times is None:
            return not self._named
        return bool(self.in_range(value))

    def in_range(self, value: str) -> bool | None:
        place = _moment(value) if self._of_times else _number(value)
        return None if place is None else self._low < (place, _AT) < self._high


def list_items(value: str) -> list[str]:
    """Those of a list in JSON, or with commas, semicolons or bars between. Otherwise the value."""
    if value.startswith("[") and value.endswith("]"):
        return [it.strip(" \"'") for it in _QUOTED_ITEM.findall(value[1:-1]) if it.strip()]
    return [it.strip() for it in _BETWEEN_ITEMS.split(value) if it.strip()]


def _number(text: str) -> Decimal | None:
    """Exact, since a float would take two long order numbers for one."""
    return Decimal(text) if NUMBER.fullmatch(text.strip()) else None


def _moment(text: str) -> Decimal | None:
    if not _DATE.match(text):
        return None
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        return None
    return Decimal((time.replace(tzinfo=time.tzinfo or UTC) - _EPOCH) // _MICROSECOND)


def _refusal(condition: v1.Condition, cause: str) -> InvalidArgumentError:
    written = f"{condition.key[:80]}{condition.operator[:8]}{condition.value[:80]}"
    return InvalidArgumentError("INVALID_FILTER", f"cannot filter by {written!r}: {cause}")
