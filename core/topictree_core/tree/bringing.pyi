from collections.abc import Iterator, Sequence

from topictree_core.tree.learning import Tree

def is_held(tree: Tree, slot: int, parent_id: int) -> bool: ...
def hints(tree: Tree) -> dict[int, tuple[list[int], list[int], list[int]]]: ...
def bring(
    tree: Tree,
    topic_id: int,
    brought: Sequence[int],
    left: Sequence[int],
    rejected: Sequence[int],
    moves: bool,
) -> Iterator[None]: ...
