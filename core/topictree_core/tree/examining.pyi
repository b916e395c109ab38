import numpy as np
from numpy.typing import NDArray

from topictree_core.tree.learning import Tree

def examine(tree: Tree, most: int) -> tuple[NDArray[np.void], int]: ...
