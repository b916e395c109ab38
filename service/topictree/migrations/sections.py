"""How the sections of older snapshots become today's.

A new section or field needs nothing here, since it has a default. Add a step when a field is
dropped, renamed or given another meaning, or a section is dropped:

    "some.section": [renamed(old="new"), without("obsolete")],
    "other.section": [dropped],

A section's version is one more than the number of its steps. So a released step is never changed
or removed, and the name of a dropped section is never used again.
"""

from collections.abc import Callable
from typing import Any

Step = Callable[[dict[str, Any]], dict[str, Any] | None]
"""From the fields of one version to those of the next, or to None if the section is gone."""


def renamed(**names: str) -> Step:
    return lambda fields: {names.get(name, name): value for name, value in fields.items()}


def without(*names: str) -> Step:
    return lambda fields: {name: value for name, value in fields.items() if name not in names}


def dropped(fields: dict[str, Any]) -> None:
    return None


def _with_title_lengths(fields: dict[str, Any]) -> dict[str, Any]:
    """Each item is its size and, unless that is 0, a source and the rest of a document."""
    items, widened, at = fields.get("items"), bytearray(), 0
    if not isinstance(items, bytes):
        return fields
    while at < len(items):
        size = int.from_bytes(items[at : at + 4], "little")
        item = items[at + 4 : at + 4 + size]
        item = item and item[:4] + bytes(4) + item[4:]
        widened += len(item).to_bytes(4, "little") + item
        at += 4 + size
    return {**fields, "items": bytes(widened)}


STEPS: dict[str, list[Step]] = {
    "tree.accounts": [without("bins"), dropped],
    "tree.examples": [_with_title_lengths],
    "tree.schedule": [renamed(looks_owed="examinations_due", haste="turmoil"), dropped],
    **{f"tree.{name}": [dropped] for name in ("clarities", "fits", "profiles", "sweep", "votes")},
}


def version_of(section: str) -> int:
    return len(STEPS.get(section, ())) + 1


def migrate(section: str, version: int, fields: dict[str, Any]) -> dict[str, Any] | None:
    for step in STEPS.get(section, [])[version - 1 :]:
        if (migrated := step(fields)) is None:
            return None
        fields = migrated
    return fields
