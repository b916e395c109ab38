"""Where documents would go, without learning them."""

from collections.abc import Callable, Sequence

from topictree import v1
from topictree.engine import checks, paths
from topictree.engine.ingest.intake import Batch, read_questions
from topictree.engine.ingest.vectors import Embed
from topictree.engine.options import Limits
from topictree.engine.queries import subjects
from topictree.engine.queries.mixtures import path_shares
from topictree.engine.queries.sentences import Sentences
from topictree.engine.state.configuration import Configuration
from topictree.engine.state.cues import cues_of
from topictree.engine.state.passages import without_passages
from topictree.engine.state.state import State
from topictree.passages import Text
from topictree.text import markup
from topictree_core.results import Classification, Part

_SPAN_EXCERPT = 200


def read_sentences(request: v1.ClassifyRequest, configuration: Configuration) -> list[Sentences]:
    """Of each document, if a mixture is asked for."""
    asked = request.documents if request.mixture else ()
    return [Sentences(document.text, configuration.tokenizer) for document in asked]


def classify(
    state: State, request: v1.ClassifyRequest, limits: Limits, embed: Embed
) -> v1.ClassifyResponse:
    """All of it, on a state that is held still."""
    batch = read_questions(request.documents, state.prepared(), limits, embed)
    batch.records = without_passages(state, batch.records)
    texts = read_sentences(request, state.prepared())
    return Classified(state, request, batch, texts).response()


class Classified:
    """The core's answers, taken under the lock so that the message can be built outside it."""

    def __init__(
        self, state: State, request: v1.ClassifyRequest, batch: Batch, texts: Sequence[Sentences]
    ) -> None:
        self._request = request
        self._batch = batch
        self._masked = state.configuration.masked
        self._min_probability = checks.probability(request.min_probability)
        self._revision = state.revision
        documents = [record.for_models() for record in batch.records]
        cues = [cues_of(state, it.details) for it in batch.records] if state.model.has_cues else ()
        self._answers = state.model.classify(documents, min(request.path_count or 3, 10), cues)
        self._labels = state.topic_labels(
            step.topic_id for answer in self._answers for path in answer.paths for step in path
        )
        self._mixtures = _mixtures(state, batch, self._answers, texts) if request.mixture else []

    def response(self) -> v1.ClassifyResponse:
        response = v1.ClassifyResponse(revision=self._revision)
        answers, errors = iter(self._answers), self._batch.errors
        mixtures = iter(self._mixtures)
        for position, document in enumerate(self._request.documents):
            if position in errors:
                response.results.add(id=document.id, error=errors[position])
                continue
            result = response.results.add(id=document.id)
            self._describe(result, next(answers))
            if self._request.mixture:
                result.mixture.extend(_with_spans(*next(mixtures), self._masked))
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


def _mixtures(
    state: State, batch: Batch, answers: Sequence[Classification], texts: Sequence[Sentences]
) -> list[tuple[list[v1.PathShare], list[Part], Sentences]]:
    subjects.require(state, themes=False)
    texts = [it for position, it in enumerate(texts) if position not in batch.errors]
    documents, openers = [], []
    for record, sentences in zip(batch.records, texts, strict=True):
        outlined = Text.of(record.outline, record.stemmed_outline, b"")
        if record.outline and (found := state.passages.find(outlined)):
            sentences.leave_out(outlined.words, found.ignored)
        documents.append(record.for_models())
        openers.append(sentences.openers(record.bag))
    mixtures = state.model.mixtures_of(documents, answers, openers)
    return list(zip(path_shares(state, mixtures), mixtures, texts, strict=True))


def _with_spans(
    shares: list[v1.PathShare],
    parts: list[Part],
    sentences: Sentences,
    masked: Callable[[str], str],
) -> list[v1.PathShare]:
    by_id = {share.topic_id: share for share in shares}
    for topic_id, start, end in sentences.spans(parts):
        shown = markup.excerpt(masked(sentences.text[start:end]), _SPAN_EXCERPT)
        by_id[topic_id].spans.add(start=start, end=end, excerpt=shown)
    return shares
