from collections.abc import Iterable
from enum import IntEnum

class Lead(IntEnum):
    AT_SIGN = 0
    DIGITS = 1
    ACCOUNT = 2
    CUE = 3

class Leads:
    def __init__(self, cues: Iterable[str]) -> None: ...
    def find(self, text: str) -> list[tuple[Lead, int, int]]: ...
