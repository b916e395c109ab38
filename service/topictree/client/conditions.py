"""Turns a caller's filter by metadata into the API's conditions."""

import re
from collections.abc import Iterable, Mapping

from topictree import v1
from topictree.errors import InvalidArgumentError

Metadata = Mapping[str, object] | str | Iterable[str]
"""Each key with its value or a list of values, or conditions written as "score<=2"."""

_WRITTEN = re.compile(r"(.*?)(<=|>=|!=|<|>|=)(.*)", re.DOTALL)


def conditions(metadata: Metadata | None) -> list[v1.Condition]:
    if isinstance(metadata, Mapping):
        return [it for key, values in metadata.items() for it in _either(key, values)]
    if metadata is None:
        return []
    return list(map(parse_condition, [metadata] if isinstance(metadata, str) else metadata))


def parse_condition(text: str) -> v1.Condition:
    if not (found := _WRITTEN.fullmatch(text)) or not found[1].strip():
        message = f"write {text[:80]!r} as KEY=VALUE, or with one of != < <= > >="
        raise InvalidArgumentError("INVALID_FILTER", message)
    return _condition(*map(str.strip, found.groups()))


def _either(key: str, values: object) -> list[v1.Condition]:
    many = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    found = [_condition(key, "=", "" if it is None else str(it)) for it in many]
    if isinstance(values, Mapping) or not found:  # No condition would let everything pass.
        raise InvalidArgumentError("INVALID_FILTER", f"give {key!r} a value or a list of values")
    return found


def _condition(key: str, operator: str, value: str) -> v1.Condition:
    try:
        return v1.Condition(key=key, operator=operator, value=value)
    except ValueError as fault:
        raise InvalidArgumentError("INVALID_FILTER", str(fault)) from None
