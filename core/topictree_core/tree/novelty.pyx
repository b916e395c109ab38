"""Ranks a document's fit among those of the latest arrivals."""

cimport cython
from libc.math cimport fabsf

from topictree_core.buffers cimport malformed
from topictree_core.learner cimport RECENT
from topictree_core.maths cimport log
from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.store cimport ROOT
from topictree_core.tree.tuning cimport tuning

from topictree_core.sections import Section


cdef float fit_of(Scorer scorer, int strangers) noexcept nogil:
    """The more of all text a topic has, the less it can differ from it. So a flood fits fully."""
    cdef int best = scorer.best_end(ROOT), size = scorer.terms.size
    cdef double fit = scorer.fit(best) * (size + 1) / (size + 1 + strangers)
    cdef double held = scorer.tree.nodes[best].documents * <double>size
    cdef double most = tuning.topic_share * log(0.5 + 0.5 * scorer.tree.counts.tokens / (held + 1))
    return min(fit / min(max(most, 0.1), 1), 1) if best != ROOT else fit


@cython.final
cdef class Novelty:
    cdef double of(self, Scorer scorer, int strangers) noexcept nogil:
        """Arrivals count by how near their length is, since short texts' fits vary more."""
        cdef float fit = fit_of(scorer, strangers), length = scorer.terms.size + strangers
        cdef const float* lengths = self.fits.lengths
        cdef const float* latest = self.fits.latest
        cdef float near[RECENT]
        cdef float better[RECENT]
        cdef float other, both, apart, two = 2
        cdef int i, count = min(self.fits.count, RECENT), half = RECENT // 2
        for i in range(count, RECENT):
            near[i] = better[i] = 0
        for i in range(count):
            both, apart = lengths[i] + length + two, fabsf(lengths[i] - length)
            other = (both - apart) / (both + apart)
            other *= other * other
            near[i] = other * other
            better[i] = near[i] if latest[i] > fit else 0
        while half:  # In pairs, which unlike a running sum can be done several at a time.
            for i in range(half):
                near[i] += near[half + i]
                better[i] += better[half + i]
            half //= 2
        return better[0] / (near[0] + 1e-9)

    cdef void note(self, Scorer scorer) noexcept nogil:
        self.fits.lengths[self.fits.count % RECENT] = scorer.terms.size
        self.fits.latest[self.fits.count % RECENT] = fit_of(scorer, 0)
        self.fits.count += 1

    def save(self):
        return Section("tree.novelty", self.fits)

    def load(self, sections):
        self.fits = sections.get("tree.novelty").fill(self.fits)
        if not (0 <= self.fits.count < 2**62 and all([it >= 0 for it in self.fits.lengths])):
            malformed("record of recent arrivals")
