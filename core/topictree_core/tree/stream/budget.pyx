"""The reshaper's accounts of work and of upheaval."""

cimport cython
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memmove, memset

from topictree_core.buffers cimport malformed
from topictree_core.maths cimport power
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

    cdef void pass_time(self, int operations) noexcept nogil:
        cdef size_t bin_bytes = CHURN_KINDS * sizeof(double)
        self.accounts.age += operations
        if self.accounts.age * tuning.windows * (BINS - 1) >= self.tree.members.size:
            memmove(self.accounts.bins[1], self.accounts.bins[0], (BINS - 1) * bin_bytes)
            memset(self.accounts.bins[0], 0, bin_bytes)
            self.accounts.age = 0

    cdef void note(self, Churn kind, double amount) noexcept nogil:
        self.accounts.bins[0][<int>kind] += amount

    cdef double spent(self, Churn kind) noexcept nogil:
        cdef double total = 0
        cdef int i
        for i in range(BINS):
            total += self.accounts.bins[i][<int>kind]
        return total

    cdef double allowance(self, Churn kind) noexcept nogil:
        cdef double documents = self.tree.members.size
        cdef double[3] bounds = [tuning.leaf_churn, tuning.branch_churn, tuning.id_churn]
        # A young collection has little to keep, and changes freely.
        cdef double share = max(bounds[<int>kind], power(tuning.young_documents / documents, 6))
        cdef double whole = self.tree.order.size if kind == LOST_ID else documents
        return max(share * whole, 1) - self.spent(kind)

    cdef bint may_lose_an_id(self) noexcept nogil:
        return self.allowance(LOST_ID) >= 1

    cdef bint is_recent(self, int32_t slot) noexcept nogil:
        cdef int64_t age = self.tree.now - self.tree.corpus.sequences.data[slot]
        return age < self.tree.members.size // tuning.windows

    def save(self):
        yield Section("tree.accounts", self.accounts)

    def load(self, sections):
        self.accounts = sections.get("tree.accounts").fill(self.accounts)
        if not (-2**40 < self.accounts.credit < 2**40 and 0 <= self.accounts.age < 2**40):
            malformed("account of reshaping")
