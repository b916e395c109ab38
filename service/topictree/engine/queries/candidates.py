"""The stored documents that a new topic would take."""

from collections.abc import Sequence

from topictree import v1
from topictree.engine import checks
from topictree.engine.ingest.intake import Batch
from topictree.engine.ingest.steering import nonsense
from topictree.engine.queries import subjects
from topictree.engine.queries.documents import not_found, stored_documents
from topictree.engine.queries.listing import Filter
from topictree.engine.queries.search_summary import as_listing
from topictree.engine.state.examples import examples_of
from topictree.engine.state.state import State
from topictree.v1.stored_pb2 import LoggedTopic
from topictree_core.candidates import MOST_FOUND, Candidates, Found

_MOST_TOPICS = 20
_NOTHING = Found([], [], [])


def worth_seeking(topics: Sequence[v1.NewTopic]) -> list[bool]:
    """Not for the topics of a taxonomy, nor for one that only leads to others, unless it asks."""
    above = {(it.parent_id, *it.names[:end]) for it in topics for end in range(len(it.names))}
    asks = [bool(it.accept or it.reject or it.HasField("search") or it.take_held) for it in topics]
    if sum(asks) > _MOST_TOPICS:
        raise nonsense(f"at most {_MOST_TOPICS} topics of one call can name documents or a search")
    return [
        asked or (len(topics) <= _MOST_TOPICS and (it.parent_id, *it.names) not in above)
        for it, asked in zip(topics, asks, strict=True)
    ]


def listing_for(topic: v1.NewTopic, collection: str, min_revision: int) -> v1.ListDocumentsRequest:
    listed = as_listing(topic.search) if topic.HasField("search") else v1.ListDocumentsRequest()
    listed.collection, listed.min_revision = collection, min_revision
    return listed


class Survey:
    """`listed` is from `listing_for`, and `sent` is its meaning as it was read."""

    def __init__(
        self,
        state: State,
        topic: v1.NewTopic,
        logged: LoggedTopic,
        listed: v1.ListDocumentsRequest,
        sent: Batch | None,
    ) -> None:
        self._state, self._topic, self._logged = state, topic, logged
        self._accepted, self._rejected = self._slots(topic.accept), self._slots(topic.reject)
        if set(self._accepted) & set(self._rejected):
            raise nonsense("a document cannot be both accepted and rejected")
        self._found, self._held = _NOTHING, set[int]()
        # Without a tree or the parent, it is for the entry to be refused.
        if state.settings.tree and logged.parent_id in state.topics() and len(state.documents):
            hits = None
            if topic.HasField("search"):
                hits = state.documents.by_arrival(
                    Filter(state, listed, sent).all_passing()
                ).tolist()
            self._seek(hits)

    def _slots(self, ids: Sequence[str]) -> list[int]:
        if len(ids) > MOST_FOUND:
            raise nonsense(f"at most {MOST_FOUND:,} documents can be accepted or rejected at once")
        slots = {it: self._state.documents.find(it.encode()) for it in ids}
        for document_id, slot in slots.items():
            if slot < 0:
                raise not_found(document_id)
        return list(slots.values())

    def _seek(self, hits: list[int] | None) -> None:
        state, model, logged = self._state, self._state.model, self._logged
        names = model.steering.respelled(logged.names, logged.parent_id)
        own_id = model.steering.find(names, logged.parent_id)
        seeds, rejected = examples_of(logged), self._rejected
        if own_id:
            if len(seeds) < 2 and not (self._accepted or rejected or hits or self._topic.take_held):
                return
            seeds[:1] = [it for topic_id, it in model.steering.examples() if topic_id == own_id]
            if earlier := model.routing.hints().get(own_id):
                still = {*earlier.rejected, *rejected} - set(self._accepted)
                rejected = sorted(still, key=state.documents.serial_of)
        if hits is not None and len(hits) > MOST_FOUND:
            raise nonsense(f"the search finds {len(hits):,} documents, of {MOST_FOUND:,} at most")
        answered = {*self._accepted, *rejected}
        hits = hits and [it for it in hits if it not in answered]
        members = self._accepted + (hits or [])
        if not (members or any(it.bag or it.vector for it in seeds)):
            return
        live = state.documents.by_arrival(state.documents.live_slots())
        found = Candidates(model, live, seeds, members, rejected).find()
        if hits is not None:
            found = Found(hits, [], found.left)
        homes, own = (
            subjects.leaf_ids(state),
            set(subjects.subtree(state, own_id) if own_id else ()),
        )
        self._found = Found(*([it for it in some if homes[it] not in own] for some in found))
        near = self._found.inside + self._found.outside
        self._held = {it for it in near if model.routing.is_held(it, own_id or logged.parent_id)}

    def log(self) -> None:
        """Adds what was found to the topic's part of the entry."""
        inside, logged, id_of = self._found.inside, self._logged, self._state.documents.id_of
        taken = [it for it in inside if it in self._held and self._topic.take_held]
        logged.accept.extend(map(id_of, self._accepted + taken))
        logged.brought.extend(id_of(it) for it in inside if it not in self._held)
        logged.left.extend(map(id_of, self._found.left))
        logged.reject.extend(map(id_of, self._rejected))

    def response(self, request: v1.FindCandidatesRequest) -> v1.FindCandidatesResponse:
        state, inside = self._state, self._found.inside
        subjects.require(state, themes=False)
        subjects.topic_id(state, self._logged.parent_id)
        held = 0 if self._topic.take_held else len(self._held.intersection(inside))
        response = v1.FindCandidatesResponse(
            revision=state.revision,
            document_count=len(self._accepted) + len(inside) - held,
            held_count=held,
        )
        best = [(it, True) for it in inside[: min(request.page_size or 20, 1000)]]
        near = [] if self._topic.HasField("search") else self._found.borderline()
        for pairs, listed in (best, response.candidates), (near, response.borderline):
            documents = checks.fitting(stored_documents(state, [slot for slot, _ in pairs]))
            for (slot, found), document in zip(pairs, documents, strict=False):
                listed.add(document=document, found=found, held=slot in self._held)
        return response
