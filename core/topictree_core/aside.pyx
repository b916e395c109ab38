"""A thread that works through a list while the list is still being written."""

cimport cython

from topictree_core.buffers cimport out_of_memory


cdef extern from "<pthread.h>" nogil:
    int pthread_create(pthread_t*, const void*, void* (*)(void*) noexcept nogil, void*)
    int pthread_join(pthread_t, void**)
    int pthread_mutex_init(pthread_mutex_t*, const void*)
    int pthread_mutex_destroy(pthread_mutex_t*)
    int pthread_mutex_lock(pthread_mutex_t*)
    int pthread_mutex_unlock(pthread_mutex_t*)
    int pthread_cond_init(pthread_cond_t*, const void*)
    int pthread_cond_destroy(pthread_cond_t*)
    int pthread_cond_signal(pthread_cond_t*)
    int pthread_cond_wait(pthread_cond_t*, pthread_mutex_t*)


cdef void* keep_working(void* aside) noexcept nogil:
    while (<Aside>aside).advance((<Aside>aside).wait()):
        pass
    return NULL


@cython.final
cdef class Aside:
    def __cinit__(self):
        pthread_mutex_init(&self.lock, NULL)
        pthread_cond_init(&self.changed, NULL)

    def __dealloc__(self):
        pthread_cond_destroy(&self.changed)
        pthread_mutex_destroy(&self.lock)

    cdef void allow(self, Py_ssize_t stop) noexcept nogil:
        self.tell(stop, False)
        if not self.running:
            self.running = not pthread_create(&self.thread, NULL, keep_working, <void*>self)

    cdef int finish(self, Py_ssize_t stop) except -1 nogil:
        self.join()
        self.advance(stop)
        return out_of_memory() if self.failed else 0

    cdef void join(self) noexcept nogil:
        if self.running:
            self.tell(self.allowed, True)
            pthread_join(self.thread, NULL)
            self.running = False

    cdef void tell(self, Py_ssize_t allowed, bint closing) noexcept nogil:
        pthread_mutex_lock(&self.lock)
        self.allowed, self.closing = allowed, closing
        pthread_mutex_unlock(&self.lock)
        pthread_cond_signal(&self.changed)

    cdef Py_ssize_t wait(self) noexcept nogil:
        """For more items, or for the end. Gives how far they are allowed."""
        pthread_mutex_lock(&self.lock)
        while self.allowed == self.done and not self.closing:
            pthread_cond_wait(&self.changed, &self.lock)
        cdef Py_ssize_t stop = self.allowed
        pthread_mutex_unlock(&self.lock)
        return stop

    cdef bint advance(self, Py_ssize_t stop) noexcept nogil:
        """Says whether there was anything to do."""
        if self.failed or self.done == stop:
            return False
        self.failed, self.done = not self.work(self.context, self.done, stop), stop
        return True
