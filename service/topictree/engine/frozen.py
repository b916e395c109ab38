"""A model that only answers, loaded from a snapshot file with no server and no store."""

import os
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path

from topictree import v1
from topictree.engine.document_record import DocumentRecord
from topictree.engine.ingest import encoded, intake
from topictree.engine.ingest.vectors import Encoders
from topictree.engine.options import Limits
from topictree.engine.queries import classifying, themes, topics
from topictree.engine.snapshots import snapshot_file
from topictree.engine.state.state import State

_ENCODERS = Encoders(allowed=None)  # Shared, so that a worker loads each once for all its tasks.


class FrozenModel:
    """Gives the answers that the collection gave at the snapshot's revision. Thread-safe.

    It pickles as its snapshot, so a worker on another machine needs no file.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        with Path(path).open("rb") as file:
            self._state = snapshot_file.load(snapshot_file.chunks(file), os.fspath(path), threads=1)

    def __getstate__(self) -> list[bytes]:
        return list(snapshot_file.save(self._state))

    def __setstate__(self, pieces: list[bytes]) -> None:
        self._state = snapshot_file.load(pieces, "the pickled model", threads=1, trusted=True)

    def classify(self, request: v1.ClassifyRequest) -> v1.ClassifyResponse:
        embed = partial(_ENCODERS.embed_questions, held=self._held)
        return classifying.classify(self._state, request, Limits(), embed)

    def add_vector(self, document: v1.Document) -> None:
        """Sets `encoded`, unless it has no text or would be refused."""

        def embed(settings: v1.Settings, records: list[DocumentRecord], texts: list[str]) -> None:
            texts = _ENCODERS.read_of_questions(settings, records, texts, self._held)
            _ENCODERS.embed(settings, records, texts)
            for record, text in zip(records, texts, strict=True):
                document.encoded.key = encoded.key(settings, text)
                document.encoded.vector = record.vector

        intake.read_questions([document], self._state.prepared(), Limits(), embed)

    def _held(self) -> AbstractContextManager[State]:
        return nullcontext(self._state)

    def get_tree(self, request: v1.GetTreeRequest) -> v1.GetTreeResponse:
        return topics.get_tree(self._state, request)

    def list_themes(self, request: v1.ListThemesRequest) -> v1.ListThemesResponse:
        return themes.list_themes(self._state, request)
