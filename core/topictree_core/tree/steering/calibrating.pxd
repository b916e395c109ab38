from topictree_core.tree.steering.advice cimport Advice, Calibration, Lessons
from topictree_core.tree.steering.weights cimport Lesson


# The advice has just measured the document without this lesson. Its margins are spoiled.
cdef void calibrate(Advice advice, const Lesson* lesson) noexcept nogil
cdef void note_arrival(Lessons lessons, int leaf) noexcept nogil  # Of an untaught document.
cdef bint is_sound(const Calibration* calibration) noexcept nogil
