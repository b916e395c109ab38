from collections.abc import Iterable, Mapping

from topictree.v1.stored_pb2 import StoredOutcome
from topictree_core.results import Answers

def packed_paths(paths: Answers | None, word_counts: list[int], depth: int) -> list[bytes]: ...
def packed_shares(shares: Answers | None, count: int) -> list[bytes]: ...
def placement(
    path_field: int,
    path: Iterable[tuple[int, float]],
    themes_field: int,
    themes: Iterable[tuple[int, float]],
    labels: Mapping[int, tuple[str, bool]],
    min_probability: float,
) -> bytes: ...
def ingest_results(
    ids: list[str],
    outcome: StoredOutcome,
    refused: dict[int, bytes],
    labels: Mapping[int, tuple[str, bool]],
    min_probability: float,
) -> bytes: ...
