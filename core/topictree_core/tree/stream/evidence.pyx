"""The evidence, in nats, that two sets of documents are about different things."""

cimport cython
from libc.stdint cimport int32_t
from libc.string cimport memset

from topictree_core.buffers cimport Doubles
from topictree_core.maths cimport exp, log, log_rising
from topictree_core.tree.tuning cimport tuning

cdef enum:
    EM_STEPS = 8


@cython.final
cdef class Evidence:
    def __cinit__(self):
        self.memory = Doubles()

    cdef double weigh(
        self, const int32_t* ones, const int32_t* totals, int words, int least
    ) except? -1 nogil:
        cdef int32_t alike[SMALL][SMALL]
        cdef int word, one, zero
        cdef double on_one = 1, on_both = 2, total = 0
        self.memory.grow((words + 1) * sizeof(Case) // sizeof(double))
        self.cases, self.size = <Case*>self.memory.data, 0
        for word in range(words):
            on_one += ones[word]
            on_both += totals[word]
        self.share = on_one / on_both
        memset(alike, 0, sizeof(alike))
        for word in range(words):
            one, zero = ones[word], totals[word] - ones[word]
            if totals[word] < least:
                continue
            if one < SMALL and zero < SMALL:
                alike[one][zero] += 1
            else:
                total += self.add_case(one, zero, 1)
        for one in range(SMALL):
            for zero in range(SMALL):
                if alike[one][zero]:
                    total += self.add_case(one, zero, alike[one][zero])
        return total + self.fit_kinds()

    cdef double add_case(self, int one, int zero, int words) noexcept nogil:
        """Gives what the words would add if all were of the kind that suits them best."""
        cdef Case* case = &self.cases[self.size]
        cdef double ratios[KINDS]
        cdef double best = 0, neutral = one * log(self.share) + zero * log(1 - self.share)
        cdef int kind
        ratios[KINDS - 1] = 0
        for kind in range(KINDS - 1):
            ratios[kind] = (
                log_rising(tuning.kind_strengths[kind] * self.share, one)
                + log_rising(tuning.kind_strengths[kind] * (1 - self.share), zero)
                - log_rising(tuning.kind_strengths[kind], one + zero)
                - neutral
            )
            best = max(best, ratios[kind])
        for kind in range(KINDS):
            case.likelihoods[kind] = exp(ratios[kind] - best)
        case.words = words
        self.size += 1
        return words * best

    cdef double fit_kinds(self) noexcept nogil:
        """Gives what is lost by not knowing each word's kind."""
        cdef double proportions[KINDS]
        cdef double expected[KINDS]
        cdef double mixture, words = KINDS, total = 0
        cdef int step, kind
        cdef Case case
        for kind in range(KINDS):
            proportions[kind] = 1.0 / KINDS
        for case in self.cases[:self.size]:
            words += case.words
        for step in range(EM_STEPS + 1):
            memset(expected, 0, sizeof(expected))
            for case in self.cases[:self.size]:
                mixture = 0
                for kind in range(KINDS):
                    mixture += proportions[kind] * case.likelihoods[kind]
                for kind in range(KINDS):
                    expected[kind] += case.words / mixture * case.likelihoods[kind]
                if step == EM_STEPS:
                    total += case.words * log(mixture)
            for kind in range(KINDS):
                proportions[kind] = (proportions[kind] * expected[kind] + 1) / words
        return total
