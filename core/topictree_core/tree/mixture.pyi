from collections.abc import Iterable

from topictree_core.learner import Questions
from topictree_core.results import Part
from topictree_core.tree.learning import Tree

MOST_WORDS: int

class Mixer:
    def __init__(self, tree: Tree) -> None: ...
    def of_members(self, slots: Iterable[int]) -> list[list[Part]]: ...
    def of_texts(
        self, texts: Questions, topic_ids: Iterable[int], openers: Questions
    ) -> list[list[Part]]: ...
