"""Writes where a document belongs into an answer, alike for lookup and classifying."""

from collections.abc import Iterable, Mapping

from topictree import v1
from topictree.engine.state.state import Label
from topictree.engine.wire import placement

_Placed = v1.StoredDocument | v1.Classification


def fill(
    result: _Placed,
    path: Iterable[tuple[int, float]],
    themes: Iterable[tuple[int, float]],
    labels: Mapping[int, Label],
    min_probability: float,
) -> None:
    fields = result.PATH_FIELD_NUMBER, path, result.THEMES_FIELD_NUMBER, themes
    result.MergeFromString(placement(*fields, labels, min_probability))
