"""How often the taught topics are right, and which tags are probably wrong."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topictree import v1
from topictree.engine import checks
from topictree.engine.queries import subjects
from topictree.engine.queries.documents import stored_documents
from topictree.engine.state.state import State
from topictree.errors import InvalidArgumentError
from topictree_core import Model
from topictree_core.results import ROOT_ID
from topictree_core.routing import most_doubtful
from topictree_core.sections import Sections

_MOST_EXAMINED = 50_000
_WIDEST_MARGIN, _FEWEST_TAGS = 0.05, 20
_CONFUSIONS, _EXAMPLES = 20, 3
_THRESHOLDS = 0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99
_NINETEEN_IN_TWENTY, _NINE_IN_TEN = 1.96, 1.28  # Standard errors: on both sides, and on one.


def _least_share(hits: int, count: int, errors: float) -> float:
    """The lower end of Wilson's interval."""
    if not count:
        return 0
    spread = errors * math.sqrt(hits * (count - hits) / count + errors**2 / 4)
    return (hits + errors**2 / 2 - spread) / (count + errors**2)


class Evaluation:
    """Takes a copy under the lock, examines that without it, and looks up documents under it."""

    def __init__(self, state: State, request: v1.EvaluateRequest) -> None:
        if not 0 <= request.precision < 1:
            message = f"the precision must be a share below 1, such as 0.95: {request.precision:g}"
            raise InvalidArgumentError("INVALID_PROBABILITY", message)
        subjects.require(state, themes=False)
        top = subjects.topic_id(state, request.topic_id or ROOT_ID)
        self._listed = list(subjects.subtree(state, top))
        self._count = min(request.page_size or 20, 1000)
        self._response = v1.EvaluateResponse(
            revision=state.revision, precision=request.precision or 0.95
        )
        self._names = _taught_names(state)
        self._sections = state.model.save_tree() if self._names else []
        self._serials = state.documents.rows["serial"].copy()
        self._found: NDArray[np.void] | None = None

    def examine(self) -> None:
        response = self._response
        response.margin, response.too_few = 1, True
        if not self._sections:
            return
        model, self._sections = Model.load(Sections(self._sections), threads=1), []
        found, response.tag_count = model.routing.examine(_MOST_EXAMINED)
        if not len(found):
            return
        self._found, response.examined_count = found, len(found)
        right = found["tag_id"] == found["placed_id"]
        hits, count = int(right.sum()), len(found)
        response.accuracy = hits / count
        response.margin = max(
            it / count - _least_share(it, count, _NINETEEN_IN_TWENTY) for it in (hits, count - hits)
        )
        response.too_few = response.margin > _WIDEST_MARGIN
        self._score_categories(found, right)
        self._try_thresholds(
            np.where(found["placed_id"] == ROOT_ID, -1, found["probability"]), right
        )

    def _score_categories(self, found: NDArray[np.void], right: NDArray[np.bool_]) -> None:
        tags, placed, hits = (
            Counter(ids.tolist())
            for ids in (found["tag_id"], found["placed_id"], found["tag_id"][right])
        )
        mistakes = {it: tags[it] + placed[it] - 2 * hits[it] for it in (tags | placed)}
        for topic_id in sorted(mistakes.keys() - {ROOT_ID}, key=lambda it: (-mistakes[it], it)):
            self._response.categories.add(
                topic_id=topic_id,
                name=self._names[topic_id],
                tag_count=tags[topic_id],
                placed_count=placed[topic_id],
                precision=hits[topic_id] / placed[topic_id] if placed[topic_id] else None,
                recall=hits[topic_id] / tags[topic_id] if tags[topic_id] else None,
                too_few=tags[topic_id] < _FEWEST_TAGS,
            )

    def _try_thresholds(self, probabilities: NDArray[np.float64], right: NDArray[np.bool_]) -> None:
        response = self._response
        for least in (step / 100 for step in range(100)):
            routed = right[probabilities >= least]
            hits, count = int(routed.sum()), len(routed)
            threshold = v1.Threshold(
                min_probability=least,
                routed=count / len(right),
                precision=hits / count if count else None,
            )
            if least in _THRESHOLDS:
                response.thresholds.append(threshold)
            reaches = _least_share(hits, count, _NINE_IN_TEN) >= response.precision
            if reaches and not response.HasField("threshold"):
                response.threshold.CopyFrom(threshold)

    def response(self, state: State) -> v1.EvaluateResponse:
        """A document that has gone since is counted, and not shown."""
        response, found = self._response, self._found
        if found is None:
            return response
        wrong = found[found["tag_id"] != found["placed_id"]]
        pairs = Counter(wrong[["tag_id", "placed_id"]].tolist())
        for (tag_id, placed_id), count in pairs.most_common(_CONFUSIONS):
            some = wrong[(wrong["tag_id"] == tag_id) & (wrong["placed_id"] == placed_id)]
            slots = self._still_there(state, some)["slot"][:_EXAMPLES].tolist()
            response.confusions.add(
                **self._pair(tag_id, placed_id),
                document_count=count,
                examples=_briefly(stored_documents(state, slots)),
            )
        doubtful = found[most_doubtful(found)]
        doubtful = doubtful[np.isin(doubtful["tag_id"], self._listed)]
        response.doubtful_count = len(doubtful)
        shown = self._still_there(state, doubtful)[: self._count]
        documents = checks.fitting(stored_documents(state, shown["slot"].tolist()))
        for it, document in zip(shown, documents, strict=False):
            pair = self._pair(int(it["tag_id"]), int(it["placed_id"]))
            response.doubtful.add(document=document, **pair, probability=it["probability"])
        return response

    def _pair(self, tag_id: int, placed_id: int) -> dict[str, Any]:
        return {
            "tag_id": tag_id,
            "tag": self._names[tag_id],
            "placed_id": 0 if placed_id == ROOT_ID else placed_id,
            "placed": self._names.get(placed_id, ""),
        }

    def _still_there(self, state: State, found: NDArray[np.void]) -> NDArray[np.void]:
        serials = state.documents.rows["serial"]
        found = found[found["slot"] < len(serials)]
        return np.compress(serials[found["slot"]] == self._serials[found["slot"]], found)


def _briefly(documents: list[v1.StoredDocument]) -> Iterable[v1.StoredDocument]:
    for document in documents:
        document.ClearField("metadata")
    return documents


def _taught_names(state: State) -> dict[int, str]:
    """Of the taught topics and of those below them, each after the names above it."""
    topics, names = state.topics(), dict[int, str]()
    inside = set[int]()
    for it in topics.values():
        inside.update([it.topic_id] if it.taught or it.parent_id in inside else [])
    for topic_id in filter(inside.__contains__, topics):
        own = state.model.steering.name(topic_id) or f"#{topic_id}"
        names[topic_id] = " > ".join(filter(None, [names.get(topics[topic_id].parent_id), own]))
    return names
