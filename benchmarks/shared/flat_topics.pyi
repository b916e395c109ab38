from collections.abc import Iterable

class FlatTopics:
    def __init__(
        self,
        documents: Iterable[Iterable[int]],
        vocabulary: int,
        size: int,
        *,
        alpha: float,
        eta: float,
        gamma: float,
        seed: int,
    ) -> None: ...
    def sweep(self, sweeps: int, length: int) -> None: ...
    def topic_sizes(self) -> list[int]: ...
