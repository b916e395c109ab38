# The account that keeps a tree steady: how many documents reshaping has lately given another topic.
#
# The window is a tenth as many operations as there are documents. It is kept in bins.

from libc.stdint cimport int64_t

cdef enum:
    BINS = 9


cdef struct Churn:
    double bins[BINS]  # The newest first.
    int64_t age  # Operations since the newest bin began.


cdef inline void pass_time(Churn* churn, int operations, int64_t documents) noexcept nogil:
    cdef int i
    churn.age += operations
    if churn.age * 10 * (BINS - 1) >= documents:
        for i in range(BINS - 1, 0, -1):
            churn.bins[i] = churn.bins[i - 1]
        churn.bins[0] = churn.age = 0


cdef inline double allowance(const Churn* churn, double share, double documents) noexcept nogil:
    """How many more may move. A young collection has little to keep, and changes freely."""
    cdef double youth = 3000 / documents, left
    cdef int i
    youth *= youth * youth
    left = max(share, youth * youth) * documents
    for i in range(BINS):
        left -= churn.bins[i]
    return left
