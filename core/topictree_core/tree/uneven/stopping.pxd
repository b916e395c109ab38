# Whether a document stops short of its leaf, under the preset `stream`.
#
# Stopping at a topic is a rival to the whole path. The shares of the levels below go to that
# topic, its direction is that of all its leaves, and its prior is the number of documents that
# stop there already, as the leaf's is the number that reach it.

from libc.stdint cimport int32_t

from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.state cimport TreeState


# For the document last scored. `own` is the leaf that it was scored as a member of, or 0.
cdef int best_shortfall(
    TreeState tree, Scorer scorer, int leaf, int own, int32_t slot
) noexcept nogil
