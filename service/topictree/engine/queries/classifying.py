"""Where documents would go, without learning them."""

from topictree import v1
from topictree.engine import checks, paths
from topictree.engine.ingest.intake import Batch
from topictree.engine.state.state import State
from topictree_core.results import Classification


class Classified:
    """The core's answers, taken under the lock so that the message can be built outside it."""

    def __init__(self, state: State, request: v1.ClassifyRequest, batch: Batch) -> None:
        self._request = request
        self._batch = batch
        self._min_probability = checks.probability(request.min_probability)
        self._revision = state.revision
        documents = [record.for_models() for record in batch.records]
        self._answers = state.model.classify(documents, min(request.path_count or 3, 10))
        self._labels = state.topic_labels(
            step.topic_id for answer in self._answers for path in answer.paths for step in path
        )

    def response(self) -> v1.ClassifyResponse:
        response = v1.ClassifyResponse(revision=self._revision)
        answers, errors = iter(self._answers), self._batch.errors
        for position, document in enumerate(self._request.documents):
            if position in errors:
                response.results.add(id=document.id, error=errors[position])
            else:
                self._describe(response.results.add(id=document.id), next(answers))
        return response

    def _describe(self, result: v1.Classification, answer: Classification) -> None:
        result.novelty = answer.novelty
        result.word_count, result.known_word_count = answer.total_words, answer.known_words
        ranked = [path for path in answer.paths if path]
        paths.fill(
            result, ranked[0] if ranked else (), answer.themes, self._labels, self._min_probability
        )
        for path in ranked:
            add_step = result.paths.add().steps.add
            for topic_id, probability in path:
                label, named = self._labels[topic_id]
                add_step(topic_id=topic_id, label=label, probability=probability, named=named)
