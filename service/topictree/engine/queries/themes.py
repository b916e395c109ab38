"""The themes of a collection or of one source, and one theme."""

from collections.abc import Sequence

import numpy as np

from topictree import v1
from topictree.engine import checks
from topictree.engine.queries import edits, events, subjects
from topictree.engine.queries.documents import stored_documents
from topictree.engine.state.state import State
from topictree_core.results import Theme

_SOURCE_SAMPLE = 2000


def _themes(state: State, themes: Sequence[Theme], word_count: int) -> list[v1.Theme]:
    labels = state.theme_labels(theme.theme_id for theme in themes)
    return [
        v1.Theme(
            **theme._asdict(),
            label=labels[theme.theme_id][0],
            named=labels[theme.theme_id][1],
            words=state.shown_words(state.model.theme_words(theme.theme_id, word_count)),
        )
        for theme in themes
    ]


def themes_of_source(state: State, source: str, overall: Sequence[Theme]) -> list[Theme]:
    """The source's own proportions if the model has them, or else those of its latest documents."""
    table = state.documents
    number = table.sources.find(source)
    if number < 0 or not overall:
        return []
    if state.settings.themes_by_source and source:
        return state.model.themes(source)
    slots = np.flatnonzero((table.rows["source"] == number) & (table.rows["serial"] > 0))
    slots = slots[table.rows["serial"][slots].argsort()[-_SOURCE_SAMPLE:]]
    rows, theme_ids, shares = state.model.theme_shares(slots)
    words = shares * np.array([state.model.word_count(slot) for slot in slots.tolist()])[rows]
    used, positions = np.unique(theme_ids, return_inverse=True)
    totals = dict(
        zip(used.tolist(), (np.bincount(positions, words) / words.sum()).tolist(), strict=True)
    )
    themes = [Theme(it.theme_id, totals[it.theme_id]) for it in overall if it.theme_id in totals]
    return sorted(themes, key=lambda theme: -theme.share)


def list_themes(state: State, request: v1.ListThemesRequest) -> v1.ListThemesResponse:
    themes = state.model.themes()
    if request.HasField("source"):
        themes = themes_of_source(state, request.source, themes)
    part, token = checks.page(request, len(themes))
    word_count = checks.amount(request, "word_count", subjects.WORDS)
    page = list(checks.fitting(_themes(state, themes[part], word_count)))
    if len(page) < len(themes[part]):
        token = str(part.start + len(page))
    return v1.ListThemesResponse(revision=state.revision, themes=page, next_page_token=token)


def get_theme(state: State, request: v1.GetThemeRequest) -> v1.GetThemeResponse:
    found = subjects.theme_id(state, request.theme_id)
    theme = Theme(found, dict(state.model.themes()).get(found, 0.0))
    typical = state.model.typical_of_theme(
        found, checks.amount(request, "typical_count", subjects.TYPICAL_DOCUMENTS)
    )
    return v1.GetThemeResponse(
        revision=state.revision,
        theme=_themes(state, [theme], checks.amount(request, "word_count", subjects.WORDS))[0],
        typical_documents=stored_documents(state, typical),
        lineage=events.lineage(state, state.theme_history, found),
        edits=edits.edits_of(state, found, themes=True),
    )
