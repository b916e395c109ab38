"""The hash that tells a repeated document from a changed one. Collections store it."""

import hashlib
import json
from collections.abc import Mapping

Content = bytes | Mapping[str, int]
"""What a document says, as it was sent: UTF-8 text, or counts."""


def content_hash(content: Content, packed_vector: bytes) -> int:
    if not isinstance(content, bytes):
        content = b"\xff" + json.dumps(content, sort_keys=True).encode()  # No UTF-8 text starts so.
    return int.from_bytes(hashlib.sha256(content + packed_vector).digest()[:8])
