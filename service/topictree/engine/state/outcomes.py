"""Remembers what recent calls did, so that a retry gets the first answer and changes nothing."""

from collections import OrderedDict

from topictree.errors import InvalidArgumentError
from topictree.v1.stored_pb2 import LogEntry, StoredOutcome, StoredOutcomes

MAX_OUTCOMES = 50_000
MAX_OUTCOME_BYTES = 16 << 20


def check_same_call(entry: LogEntry, outcome: StoredOutcome) -> StoredOutcome:
    if outcome.request_fingerprint != entry.request_fingerprint:
        raise InvalidArgumentError(
            "REQUEST_ID_REUSED", "this request id was already used for a different request"
        )
    return outcome


class Outcomes:
    def __init__(self) -> None:
        self._outcomes: OrderedDict[bytes, bytes] = OrderedDict()
        self.memory_bytes = 0

    def find(self, request_key: bytes) -> StoredOutcome | None:
        stored = self._outcomes.get(request_key)
        return None if stored is None else StoredOutcome.FromString(stored)

    def remember(self, outcome: StoredOutcome) -> None:
        if not outcome.request_key:
            return
        self.memory_bytes -= len(self._outcomes.pop(outcome.request_key, b""))
        stored = self._outcomes[outcome.request_key] = outcome.SerializeToString()
        self.memory_bytes += len(stored)
        while len(self._outcomes) > MAX_OUTCOMES or self.memory_bytes > MAX_OUTCOME_BYTES:
            self.memory_bytes -= len(self._outcomes.popitem(last=False)[1])

    def save(self) -> bytes:
        return StoredOutcomes(outcomes=self._outcomes.values()).SerializeToString()

    def load(self, block: bytes) -> None:
        for stored in StoredOutcomes.FromString(block).outcomes:
            self.remember(StoredOutcome.FromString(stored))
