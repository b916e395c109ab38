"""A bounded sample of documents in a vocabulary of its own, from which reshapes are judged."""

cimport cython
from libc.stdint cimport int32_t, int64_t

from topictree_core.buffers cimport Ints
from topictree_core.corpus cimport document_at
from topictree_core.learner cimport RECENT
from topictree_core.random cimport below
from topictree_core.tree.state cimport is_held
from topictree_core.tree.stream.budget cimport Budget
from topictree_core.tree.tuning cimport tuning


@cython.final
cdef class Sample:
    def __cinit__(self, Budget budget not None):
        self.tree, self.budget = budget.tree, budget
        self.slots, self.starts, self.terms = Ints(), Ints(), Ints()
        self.words, self.totals, self.indices = Ints(), Ints(), Ints()
        self.candidates, self.document_terms = Ints(), Ints()

    cdef int bulk(self) noexcept nogil:
        cdef int vectors = self.slots.size if self.tree.directions.dimensions else 0
        return max(self.terms.size, vectors * tuning.vector_terms)

    cdef int clear(self) except -1 nogil:
        self.slots.size = self.starts.size = self.terms.size = 0
        self.words.size = self.totals.size = 0
        self.indices.grow(self.tree.corpus.uses.size)
        return self.starts.push(0)

    cdef int add(self, int32_t slot) except -1 nogil:
        self.tree.read_terms(document_at(self.tree.corpus, slot), self.document_terms)
        cdef int size = min(self.document_terms.size, tuning.sample_document_terms), i
        cdef int end = self.terms.size, known = self.words.size
        self.terms.grow(end + size)
        self.words.grow(known + size)
        self.totals.grow(known + size)
        cdef int32_t* indices = self.indices.data
        cdef int32_t* totals = self.totals.data
        cdef int32_t word
        for i in range(size):
            word = self.document_terms.data[i]
            if indices[word] == 0:
                self.words.data[known], totals[known] = word, 0
                known += 1
                indices[word] = known
            self.terms.data[end] = indices[word] - 1
            totals[indices[word] - 1] += 1
            end += 1
        self.terms.size = end
        self.words.size = self.totals.size = known
        self.slots.push(slot)
        return self.starts.push(end)

    cdef int finish(self) except -1 nogil:
        self.drawn_terms = self.terms.size
        self.budget.charge(8 * self.terms.size)
        self.candidates.grow(self.words.size)
        cdef int32_t* renumbered = self.candidates.data
        cdef int i, at = 0, kept = 0
        for i in range(self.words.size):
            self.indices.data[self.words.data[i]] = 0
            renumbered[i] = kept if self.totals.data[i] > 1 else -1
            self.words.data[kept], self.totals.data[kept] = self.words.data[i], self.totals.data[i]
            kept += renumbered[i] >= 0
        self.words.size = self.totals.size = kept
        kept = 0
        for i in range(1, self.starts.size):
            while at < self.starts.data[i]:
                self.terms.data[kept] = renumbered[self.terms.data[at]]
                kept += self.terms.data[kept] >= 0
                at += 1
            self.starts.data[i] = kept
        self.terms.size = kept
        return 0

    cdef int draw(self, int leaf, int other_leaf) except -1 nogil:
        self.clear()
        return self.fill(leaf, other_leaf, True)

    cdef int draw_beside(self, Ints slots, int leaf) except -1 nogil:
        cdef int32_t slot
        self.clear()
        for slot in slots.data[:slots.size]:
            self.add(slot)
        return self.fill(leaf, leaf, False)

    cdef int fill(self, int leaf, int other_leaf, bint with_recent) except -1 nogil:
        cdef const int32_t* leaves = self.tree.leaves.data
        cdef int32_t slot
        self.candidates.size = 0
        for slot in self.tree.members.data[:self.tree.members.size]:
            if leaves[slot] == leaf or leaves[slot] == other_leaf:
                if with_recent or not self.budget.is_recent(slot):
                    self.candidates.push(slot)
        self.budget.charge(self.tree.members.size)
        cdef int32_t* slots = self.candidates.data
        cdef int left = self.candidates.size, chosen
        while left and self.bulk() < tuning.sample_terms:
            chosen = below(&self.tree.random, left)
            self.add(slots[chosen])
            left -= 1
            slots[chosen] = slots[left]
        self.find_early(leaf)
        return self.finish()

    cdef void find_early(self, int leaf) noexcept nogil:
        """Those that a person named or, if none are left, those of the first part of its life."""
        cdef int64_t start = self.tree.now
        cdef int32_t slot
        for slot in self.slots.data[:self.slots.size]:
            start = min(start, self.tree.corpus.sequences.data[slot])
        if is_held(self.tree, leaf, start):
            self.early = self.tree.nodes[leaf].named_at
        else:
            start = max(start, self.tree.nodes[leaf].origin)
            self.early = start + <int64_t>(tuning.early_share * (self.tree.now - start))

    cdef int take_latest(self, int count) except -1 nogil:
        cdef int32_t back, slot
        self.clear()
        for back in range(min(count, self.tree.now)):
            slot = self.tree.recent[(self.tree.now - back) % RECENT]
            if self.bulk() >= 2 * tuning.sample_terms:
                break
            if slot >= 0 and self.budget.is_recent(slot):
                self.add(slot)
        return self.finish()
