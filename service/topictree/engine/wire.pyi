from collections.abc import Iterable, Mapping

from topictree.v1.stored_pb2 import StoredOutcome
from topictree_core.results import Step, ThemeShare

def packed_arrival(path: list[Step], depth: int, novelty: float, word_count: int) -> bytes: ...
def packed_themes(documents: list[list[ThemeShare]]) -> tuple[bytes, bytes]: ...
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
