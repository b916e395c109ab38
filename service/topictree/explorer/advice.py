"""What a collection would make of a previewed file, and what suits a new one."""

from statistics import median
from typing import Any

from topictree import v1
from topictree.explorer.columns import Roles
from topictree.explorer.preview import SHOWN_LENGTH
from topictree.text.language_hint import languages_in
from topictree.text.markup import readable
from topictree_core import MAX_DEPTH


def advised(preview: dict[str, Any], settings: v1.Settings | None) -> dict[str, Any]:
    """A new collection has no settings."""
    answer: dict[str, Any] = preview | {"is_new": settings is None}
    texts = list(map(readable, answer.pop("texts", ())))
    for document, text in zip(answer.get("documents", ()), texts, strict=False):
        document["excerpt"] = text[:SHOWN_LENGTH]
    if misfit := _misfit(answer["roles"], settings):
        answer["error"] = misfit
    if settings is None and texts:
        answer["languages"] = languages_in(texts)
        answer["usual_length"] = median(map(len, texts))
    return answer


def _misfit(roles: Roles, settings: v1.Settings | None) -> str:
    """Why the collection would refuse every row, or ""."""
    if settings is not None and settings.dimensions and not settings.embed:
        return "this collection needs a vector with each text: use topictree ingest"
    levels = len(roles.get("teach", []))
    if levels and settings is not None and (not settings.tree or settings.preset == "paper"):
        return "this collection cannot be taught: keep the categories for filters instead"
    if levels > (room := (MAX_DEPTH if settings is None else settings.depth) - 1):
        return (
            f"this collection has room for {room} level{'s' * (room > 1)} of categories, and "
            f"{levels} are chosen: keep the lowest for filters instead"
        )
    return ""
