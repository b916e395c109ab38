"""The sources of documents, each with the themes that it favours."""

import heapq

from topictree import v1
from topictree.engine import checks
from topictree.engine.queries.themes import themes_of_source
from topictree.engine.state.state import State

_FAVOURED_THEMES = 5


def list_sources(state: State, request: v1.ListSourcesRequest) -> v1.ListSourcesResponse:
    """A page token is the last name of the page before."""
    sources, size = state.documents.sources, checks.page_size(request)
    names = (sources.name(number) for number, count in enumerate(sources.counts) if count)
    page = heapq.nsmallest(size + 1, (name for name in names if name > request.page_token))
    overall = state.model.themes()
    usual = dict(overall)
    labels = state.theme_labels(usual)

    def described(name: str) -> v1.Source:
        source = v1.Source(source=name, document_count=sources.counts[sources.find(name)])
        own = themes_of_source(state, name, overall)
        favoured = [theme for theme in own if theme.share > usual.get(theme.theme_id, 1.0)]
        favoured.sort(key=lambda theme: usual[theme.theme_id] - theme.share)
        for found, share in favoured[:_FAVOURED_THEMES]:
            source.themes.add(
                theme_id=found, label=labels[found][0], share=share, overall_share=usual[found]
            )
        return source

    listed = list(checks.fitting(map(described, page[:size])))
    token = listed[-1].source if len(listed) < len(page) else ""
    return v1.ListSourcesResponse(revision=state.revision, sources=listed, next_page_token=token)
