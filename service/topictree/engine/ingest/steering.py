"""From a person's request to teach or edit, to its entry of the log and back."""

from topictree import errors, v1
from topictree.engine import checks
from topictree.engine.ingest import intake
from topictree.engine.ingest.vectors import Embed
from topictree.engine.options import Limits
from topictree.engine.state.configuration import Configuration, tokenizer_unavailable
from topictree.engine.state.examples import MAX_EXAMPLES
from topictree.engine.state.state import State
from topictree.engine.text_length import limited
from topictree.errors import InvalidArgumentError
from topictree.text import CutUnavailableError
from topictree.v1.stored_pb2 import LoggedTopics, StoredOutcome
from topictree_core import MAX_WORD_BYTES, unpack_bag
from topictree_core.results import ROOT_ID
from topictree_core.steering import MAX_MADE_TOPICS


def nonsense(message: str) -> InvalidArgumentError:
    return InvalidArgumentError("INVALID_EDIT", message)


def accepted(outcome: StoredOutcome) -> StoredOutcome:
    """Raises the refusal, if applying the entry came to one."""
    if outcome.HasField("refusal"):
        refusal = outcome.refusal
        key = "edit_ids" if refusal.reason == "LATER_EDITS" else "successor_id"
        details = {key: ",".join(map(str, outcome.ids))} if outcome.ids else {}
        raise errors.rebuild(refusal.code, refusal.reason, refusal.message, details)
    return outcome


def read_topics(
    request: v1.CreateTopicsRequest, configuration: Configuration, limits: Limits, embed: Embed
) -> LoggedTopics:
    """A topic's name and each of its words is an example by itself, since each may come alone."""
    if len(request.topics) > MAX_MADE_TOPICS:
        raise nonsense(f"a collection can have at most {MAX_MADE_TOPICS:,} taught topics")
    logged = LoggedTopics()
    for topic in request.topics:
        names, given = list(map(checks.label, topic.names)), [*topic.words, *topic.examples]
        if len(given) > MAX_EXAMPLES:
            raise nonsense(f"a topic can have at most {MAX_EXAMPLES} words and examples")
        texts = [v1.Document(text=text) for text in [*names[-1:], *given]]
        batch = intake.read_questions(texts, configuration, limits, embed)
        for error in batch.errors.values():
            raise errors.rebuild(error.code, error.reason, error.message)
        for text, record in zip(given, batch.records[len(texts) - len(given) :], strict=True):
            if not (record.bag or record.vector):
                raise nonsense(f"{text[:80]!r} has no word that this collection counts")
        logged.topics.add(
            parent_id=topic.parent_id or ROOT_ID,
            names=names,
            bags=[limited(record, configuration.settings).bag for record in batch.records],
            vectors=[record.vector for record in batch.records],
            title_lengths=[record.title_length for record in batch.records],
            texts=[_kept(it.text, configuration) for it in texts],
        )
    return logged


def _kept(example: str, configuration: Configuration) -> str:
    masked = configuration.masked(example)
    return masked if len(masked) <= configuration.settings.text_length else ""


def stored_word(state: State, word: str) -> str:
    """As the vocabulary spells it, be it a word of a text or a caller's own token."""
    if len(word.encode()) > MAX_WORD_BYTES:
        raise nonsense(f"a word can have at most {MAX_WORD_BYTES} bytes")
    tokenizer = state.prepared().tokenizer
    try:
        cut = list(unpack_bag(tokenizer.bags([word])[0]))
    except CutUnavailableError as error:
        raise tokenizer_unavailable(error) from error
    forms = [*(cut if len(cut) == 1 else []), *tokenizer.stored_forms([word])]
    if len(cut) > 1 and not any(map(state.knows_word, forms)):
        raise nonsense(f"{word!r} is several words, and a leaf is split by one")
    return next(filter(state.knows_word, forms), word)
