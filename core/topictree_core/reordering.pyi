from topictree_core.corpus import Corpus
from topictree_core.learner import Learner

def reorder(
    corpus: Corpus, tree: Learner | None, themes: Learner | None, slot: int, bag: bytes
) -> None: ...
