"""The flat model of Blei, Griffiths, Jordan and Tenenbaum (2003), for their Figure 4.

Each document takes L different topics from one Chinese restaurant process, and mixes them.
It keeps dense counts, so it suits small vocabularies only.
"""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, uint64_t

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.maths cimport exp, lgamma, log, log_rising, mix
from topictree_core.random cimport Random, choose


@cython.final
cdef class FlatTopics:
    cdef Random random
    cdef int size, vocabulary, topic_limit, length
    cdef double alpha, eta, gamma
    cdef Ints words, ends  # All documents end to end, and where each one stops.
    cdef Ints choices  # By token: which of its document's L topics it has, or -1 until read.
    cdef Ints topics  # By document, L of them.
    cdef Ints customers, totals  # By topic: its documents and its words.
    cdef Ints counts  # By topic and word.
    cdef Ints held, distinct  # The words of one choice of one document: by word, and as a list.
    cdef Doubles weights, mixture
    cdef Doubles rising  # By n: log(eta (eta + 1) ... (eta + n - 1)).

    def __init__(
        self, documents, int vocabulary, int size, *,
        double alpha, double eta, double gamma, uint64_t seed,
    ):
        """Words are numbers below `vocabulary`, and `size` is L."""
        if min(vocabulary, size) < 1 or not (alpha > 0 and eta > 0 and gamma > 0):
            raise ValueError("sizes and priors must be positive")
        self.random.state = mix(seed)
        self.size, self.vocabulary = size, vocabulary
        self.alpha, self.eta, self.gamma = alpha, eta, gamma
        self.words, self.ends, self.choices, self.topics = Ints(), Ints(), Ints(), Ints()
        self.customers, self.totals, self.counts = Ints(), Ints(), Ints()
        self.held, self.distinct = Ints(), Ints()
        self.weights, self.mixture, self.rising = Doubles(), Doubles(), Doubles()
        self.widen(size)
        for document in documents:
            for word in document:
                if not 0 <= word < vocabulary:
                    raise ValueError(f"word {word} is not in the vocabulary")
                self.words.push(word)
                self.choices.push(-1)
            self.ends.push(self.words.size)
            for topic in range(size):
                self.topics.push(topic)
                self.customers.data[topic] += 1
        for n in range(self.words.size + 1):
            self.rising.push(log_rising(eta, n))
        self.held.grow(vocabulary)
        self.mixture.grow(size)

    def sweep(self, int sweeps, int length):
        """Resamples each document's choices and topics, over its first `length` words.

        The chain hardly moves among long documents, so let `length` grow. It never shrinks.
        """
        cdef int document, choice, start, stop
        self.length = max(self.length, length)
        with nogil:
            for _ in range(sweeps):
                start = 0
                for document in range(self.ends.size):
                    stop = start + min(self.length, self.ends.data[document] - start)
                    self.move_words(document, start, stop)
                    for choice in range(self.size):
                        self.move_topic(document, choice, start, stop)
                    start = self.ends.data[document]

    def topic_sizes(self):
        """The words in each topic that some document has."""
        return [self.totals.data[k] for k in range(self.topic_limit) if self.customers.data[k]]

    def word_counts(self):
        """By topic and word."""
        return np.frombuffer(self.counts.dump(), np.int32).reshape(-1, self.vocabulary)

    def log_joint(self):
        """Of the words read so far, their choices and the documents' topics, up to a constant."""
        cdef double total = 0
        cdef int topic, count, choice, start = 0, end
        for topic in range(self.topic_limit):
            if self.customers.data[topic]:
                total += log(self.gamma) + lgamma(self.customers.data[topic])
                total -= log_rising(self.vocabulary * self.eta, self.totals.data[topic])
        for count in self.counts.data[:self.counts.size]:
            total += self.rising.data[count]
        for end in self.ends.data[:self.ends.size]:
            self.count_choices(start, end)
            for choice in range(self.size):
                total += lgamma(self.mixture.data[choice] + self.alpha)
            start = end
        return total

    def restart(self, topics, choices):
        """Takes each document's L topics, and each token's choice among them."""
        cdef int document, token, topic, start = 0
        topics, choices = np.asarray(topics, np.int32), np.asarray(choices, np.int32)
        if (
            topics.size != self.topics.size or choices.size != self.choices.size
            or topics.min() < 0 or choices.min() < 0 or choices.max() >= self.size
        ):
            raise ValueError("the state does not fit the documents")
        self.topics.load(topics.tobytes())
        self.choices.load(choices.tobytes())
        self.length = self.words.size
        self.customers, self.totals, self.counts = Ints(), Ints(), Ints()
        self.widen(topics.max() + 1)
        for topic in self.topics.data[:self.topics.size]:
            self.customers.data[topic] += 1
        for document in range(self.ends.size):
            for token in range(start, self.ends.data[document]):
                topic = self.topics.data[document * self.size + self.choices.data[token]]
                self.count(topic, self.words.data[token], 1)
            start = self.ends.data[document]

    cdef int widen(self, int topic_limit) except -1 nogil:
        self.topic_limit = topic_limit
        self.customers.grow(topic_limit)
        self.totals.grow(topic_limit)
        self.weights.grow(topic_limit)
        return self.counts.grow(<Py_ssize_t>topic_limit * self.vocabulary)

    cdef void count_choices(self, int start, int end) noexcept nogil:
        cdef double* mixture = self.mixture.data
        cdef int choice
        for choice in range(self.size):
            mixture[choice] = 0
        for choice in self.choices.data[start:end]:
            if choice >= 0:
                mixture[choice] += 1

    cdef inline void count(self, int topic, int word, int change) noexcept nogil:
        cdef int32_t* counts = self.counts.data
        cdef int32_t* totals = self.totals.data
        counts[topic * self.vocabulary + word] += change
        totals[topic] += change

    cdef void count_held(self, int topic, int sign) noexcept nogil:
        cdef int word
        self.customers.data[topic] = self.customers.data[topic] + sign
        for word in self.distinct.data[:self.distinct.size]:
            self.count(topic, word, sign * self.held.data[word])

    cdef int move_topic(self, int document, int choice, int start, int stop) except -1 nogil:
        cdef int32_t* own = self.topics.data + document * self.size
        cdef int32_t* held = self.held.data
        cdef int token, word, topic, fresh = 0, length = 0
        for token in range(start, stop):
            if self.choices.data[token] == choice:
                word = self.words.data[token]
                if held[word] == 0:
                    self.distinct.push(word)
                held[word] += 1
                length += 1
        self.count_held(own[choice], -1)
        own[choice] = -1
        while fresh < self.topic_limit and self.customers.data[fresh]:
            fresh += 1
        self.widen(max(self.topic_limit, fresh + 1))

        cdef double* weights = self.weights.data
        cdef double best = -1e300
        for topic in range(self.topic_limit):
            weights[topic] = -1e300
            if topic == fresh:
                weights[topic] = log(self.gamma) + self.log_likelihood(topic, length)
            elif self.customers.data[topic]:
                weights[topic] = log(self.customers.data[topic])
                weights[topic] += self.log_likelihood(topic, length)
        for topic in own[:self.size]:
            if topic >= 0:
                weights[topic] = -1e300
        for topic in range(self.topic_limit):
            best = max(best, weights[topic])
        for topic in range(self.topic_limit):
            weights[topic] = exp(weights[topic] - best)
        own[choice] = choose(&self.random, weights, self.topic_limit)
        self.count_held(own[choice], 1)
        for word in self.distinct.data[:self.distinct.size]:
            held[word] = 0
        self.distinct.size = 0
        return 0

    cdef double log_likelihood(self, int topic, int length) noexcept nogil:
        """Of the held words, were they added to the topic."""
        cdef const int32_t* counts = self.counts.data + topic * self.vocabulary
        cdef const double* rising = self.rising.data
        cdef double total = -log_rising(
            self.totals.data[topic] + self.vocabulary * self.eta, length
        )
        cdef int word
        for word in self.distinct.data[:self.distinct.size]:
            total += rising[counts[word] + self.held.data[word]] - rising[counts[word]]
        return total

    cdef void move_words(self, int document, int start, int stop) noexcept nogil:
        cdef const int32_t* own = self.topics.data + document * self.size
        cdef double* mixture = self.mixture.data
        cdef int token, word, choice
        self.count_choices(start, stop)
        for token in range(start, stop):
            word, choice = self.words.data[token], self.choices.data[token]
            if choice >= 0:
                mixture[choice] -= 1
                self.count(own[choice], word, -1)
            for choice in range(self.size):
                self.weights.data[choice] = (
                    (mixture[choice] + self.alpha)
                    * (self.counts.data[own[choice] * self.vocabulary + word] + self.eta)
                    / (self.totals.data[own[choice]] + self.vocabulary * self.eta)
                )
            self.choices.data[token] = choice = choose(&self.random, self.weights.data, self.size)
            mixture[choice] += 1
            self.count(own[choice], word, 1)
