"""People's edits, each told in a sentence."""

from collections.abc import Sequence

from topictree import v1
from topictree.engine import checks
from topictree.engine.queries import events
from topictree.engine.state.edits import rows_of
from topictree.engine.state.state import State
from topictree.v1.stored_edits_pb2 import StoredEdit
from topictree_core.results import ROOT_ID

_MENTIONED = 3
_SENTENCES = {
    v1.EDIT_KIND_MERGE: "Merged {subjects} into {target}",
    v1.EDIT_KIND_MOVE: "Moved {subjects} under {target}",
    v1.EDIT_KIND_SPLIT: "Split {target} off {subjects}",
    v1.EDIT_KIND_OPEN: "Opened {subjects}",
    v1.EDIT_KIND_LOCK: "Locked {subjects}",
    v1.EDIT_KIND_UNLOCK: "Unlocked {subjects}",
    v1.EDIT_KIND_CREATE: "Made {subjects}",
    v1.EDIT_KIND_TEACH: "Taught {documents} to {target}",
    v1.EDIT_KIND_FORGET: "Left {documents} to the learner",
}
_DISMISSED = {
    "merge": "to merge {subjects}",
    "split": "to split {subjects}",
    "move": "to move {subjects}",
    "create": "of a new topic near {subjects}",
}


def _listed(items: Sequence[str], count: int) -> str:
    more = count - len(shown := items[:_MENTIONED])
    return ", ".join(shown) + (f" and {more:,} more" if more else "")


def _description(stored: StoredEdit, labels: dict[int, str]) -> str:
    edit, changes = stored.edit, {it.id: it for it in stored.subjects}

    def mention(subject_id: int) -> str:
        it = changes.get(subject_id)
        if name := it and (it.before if it.HasField("before") else it.after).name:
            text = f"“{name}”"
        elif subject_id == ROOT_ID and not edit.themes:
            return "the root"
        else:
            text = labels.get(subject_id, "") if edit.kind != v1.EDIT_KIND_NAME else ""
        number = f"theme #{subject_id}" if edit.themes else f"#{subject_id}"
        return f"{text} {number}" if text and not text.startswith("#") else number

    subjects = _listed(list(map(mention, edit.subject_ids[:_MENTIONED])), len(edit.subject_ids))
    if edit.kind == v1.EDIT_KIND_NAME:
        named = [changes[it] for it in edit.subject_ids if it in changes]
        if not (named and named[0].after.name):
            return f"Took the name from {subjects}"
        verb = "Renamed {} to “{}”" if named[0].before.name else "Named {} “{}”"
        return verb.format(subjects, named[0].after.name)
    count = edit.document_count
    ids = [it.decode(errors="replace") for it in stored.document_ids[:_MENTIONED] if it]
    documents = _listed(ids, count) if ids else f"{count:,} document{'s' * (count != 1)}"
    sentence = _SENTENCES.get(edit.kind, "")
    if edit.kind == v1.EDIT_KIND_CREATE and all(it.HasField("before") for it in stored.subjects):
        sentence = "Added to {subjects}"
    elif edit.kind == v1.EDIT_KIND_DISMISS:
        kind = stored.suggestion_id.partition("-")[0]
        sentence = f"Dismissed the suggestion {_DISMISSED.get(kind, 'about {subjects}')}"
    return sentence.format(subjects=subjects, target=mention(edit.target_id), documents=documents)


def described(state: State, edits: Sequence[StoredEdit]) -> list[v1.Edit]:
    labels = {}
    for themes in {it.edit.themes for it in edits}:
        own = (it.edit for it in edits if it.edit.themes == themes)
        ids = {it for edit in own for it in (edit.target_id, *edit.subject_ids[:_MENTIONED])}
        labels[themes] = events.last_labels(state, ids - {0}, themes)
    found = [v1.Edit(description=_description(it, labels[it.edit.themes])) for it in edits]
    for edit, stored in zip(found, edits, strict=True):
        edit.MergeFrom(stored.edit)
    return found


def edit_with_id(state: State, edit_id: int) -> v1.Edit:
    """Of one that is no longer remembered, only the id."""
    stored = state.edits.by_id.get(edit_id)
    return described(state, [stored])[0] if stored else v1.Edit(edit_id=edit_id)


def list_edits(state: State, request: v1.ListEditsRequest) -> v1.ListEditsResponse:
    """A page token is the id of the last edit of the page before."""
    before = checks.page_number(request) or state.edits.last_id + 1
    older = [it for edit_id, it in reversed(state.edits.by_id.items()) if edit_id < before]
    page = list(checks.fitting(described(state, older[: checks.page_size(request)])))
    token = str(page[-1].edit_id) if len(page) < len(older) else ""
    return v1.ListEditsResponse(revision=state.revision, edits=page, next_page_token=token)


def edits_of(state: State, subject_id: int, themes: bool) -> list[v1.Edit]:
    """Those that were about it, changed it, or taught a document away from it. Oldest first."""

    def concerns(stored: StoredEdit) -> bool:
        if stored.document_ids and subject_id in rows_of(stored)["before"]["leaf"]:
            return True
        return any(it.id == subject_id for it in stored.subjects)

    edits = [it for it in state.edits.by_id.values() if it.edit.themes == themes and concerns(it)]
    return described(state, edits)
