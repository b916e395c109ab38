from collections.abc import Iterable, Mapping, Sequence
from enum import IntFlag

from topictree_core.tree import Tree

class Move(IntFlag):
    PATH = 1
    LEVELS = 2
    JUMP = 4
    PRESET = 8

class Chain:
    def __init__(
        self,
        documents: Iterable[Mapping[str, int]],
        *,
        alpha: Sequence[float],
        eta: Sequence[float],
        gamma: float = 1,
        max_leaves: int = 10_000,
        stopping: tuple[float, float] | None = None,
        seed: int = 0,
    ) -> None: ...
    @property
    def tree(self) -> Tree: ...
    @property
    def visits(self) -> int: ...
    def __len__(self) -> int: ...
    def sweep(self, moves: int, times: int = 1, documents: Iterable[int] | None = None) -> None: ...
    def reseat(self, document: int) -> None: ...
    def place(
        self, document: int, topic_id: int, levels: bytes | None = None
    ) -> tuple[int, ...]: ...
    def paths(self) -> list[tuple[int, ...]]: ...
    def levels(self, document: int) -> bytes: ...
    def strengths(self) -> list[float]: ...
    def log_joint(self) -> float: ...
