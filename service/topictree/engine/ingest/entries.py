"""The entry of the log that each kind of write becomes, once its request has been checked."""

from typing import Protocol, cast

from google.protobuf.message import Message

from topictree import v1
from topictree.engine import checks, settings
from topictree.engine.ingest import steering
from topictree.engine.ingest.vectors import Embed
from topictree.engine.options import Limits
from topictree.engine.replication.replica import Replica
from topictree.engine.state.configuration import Configuration
from topictree.engine.state.state import State
from topictree.errors import InvalidArgumentError
from topictree.v1.stored_pb2 import LogEntry, LoggedEdit, LoggedLabel
from topictree_core import unpack_bag


class Write(Protocol):
    request_id: str


class Entries:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits

    def bare(self, request: Write) -> LogEntry:
        """With only what tells a retry from another call, and who made it."""
        return LogEntry(
            request_key=checks.request_key(request.request_id, self._limits),
            request_fingerprint=checks.fingerprint(cast(Message, request)),
            author=checks.author(getattr(request, "author", "")),
        )

    def delete(self, request: v1.DeleteDocumentsRequest) -> LogEntry:
        checks.batch(request.ids, request.ByteSize(), self._limits)
        entry = self.bare(request)
        entry.delete.SetInParent()
        entry.delete.ids.extend(document_id.encode() for document_id in request.ids)
        return entry

    def label(self, request: v1.SetLabelRequest, replica: Replica) -> LogEntry:
        if not request.HasField("subject"):
            raise InvalidArgumentError("MISSING_SUBJECT", "say which topic or theme to name")
        entry, label = self.bare(request), checks.label(request.label)
        theme, subject_id = request.HasField("theme_id"), request.topic_id or request.theme_id
        entry.label.CopyFrom(
            LoggedLabel(theme=theme, subject_id=subject_id, label=label, exact=request.exact)
        )
        if request.summary and not (request.title and label):
            raise InvalidArgumentError("INVALID_LABEL", "a summary goes with a title")
        if request.title:
            if theme:
                raise InvalidArgumentError("INVALID_LABEL", "only a topic can have a title")
            configuration = replica.configuration()
            summary = configuration.masked(checks.summary(request.summary))
            bags = configuration.tokenizer.bags([label, summary])
            words = unpack_bag(bags[0]) | unpack_bag(bags[1])
            entry.label.MergeFrom(LoggedLabel(title=True, title_words=words, summary=summary))
        return entry

    def teach(self, request: v1.TeachRequest) -> LogEntry:
        checks.batch(request.ids, request.ByteSize(), self._limits)
        if request.forget == bool(request.topic_id):
            raise steering.nonsense("either name a topic or say to forget")
        entry = self.bare(request)
        entry.teach.topic_id = request.topic_id
        entry.teach.ids.extend(document_id.encode() for document_id in request.ids)
        return entry

    def make(
        self, request: v1.CreateTopicsRequest, configuration: Configuration, embed: Embed
    ) -> LogEntry:
        entry = self.bare(request)
        entry.make.CopyFrom(steering.read_topics(request, configuration, self._limits, embed))
        return entry

    def merge(self, request: v1.MergeTopicsRequest) -> LogEntry:
        checks.batch(request.ids, request.ByteSize(), self._limits)
        entry = self.bare(request)
        entry.merge.CopyFrom(
            LoggedEdit(ids=request.ids, target_id=request.into_id, themes=request.themes)
        )
        return entry

    def move(self, request: v1.MoveTopicRequest) -> LogEntry:
        entry = self.bare(request)
        entry.move.CopyFrom(LoggedEdit(ids=[request.topic_id], target_id=request.parent_id))
        return entry

    def split(self, request: v1.SplitTopicRequest, replica: Replica) -> LogEntry:
        entry = self.bare(request)
        entry.split.CopyFrom(LoggedEdit(ids=[request.topic_id], name=checks.label(request.name)))
        if request.word:
            with replica.reading() as state:
                entry.split.word = steering.stored_word(state, request.word)
        return entry

    def open(self, request: v1.OpenTopicRequest) -> LogEntry:
        entry = self.bare(request)
        entry.open = request.topic_id
        return entry

    def lock(self, request: v1.LockTopicRequest) -> LogEntry:
        entry = self.bare(request)
        setattr(entry, "unlock" if request.unlock else "lock", request.topic_id)
        return entry

    def undo(self, request: v1.UndoRequest) -> LogEntry:
        entry = self.bare(request)
        entry.undo = request.edit_id
        return entry

    def create(self, request: v1.CreateCollectionRequest, chosen: v1.Settings) -> LogEntry:
        entry = self.bare(request)
        entry.MergeFrom(settings.creation(chosen, self._limits))
        return entry

    def update(self, request: v1.UpdateCollectionRequest, state: State) -> LogEntry:
        """The caller holds the state still."""
        entry, tokenizer = self.bare(request), None
        if settings.changes_lists(request):
            tokenizer = state.prepared().tokenizer
            entry.MergeFrom(LogEntry(cut=state.configuration.unstored_cut))
        entry.update.CopyFrom(settings.update(state.settings, request, tokenizer, self._limits))
        return entry

    def upload_choices(self, request: v1.SaveUploadChoicesRequest, state: State) -> LogEntry:
        """The caller holds the state still."""
        entry = self.bare(request)
        update = settings.with_upload_choices(state.settings, request.choices, self._limits)
        entry.update.CopyFrom(update)
        return entry
