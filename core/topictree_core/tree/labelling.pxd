# A topic's label, from a sample of its documents.

from topictree_core.phrases cimport Phrases
from topictree_core.terms cimport Label
from topictree_core.tree.state cimport TreeState


cdef int find_label(TreeState tree, Phrases phrases, int topic, Label* label) except -1 nogil
# Whether a sweep is still bringing documents into it, or into a topic below it.
cdef bint is_gathering(TreeState tree, int topic) noexcept nogil
