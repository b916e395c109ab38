from libc.stdint cimport int32_t

from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.teaching.advice cimport Advice, Calibration, Lessons
from topictree_core.tree.teaching.weights cimport Lesson


# The advice has just measured the document without this lesson. Its margins are spoiled.
cdef void calibrate(Advice advice, Scorer scorer, const Lesson* lesson) noexcept nogil
cdef void note_arrival(Lessons lessons, int32_t slot) noexcept nogil
cdef bint is_sound(const Calibration* calibration) noexcept nogil
