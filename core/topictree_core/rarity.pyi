from collections.abc import Iterable

from topictree_core.corpus import Corpus
from topictree_core.results import Term

FEWEST_DOCUMENTS: int

class Rarity:
    def __init__(self, corpus: Corpus) -> None: ...
    def is_rare(self, word: str) -> bool: ...
    def common_terms(self, terms: Iterable[Term]) -> list[Term]: ...
