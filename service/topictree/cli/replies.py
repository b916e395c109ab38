"""Reads titles and summaries from what a language model wrote."""

import json
import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import NamedTuple

import click

from topictree.text.lines import one_line

_LONGEST_TITLE = 60
_LONGEST_SUMMARY = 300
_TAG = r"(?:think(?:ing)?|reasoning|thoughts?|analysis|scratchpad)"
# A server may drop the opening tag, and a reply that was cut short lacks the closing one.
_END_OF_REASONING = re.compile(rf"[<\[]/{_TAG}[>\]]|<\|channel\|>final<\|message\|>", re.IGNORECASE)
_REASONING = re.compile(rf"(?:[<\[]{_TAG}[>\]]|<\|channel\|>analysis).*", re.DOTALL | re.IGNORECASE)
_DECORATION = re.compile(r"^(?:[-#>]+ |(?:title|summary): ?)+|[*`]|</?\w+/?>", re.IGNORECASE)
_ROW = re.compile(r"[|\s]*(?:topic |id:? ?)?#?(\d{1,10}) ?[|:.)] ?(.*)", re.IGNORECASE)
_OBJECT = re.compile(r"\{[^{}]*+\}")


class Suggestion(NamedTuple):
    title: str
    summary: str


def without_reasoning(text: str) -> str:
    return _REASONING.sub("", _END_OF_REASONING.split(text)[-1]).strip()


def suggestions(text: str, ids: Collection[int]) -> dict[int, Suggestion]:
    """From rows of "id | title | summary", or from JSON. A lone topic's needs no id."""
    lines = [it for it in map(_plain, text.splitlines()) if any(map(str.isalnum, it))]
    rows = [*_objects(text), *(row.groups() for row in map(_ROW.match, lines) if row)]
    wanted = {str(it): it for it in ids}
    if len(ids) == 1:  # What only leads up to the title ends with a colon.
        loose = [
            it for it in lines if not it.endswith(":") and not it.startswith(("{", "[", '"id"'))
        ]
        rows += [(*wanted, said) for said in [*(it for _, it in rows), *loose]]
    found: dict[int, Suggestion] = {}
    for topic_id, said in rows:
        title, summary, *_ = map(_plain, [*said.split("|"), ""])
        if topic_id in wanted and any(map(str.isalnum, title)):
            title = one_line(title.strip("\"'“”„«»."), _LONGEST_TITLE)
            found.setdefault(
                wanted[topic_id], Suggestion(title, one_line(summary, _LONGEST_SUMMARY))
            )
    return found


def _objects(text: str) -> Iterator[tuple[str, str]]:
    for written in _OBJECT.findall(text):
        try:
            it = json.loads(written)
        except (ValueError, RecursionError):
            continue
        if isinstance(it.get("title"), str):
            yield str(it.get("id")), f"{it['title']}|{it.get('summary') or ''}"


def _plain(line: str) -> str:
    """Without markup, quotes or control characters."""
    line = " ".join(click.unstyle(line[:1000]).split())
    line = "".join(it for it in line if not unicodedata.category(it).startswith("C"))
    return _DECORATION.sub("", _DECORATION.sub("", line)).strip(" \"'“”„«»")
