"""Writes where a document belongs into an answer, alike for ingest, lookup and classifying."""

from collections.abc import Iterable, Mapping

from topictree import v1
from topictree.engine.state.state import Label

_Placed = v1.IngestResult | v1.StoredDocument | v1.Classification


def fill(
    result: _Placed,
    path: Iterable[tuple[int, float]],
    themes: Iterable[tuple[int, float]],
    labels: Mapping[int, Label],
    min_probability: float,
) -> None:
    add_step, add_theme = result.path.add, result.themes.add
    for topic_id, probability in path:
        if not topic_id or (probability < min_probability and result.path):
            break
        label, named = labels[topic_id]
        add_step(topic_id=topic_id, label=label, probability=probability, named=named)
    for theme_id, share in themes:
        add_theme(theme_id=theme_id, share=share)
