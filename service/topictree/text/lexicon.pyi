from collections.abc import Iterable, Mapping

def pack_lists(lists: Mapping[str, Iterable[str]]) -> bytes: ...

class Lexicon:
    names: list[str]
    def __init__(self, packed: bytes) -> None: ...
