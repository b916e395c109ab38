"""The reshaper's accounts of work and of change."""

cimport cython
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memmove

from topictree_core.buffers cimport malformed
from topictree_core.tree.state cimport TreeState
from topictree_core.tree.tuning cimport tuning

from topictree_core.sections import Section


@cython.final
cdef class Budget:
    def __cinit__(self, TreeState tree not None):
        self.tree = tree

    cdef void earn(self, int64_t work) noexcept nogil:
        self.accounts.credit = min(self.accounts.credit, 0) + work

    cdef void charge(self, int64_t work) noexcept nogil:
        self.accounts.credit -= work

    cdef void note_growth(self, int leaf) noexcept nogil:
        cdef double* reshapes = self.accounts.reshapes
        if self.is_forming(leaf):
            reshapes[True] += tuning.young_reshapes / self.tree.members.size
        elif reshapes[False] < 1 + tuning.reshapes:
            reshapes[False] += tuning.reshapes / self.tree.nodes[leaf].documents

    cdef bint may_reshape(self, int leaf) noexcept nogil:
        return self.accounts.reshapes[self.is_forming(leaf)] >= 1

    cdef void note_reshape(self, int leaf) noexcept nogil:
        self.accounts.reshapes[self.is_forming(leaf)] -= self.may_reshape(leaf)

    cdef void pass_time(self, int operations) noexcept nogil:
        cdef double* moved = self.accounts.moved
        self.accounts.age += operations
        if self.accounts.age * tuning.windows * (BINS - 1) >= self.tree.members.size:
            memmove(moved + 1, moved, (BINS - 1) * sizeof(double))
            moved[0] = self.accounts.age = 0

    cdef void note_moved(self, int documents) noexcept nogil:
        self.accounts.moved[0] += documents

    cdef double may_move(self) noexcept nogil:
        cdef double left = tuning.branch_churn * self.tree.members.size
        cdef int i
        for i in range(BINS):
            left -= self.accounts.moved[i]
        return max(left, 0)

    cdef void reopen(self) noexcept nogil:
        self.accounts.reopened = self.tree.now
        self.accounts.reshapes[True] = self.tree.max_leaves

    cdef int64_t age(self, int column) noexcept nogil:
        return self.tree.now - max(self.tree.nodes[column].origin, self.accounts.reopened)

    cdef bint is_young(self, int column) noexcept nogil:
        return self.age(column) < tuning.youth

    cdef bint is_forming(self, int leaf) noexcept nogil:
        cdef double length = (self.tree.counts.tokens + 1.0) / (self.tree.members.size + 1.0)
        return self.age(leaf) < tuning.youth * (1 + tuning.youth_terms / (length + 1))

    cdef bint yields_to(self, int column, int other) noexcept nogil:
        """A young topic to an established one, or else the smaller to the larger."""
        if self.is_young(column) != self.is_young(other):
            return self.is_young(column)
        return self.tree.nodes[column].documents <= self.tree.nodes[other].documents

    cdef bint is_lately(self, int64_t time) noexcept nogil:
        return self.tree.now - time < self.tree.members.size // tuning.windows

    cdef bint is_recent(self, int32_t slot) noexcept nogil:
        return self.is_lately(self.tree.corpus.sequences.data[slot])

    def save(self):
        yield Section("tree.accounts", self.accounts)

    def load(self, sections):
        self.accounts = sections.get("tree.accounts").fill(self.accounts)
        if not (-2**40 < self.accounts.credit < 2**40 and 0 <= self.accounts.age < 2**40):
            malformed("account of reshaping")
