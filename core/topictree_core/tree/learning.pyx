"""What the tree does for each operation: seat the arrival, revisit others, and reshape a little."""

from libc.stdint cimport int32_t, int64_t, uint16_t, uint64_t

from topictree_core.buffers cimport malformed
from topictree_core.corpus cimport Corpus, document_at
from topictree_core.gathering cimport Gathering
from topictree_core.learner cimport IDS_PER_OPERATION, RECENT, REFINE_STEP
from topictree_core.maths cimport absorb_bytes
from topictree_core.tree.paper.seating cimport PaperSeating
from topictree_core.tree.recount cimport check_nodes, count_all
from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.state cimport (
    MAX_DEPTH, ROOT, TreeState, face_of, leaf_count, note_changes, vector_of,
)
from topictree_core.tree.stream.reshaping cimport Reshaper
from topictree_core.tree.stream.seating cimport StreamSeating

from topictree_core.sections import Section


cdef class TreeLearner(TreeState):
    def __init__(self, Corpus corpus not None, settings):
        super().__init__(corpus, settings)
        self.scorer = Scorer(self)
        if settings.preset == "paper":
            self.seating = PaperSeating(self, self.scorer)
        else:
            self.seating = StreamSeating(self, self.scorer)
            self.reshaper = Reshaper(self.seating)

    cdef int add(self, int32_t slot) except -1 nogil:
        """Answers with each step of the path, and then with the novelty."""
        cdef uint16_t path[MAX_DEPTH]
        cdef float fit = 0
        cdef int level
        self.read_terms(document_at(self.corpus, slot), self.terms)
        self.count_frequencies(self.terms, 1)
        cdef int length = self.terms.size
        cdef bint first = leaf_count(self) == 0
        cdef int64_t known_ids = self.next_id
        if not first:
            self.scorer.score_text(document_at(self.corpus, slot), vector_of(self, slot))
            self.scorer.weigh()
            fit = self.scorer.fit(self.scorer.best_leaf(ROOT), 0)
        self.seating.seat(slot)
        if self.next_id != known_ids:
            self.scorer.score_member(slot)
            self.scorer.weigh()
        self.show()
        for level in range(self.trace_shown(face_of(self, slot), path)):
            self.answer(self.nodes[path[level]].id, self.scorer.probabilities.data[path[level]])
        self.answer(0, self.novelty(fit, length))
        self.fits.lengths[self.fits.count % RECENT] = length
        self.fits.latest[self.fits.count % RECENT] = fit
        self.fits.count += 1
        if self.reshaper is None:
            return self.seating.revisit()
        self.reshaper.budget.note_growth(self.leaves.data[slot])
        self.seating.revisit()
        return self.reshaper.advance(1)

    cdef int remove(self, int32_t slot) except -1 nogil:
        note_changes(self, self.leaves.data[slot], 1)
        return TreeState.remove(self, slot)

    cdef int refine(self) except -1 nogil:
        cdef int32_t slot, i
        cdef int64_t last_id = self.next_id + IDS_PER_OPERATION
        for i in range(REFINE_STEP):
            if self.next_id + self.depth - 1 > last_id:  # No room for one more new path.
                break
            slot = self.pick_next()
            if i % 4 == 0 and self.reshaper is not None:  # It counts as an arrival.
                note_changes(self, self.leaves.data[slot], 1)
                self.reshaper.budget.note_growth(self.leaves.data[slot])
            self.seating.resample(slot)
        return self.reshaper.advance(REFINE_STEP // 4) if self.reshaper is not None else 0

    cdef int recount(self) except -1 nogil:
        with gil:
            gathering = Gathering(self.counts)
            with nogil:
                return count_all(self, gathering)

    cdef double novelty(self, float fit, int length) noexcept nogil:
        """Arrivals count by how near their length is, since short texts' fits vary more."""
        cdef double near, better = 0, total = 1e-9
        cdef int i
        for i in range(min(self.fits.count, RECENT)):
            near = (min(self.fits.lengths[i], length) + 1) / (max(self.fits.lengths[i], length) + 1)
            near *= near * near
            near *= near
            total += near
            better += near * (self.fits.latest[i] > fit)
        return better / total

    def resize(self, double granularity, int max_leaves):
        if granularity != self.granularity and self.reshaper is not None:
            self.reshaper.budget.reopen()
        self.granularity, self.max_leaves = granularity, max_leaves
        for column in self.order.data[:self.order.size]:
            self.nodes[column].changes = self.nodes[column].documents

    @property
    def reshaping_seconds(self):
        return self.reshaper.seconds if self.reshaper is not None else 0.0

    def digest(self):
        cdef uint64_t digest = absorb_bytes(super().digest(), &self.fits, sizeof(Fits))
        cdef bytes packed
        if self.reshaper is not None:
            for packed in [*map(Section.packed, self.reshaper.save()), b""]:
                digest = absorb_bytes(digest, <const char*>packed, len(packed))
        return digest

    def save(self):
        yield from super().save()
        yield Section("tree.fits", self.fits)
        if self.reshaper is not None:
            yield from self.reshaper.save()

    def load(self, sections):
        super().load(sections)
        check_nodes(self)
        self.list_nodes()
        self.fits = sections.get("tree.fits").fill(self.fits)
        if not (0 <= self.fits.count <= self.now and all([it >= 0 for it in self.fits.lengths])):
            malformed("record of recent arrivals")
        if self.reshaper is not None:
            self.reshaper.load(sections)
