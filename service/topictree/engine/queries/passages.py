"""The repeated passages that a collection is ignoring."""

from topictree import v1
from topictree.engine import checks
from topictree.engine.state.state import State


def list_passages(state: State, request: v1.ListPassagesRequest) -> v1.ListPassagesResponse:
    listed = state.passages.listed()
    part, token = checks.page(request, len(listed))
    return v1.ListPassagesResponse(
        revision=state.revision,
        passages=[
            v1.Passage(text=state.configuration.masked(text), recent_count=count)
            for text, count in listed[part]
        ],
        next_page_token=token,
    )
