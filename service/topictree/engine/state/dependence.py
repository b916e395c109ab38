"""Which later edits build on an edit, so that it cannot be taken back before them."""

import numpy as np
from numpy.typing import NDArray

from topictree import v1
from topictree.engine.state.edits import rows_of
from topictree.engine.state.state import State
from topictree.v1.stored_edits_pb2 import StoredEdit, SubjectChange

LESSONS = v1.EDIT_KIND_TEACH, v1.EDIT_KIND_FORGET
_USE_MADE_TOPICS = v1.EDIT_KIND_MERGE, v1.EDIT_KIND_SPLIT, v1.EDIT_KIND_CREATE


def changed(it: SubjectChange) -> set[str]:
    """What an edit changed about a topic or theme."""
    if not (it.HasField("before") and it.HasField("after")):
        return {"place", "name", "lock", "examples", "born" if it.HasField("after") else "gone"}
    old, new = it.before, it.after
    differences = {
        "place": old.line[-1:] != new.line[-1:],
        "name": (old.name, old.made) != (new.name, new.made),
        "made": old.made != new.made,
        "lock": old.locked != new.locked,
        "examples": (old.examples, old.hints) != (new.examples, new.hints),
    }
    return {name for name, differs in differences.items() if differs}


def present_rows(state: State, stored: StoredEdit) -> NDArray[np.void]:
    """Those of the documents that are still there, each with its present slot."""
    rows = rows_of(stored).copy()
    if not (len(rows) and state.settings.tree):
        return rows[:0]
    if stored.document_ids:
        rows["slot"] = [state.documents.find(it) if it else -1 for it in stored.document_ids]
        return rows[rows["slot"] >= 0]
    sequences = state.model.steering.reverter().sequences()
    return rows[
        np.isin(rows["slot"], np.flatnonzero((sequences > 0) & (sequences <= stored.arrivals)))
    ]


def _builds_on_subjects(later: StoredEdit, earlier: StoredEdit) -> bool:
    theirs = {it.id: changed(it) for it in later.subjects}
    used = {
        *theirs,
        *(above for it in later.subjects for above in (*it.before.line, *it.after.line)),
    }
    for it in earlier.subjects:
        own, other = changed(it), theirs.get(it.id, set())
        if own & other or ("gone" in other and earlier.edit.kind != v1.EDIT_KIND_DISMISS):
            return True
        if it.id in used and (
            "born" in own or ("made" in own and later.edit.kind in _USE_MADE_TOPICS)
        ):
            return True
        if "place" in own and any("place" in theirs.get(above, ()) for above in it.before.line):
            return True
    return False


def dependants(state: State, stored: StoredEdit) -> list[int]:
    """Their ids, newest first. A correction stands by itself when a larger edit is taken back."""
    slots, found = present_rows(state, stored)["slot"], []
    for later in reversed(state.edits.standing(after=stored.edit.edit_id)):
        if later.edit.themes != stored.edit.themes or later.edit.kind == v1.EDIT_KIND_DISMISS:
            continue
        may_share = len(slots) and (stored.edit.kind in LESSONS or later.edit.kind not in LESSONS)
        if _builds_on_subjects(later, stored) or (
            may_share and np.isin(present_rows(state, later)["slot"], slots).any()
        ):
            found.append(later.edit.edit_id)
    return found
