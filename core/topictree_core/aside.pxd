# A thread that works through a list while the list is still being written.
#
# It is a plain thread, so it never waits for the GIL. It starts when items are allowed, and ends at
# `finish`. In between, nothing that the work reads may be changed or moved.

cimport cython


cdef extern from "<pthread.h>" nogil:
    ctypedef struct pthread_t:
        pass
    ctypedef struct pthread_mutex_t:
        pass
    ctypedef struct pthread_cond_t:
        pass

# Does the items from `start` to `stop`. False if memory ran out, the one way that it can fail.
ctypedef bint (*Work)(void* context, Py_ssize_t start, Py_ssize_t stop) noexcept nogil


@cython.final
cdef class Aside:
    cdef Work work
    cdef void* context
    cdef Py_ssize_t done, allowed
    cdef bint running, closing, failed
    cdef pthread_t thread
    cdef pthread_mutex_t lock  # Of `allowed` and `closing`.
    cdef pthread_cond_t changed

    cdef void allow(self, Py_ssize_t stop) noexcept nogil
    # Afterwards the items up to `stop` are done: by the caller, if there was no thread.
    cdef int finish(self, Py_ssize_t stop) except -1 nogil
    cdef void join(self) noexcept nogil
    cdef void tell(self, Py_ssize_t allowed, bint closing) noexcept nogil
    cdef bint advance(self, Py_ssize_t stop) noexcept nogil
    cdef Py_ssize_t wait(self) noexcept nogil
