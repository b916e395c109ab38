"""Edits that the learner would make if it might, each with its evidence."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import NamedTuple

import numpy as np

from topictree import v1
from topictree.engine.queries import subjects
from topictree.engine.queries.documents import stored_documents
from topictree.engine.state.configuration import tokenizer_unavailable
from topictree.engine.state.state import State
from topictree.errors import NotFoundError
from topictree.text import CutUnavailableError
from topictree_core.results import ROOT_ID, Word
from topictree_core.suggesting import Finding, Kind, Sample, survey

_OF_EACH_KIND = 25
_EXAMPLES = 3
_WITNESSES = 10
Reading = Callable[[], AbstractContextManager[State]]


class Found(NamedTuple):
    revision: int
    findings: list[Finding]


def id_of(it: Finding) -> str:
    numbers = {
        Kind.MERGE: sorted((it.topic_id, it.other_id)),
        Kind.SPLIT: [it.topic_id],
        Kind.MOVE: [it.topic_id, it.other_id],
        Kind.CREATE: it.documents[:1],
    }
    return "-".join([it.kind.value, *map(str, numbers[it.kind])])


def dismissal_of(it: Finding) -> str:
    """A missing category has no id that lasts, so it is known by some of its documents."""
    witnesses = it.documents[1:_WITNESSES] if it.kind == Kind.CREATE else []
    return "-".join([id_of(it), *map(str, witnesses)])


def _witnesses(state: State) -> list[list[int]]:
    parts = (it.split("-") for it in state.edits.dismissed)
    return [
        [int(it) for it in numbers[:_WITNESSES] if it.isdecimal() and len(it) < 18]
        for kind, *numbers in parts
        if kind == Kind.CREATE.value
    ]


def _bags_of(state: State, names: list[str]) -> list[bytes]:
    try:
        return list(state.prepared().tokenizer.bags([it.replace("_", " ") for it in names]))
    except CutUnavailableError as error:
        raise tokenizer_unavailable(error) from error


def find(reading: Reading) -> Found:
    """Writes go on during the survey."""
    with reading() as state:
        subjects.require(state, themes=False)
        if state.settings.preset == "paper":  # It cannot be edited.
            return Found(state.revision, [])
        revision, dismissed = state.revision, set(state.edits.dismissed)
        sample = Sample(state.model, _witnesses(state), partial(_bags_of, state))
    return Found(revision, [it for it in survey(sample) if id_of(it) not in dismissed])


def with_id(reading: Reading, suggestion_id: str) -> Finding:
    """A missing category is the one that has the document of its id, typical or no longer."""
    for it in find(reading).findings:
        others = (f"{it.kind.value}-{one}" for one in it.documents if it.kind == Kind.CREATE)
        if suggestion_id == id_of(it) or suggestion_id in others:
            return it
    raise NotFoundError(
        "SUGGESTION_NOT_FOUND",
        f"there is no suggestion {suggestion_id[:80]!r}: it has been decided, or no longer holds",
    )


def slots_of(state: State, *groups: Sequence[int]) -> list[list[int]]:
    """Of a finding's documents, as far as they are still there."""
    sequences = state.model.steering.reverter().sequences()
    slots = np.flatnonzero(np.isin(sequences, [it for group in groups for it in group]))
    found = dict(zip(sequences[slots].tolist(), slots.tolist(), strict=True))
    return [[found[it] for it in group if it in found] for group in groups]


def shown_words(state: State, words: Sequence[str]) -> list[str]:
    return [it.word for it in state.shown_words(Word(word, 0) for word in words)]


def _told(it: Finding, mention: Callable[[int], str], words: str, others: str) -> tuple[str, str]:
    topic, other = mention(it.topic_id), mention(it.other_id)
    match it.kind:
        case Kind.MERGE:
            how = f"{it.figure:.0%} of the time, and a coin would {it.usual:.0%}"
            return f"Merge {topic} into {other}", (
                f"They are one subject: given a document of each, the texts tell which is which"
                f" {how if it.figure > it.usual else 'no better than a coin'}."
            )
        case Kind.SPLIT:
            shared = "less in common than with other topics" if it.usual else "little in common"
            return f"Split {words} off {topic}", (
                f"It has two subjects, {words} and {others}, that have {shared}."
            )
        case Kind.MOVE:
            return f"Move {topic} under {other}", (
                f"It is more like the topics there ({it.figure:z.2f} on a scale of -1 to 1) than"
                f" like its siblings ({it.usual:z.2f})."
            )
    return f"Make a topic for {words} under {other}", (
        f"Your categories cover {it.figure:.0%} of the documents like these, and"
        f" {it.usual:.0%} of all. The nearest is {topic}."
    )


def _described(state: State, it: Finding) -> v1.Suggestion:
    labels = state.topic_labels([it.topic_id, it.other_id])

    def mention(topic_id: int) -> str:
        text, named = labels[topic_id]
        if topic_id == ROOT_ID:
            return "the root"
        return f"“{text}” #{topic_id}" if named else f"{text} #{topic_id}"

    words, others = shown_words(state, it.words), shown_words(state, it.other_words)
    about = (f"({', '.join(some[:3])})" if some else "the rest" for some in (words, others))
    description, evidence = _told(it, mention, *about)
    slots = slots_of(state, it.documents[:_EXAMPLES], it.others[:_EXAMPLES])
    return v1.Suggestion(
        suggestion_id=id_of(it),
        kind=v1.EditKind.Value(f"EDIT_KIND_{it.kind.name}"),
        description=description,
        evidence=evidence,
        topic_id=it.topic_id,
        other_id=it.other_id,
        document_count=it.document_count,
        examples=stored_documents(state, slots[0]),
        other_examples=stored_documents(state, slots[1]),
        words=words,
        other_words=others,
    )


def list_suggestions(reading: Reading) -> v1.ListSuggestionsResponse:
    found, seen = find(reading), Counter[Kind]()
    response = v1.ListSuggestionsResponse(revision=found.revision)
    for it in found.findings:
        seen[it.kind] += 1
        if seen[it.kind] <= _OF_EACH_KIND:
            with reading() as state:
                if {it.topic_id, it.other_id or ROOT_ID} <= state.topic_ids():
                    response.suggestions.append(_described(state, it))
    return response
