"""Documents that a caller has sent for a rebuild. They wait on disk for their turn."""

import os
import tempfile
from collections.abc import Iterable

from topictree import v1
from topictree.engine.state.state import State
from topictree.errors import ResourceExhaustedError


class Given:
    def __init__(self, most_bytes: int) -> None:
        self.skipped_count = 0
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._most_bytes = most_bytes
        self._places: dict[
            bytes, tuple[int, int, int]
        ] = {}  # Offset, size, and the old one's hash.

    def __len__(self) -> int:
        return len(self._places)

    def add(self, documents: Iterable[v1.Document], old: State) -> None:
        """One that the collection lacks is left out: it may have been erased."""
        table = old.documents
        for document in documents:
            if (slot := table.find(document.id.encode())) < 0:
                self.skipped_count += 1
                continue
            offset, packed = self._file.tell(), document.SerializeToString()
            if offset + len(packed) > self._most_bytes:
                message = f"a rebuild can be given at most {self._most_bytes} bytes of documents"
                raise ResourceExhaustedError("REBUILD_TOO_LARGE", message)
            self._file.write(packed)
            content_hash = int(table.rows["content_hash"][slot])
            self._places[document.id.encode()] = offset, len(packed), content_hash
        self._file.flush()

    def get(self, document_id: bytes, content_hash: int) -> v1.Document | None:
        """Unless the collection's own has been replaced since."""
        offset, size, hash_then = self._places.get(document_id, (0, 0, None))
        if hash_then != content_hash:
            return None
        return v1.Document.FromString(os.pread(self._file.fileno(), size, offset))

    def close(self) -> None:
        self._file.close()
