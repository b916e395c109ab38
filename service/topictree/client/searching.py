"""The options that both ways to search take."""

from collections.abc import Iterable
from typing import Any, TypedDict

from topictree.client.conditions import Metadata, conditions
from topictree.client.documents import Time, moment


class SearchOptions(TypedDict, total=False):
    by_meaning: bool
    min_similarity: float | None
    vector: Iterable[float] | None
    """The query's, for a collection that takes your own."""
    topic_id: int
    unsorted: bool
    theme_id: int
    start_time: Time | None
    end_time: Time | None
    source: str | None
    metadata: Metadata | None
    word: str
    min_probability: float
    min_revision: int
    mixture: bool
    snippets: bool
    text: bool


def search_fields(options: SearchOptions) -> dict[str, Any]:
    """Those of the request."""
    if unknown := options.keys() - SearchOptions.__optional_keys__:
        raise TypeError(f"a search has no option {min(unknown)!r}")
    fields: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    fields["conditions"] = conditions(fields.pop("metadata", None))
    fields["vector"] = list(map(float, fields.get("vector", ())))
    for name in fields.keys() & {"start_time", "end_time"}:
        fields[name] = moment(fields[name])
    return fields
