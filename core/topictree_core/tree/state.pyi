from topictree_core.corpus import Corpus
from topictree_core.learner import Learner
from topictree_core.settings import Settings

class TreeState(Learner):
    def __init__(self, corpus: Corpus, settings: Settings) -> None: ...
    def replace_vector(self, slot: int, vector: bytes) -> None: ...
