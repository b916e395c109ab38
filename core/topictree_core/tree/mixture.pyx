"""Parts a document's words among up to three paths. It is a question, and changes nothing.

The different words are taken in order of first appearance, and all start on the usual path. Each
other leaf then bids for stretches of them, by Viterbi over the words' log likelihoods, with a price
for each switch. The best bid wins a path if it gains enough.
"""

cimport cython
from libc.math cimport INFINITY, fabsf, sqrt
from libc.stdint cimport int8_t, int32_t

from topictree_core.buffers cimport Doubles, Ints
from topictree_core.corpus cimport Document, document_at, tokens_of
from topictree_core.learner cimport Questions
from topictree_core.maths cimport log
from topictree_core.tree.constraints cimport in_made
from topictree_core.tree.learning cimport Tree
from topictree_core.tree.scoring cimport Scorer, quick_log
from topictree_core.tree.store cimport MAX_TERMS, ROOT, ancestor_at, home_of, is_under, shown_as
from topictree_core.tree.tuning cimport tuning
from topictree_core.vectors cimport vector_in

from topictree_core.results import Part

cpdef enum:
    MOST_WORDS = 1200  # Different ones, of a document.

cdef enum:
    MOST_PATHS = 3
    TITLE_WORDS = 10
    BLOCK = 32  # So many leaves bid side by side, in loops that the compiler vectorises.

# In nats. A switch costs more in a long text, which has more places for a lucky one.
cdef double SWITCH = 2, SWITCH_BY_ROOT = 0.15
# A further path pays this, more within a branch, and a part of all that the words differ by between
# it and the paths so far. Words are not independent, so chance gains grow with that sum.
cdef double PRICE = 2.5, SIBLING_PRICE = 1, CONTRAST_PRICE = 0.08
# What a text's sentences share, off the price of a switch at the start of one.
cdef double OPENING_BONUS = 1.5
# Titles say most, so a bid gains this much more by those of the first words that speak for it.
cdef double TITLE_BONUS = 0.2


cdef struct Bid:
    float gain  # With the best choice of stretches.
    float contrast
    float wholes[MOST_PATHS - 1]  # What it would gain by all the words of each part.


@cython.final
cdef class Mixer:
    cdef Tree tree
    cdef Scorer scorer
    cdef Ints words
    cdef Ints table  # Floats, by word and then column: the log likelihoods.
    cdef Py_ssize_t columns  # In whole blocks.
    cdef Doubles log_priors  # By column.
    cdef Ints bids  # A Bid for each column.
    cdef int leaves[MOST_PATHS]  # The usual one first.
    cdef int count
    # By word: the index of its leaf, its log likelihood there, and the price of a switch before it.
    cdef int32_t owners[MOST_WORDS]
    cdef float fits[MOST_WORDS]
    cdef float switches[MOST_WORDS]
    # Answers are noted without the GIL. For each document: how many leaves and words it has, the
    # leaves, and each word with its owner.
    cdef Ints notes
    cdef Py_ssize_t taken

    def __cinit__(self, Tree tree not None):
        self.tree, self.scorer = tree, tree.new_scorer()
        self.words, self.table, self.notes, self.bids = Ints(), Ints(), Ints(), Ints()
        self.columns, self.log_priors = (tree.node_count + BLOCK - 1) // BLOCK * BLOCK, Doubles()
        self.bids.grow(self.columns * sizeof(Bid) // sizeof(int32_t))
        cdef double power = 1 if tree.layered else tuning.prior_power
        cdef int column
        for column in range(tree.node_count):
            self.log_priors.push(power * log(max(tree.nodes[column].documents, 1)))

    def of_members(self, slots):
        cdef Ints asked = Ints()
        cdef const Document* document
        cdef int32_t slot
        for slot in slots:
            self.tree.corpus.check(slot)
            asked.push(slot)
        with nogil:
            for slot in asked.data[:asked.size]:
                document = document_at(self.tree.corpus, slot)
                self.words.size = self.count = 0
                if document.length:
                    self.scorer.score_member(slot)
                    self.mix(document, home_of(self.tree, slot), NULL)
                self.note()
        return [
            self.take(self.id_of(max(home_of(self.tree, slot), ROOT)), False)
            for slot in asked.data[:asked.size]
        ]

    def of_texts(self, Questions texts not None, topic_ids, Questions openers not None):
        """`openers` has each text's words that begin a sentence, in the order of its bag."""
        cdef const Document* document
        cdef const int8_t* vector
        cdef Py_ssize_t i
        with nogil:
            for i in range(min(texts.documents.size, openers.documents.size)):
                document = <Document*>texts.documents.data[i]
                vector = vector_in(texts.vectors, i) if self.tree.directions.dimensions else NULL
                self.words.size = self.count = 0
                if document.length and self.tree.order.size > 1:
                    self.scorer.score_text(document, vector)
                    self.mix(
                        document, self.scorer.best_end(ROOT), <Document*>openers.documents.data[i]
                    )
                self.note()
        return [self.take(topic_id, True) for topic_id in topic_ids]

    cdef int mix(self, const Document* document, int leaf, const Document* openers) except -1 nogil:
        """The scorer has just scored the document."""
        cdef int i
        self.tabulate(document)
        self.price_switches(openers)
        self.leaves[0], self.count = leaf, 1
        for i in range(self.words.size):
            self.owners[i], self.fits[i] = 0, self.row(i)[leaf]
        while self.count < min(MOST_PATHS, self.words.size):
            leaf = self.best_bidder()
            if not (leaf and self.award(leaf)):
                break
        return 0

    cdef inline float* row(self, int word) noexcept nogil:
        return <float*>self.table.data + word * self.columns

    cdef int tabulate(self, const Document* document) except -1 nogil:
        """Words beyond those that the tree counts are scored too, as a text of their own."""
        cdef const int32_t* tokens = tokens_of(document)
        cdef int i, length = document.length
        if self.tree.layered:  # Then all are counted, and would speak for their own leaf.
            length = self.scorer.terms.size
        self.words.size = 0
        for i in range(length):
            if (i == 0 or tokens[i] != tokens[i - 1]) and self.words.size < MOST_WORDS:
                self.words.push(tokens[i])
        self.table.grow(self.columns * self.words.size)
        cdef int done = self.copy_scored(0)
        cdef Document untitled = Document(0, 0, 0)
        while done < self.words.size:
            self.scorer.document, self.scorer.terms.size = &untitled, 0
            for i in range(done, min(done + MAX_TERMS, self.words.size)):
                self.scorer.terms.push(self.words.data[i])
            self.scorer.score_words(-1)
            done += self.copy_scored(done)
        return 0

    cdef int copy_scored(self, int start) noexcept nogil:
        """Fills the table from this word on with the scorer's different terms, and counts them."""
        cdef const int32_t* terms = self.scorer.terms.data
        cdef const float* mixtures = self.scorer.job.cells
        cdef Py_ssize_t column, count = self.tree.node_count, width = self.scorer.job.width
        cdef float* row
        cdef int i, size = 0
        for i in range(self.scorer.terms.size):
            if (i == 0 or terms[i] != terms[i - 1]) and start + size < self.words.size:
                row = self.row(start + size)
                size += 1
                for column in range(count):
                    row[column] = mixtures[column * width + i]
                for column in range(count):
                    row[column] = quick_log(row[column])
        return size

    cdef inline double usual_switch(self) noexcept nogil:
        return SWITCH + SWITCH_BY_ROOT * sqrt(self.words.size)

    cdef void price_switches(self, const Document* openers) noexcept nogil:
        cdef int i, found = 0, count = openers.length if openers != NULL else 0
        for i in range(self.words.size):
            self.switches[i] = self.usual_switch()
            if found < count and tokens_of(openers)[found] == self.words.data[i]:
                self.switches[i] -= OPENING_BONUS / count
                found += 1

    cdef bint may_bid(self, int leaf) noexcept nogil:
        cdef int other
        for other in self.leaves[:self.count]:
            if is_under(self.tree, other, shown_as(self.tree, leaf)):
                return False
        if self.tree.taught_only and not in_made(self.tree, leaf):
            return False
        return self.tree.nodes[leaf].documents and not self.tree.nodes[leaf].children

    cdef bint has_sibling(self, int leaf) noexcept nogil:
        """Whether one of the paths so far is in its branch."""
        cdef int other, branch = ancestor_at(self.tree, leaf, 1)
        for other in self.leaves[:self.count]:
            if is_under(self.tree, other, branch):
                return True
        return False

    cdef void take_bids(self, Py_ssize_t start) noexcept nogil:
        """For the block of columns that starts here."""
        cdef float lefts[BLOCK]
        cdef float wons[BLOCK]
        cdef float contrasts[BLOCK]
        cdef float wholes[MOST_PATHS - 1][BLOCK]
        cdef float fit, switch, lead, left, won
        cdef const float* row
        cdef Py_ssize_t i, at, owner
        for at in range(BLOCK):
            lefts[at] = wons[at] = contrasts[at] = wholes[0][at] = wholes[1][at] = 0
        for i in range(self.words.size):
            row, owner = self.row(i) + start, self.owners[i]
            fit, switch = self.fits[i], self.switches[i]
            for at in range(BLOCK):
                lead, left, won = row[at] - fit, lefts[at], wons[at]
                lefts[at] = max(left, won - switch)
                wons[at] = max(won, left - switch) + lead
                contrasts[at] += fabsf(lead)
                wholes[owner][at] += lead
        cdef Bid* bids = <Bid*>self.bids.data + start
        for at in range(BLOCK):
            bids[at].gain, bids[at].contrast = max(lefts[at], wons[at]), contrasts[at]
            bids[at].wholes[0], bids[at].wholes[1] = wholes[0][at], wholes[1][at]

    cdef int best_bidder(self) noexcept nogil:
        """Or 0. A leaf that merely fits the whole of a part better is a rival, and no new matter.

        So a bid must also beat the most that any such swap would gain.
        """
        cdef double best = -INFINITY, swap = 0, largest = 0, bid
        cdef const double* priors = self.log_priors.data
        cdef const Bid* it
        cdef int i, leaf, bidder = 0
        for i in range(self.columns // BLOCK):
            self.take_bids(i * BLOCK)
        for leaf in self.scorer.ends.data[:self.scorer.ends.size]:
            if not self.tree.nodes[leaf].children:
                largest = max(largest, priors[leaf])
            if not self.may_bid(leaf):
                continue
            it = <Bid*>self.bids.data + leaf
            for i in range(self.count):
                swap = max(swap, it.wholes[i] + priors[leaf] - priors[self.leaves[i]])
            if it.gain > max(it.wholes[0] + it.wholes[1], 0) + 0.01:  # It switches.
                bid = it.gain + priors[leaf] - CONTRAST_PRICE * it.contrast
                bid -= SIBLING_PRICE * self.has_sibling(leaf)
                for i in range(min(self.words.size, TITLE_WORDS)):
                    bid += TITLE_BONUS * max(self.row(i)[leaf] - self.fits[i], 0)
                if bid > best:
                    best, bidder = bid, leaf
        # The price of a path includes its first switch.
        return bidder if best - largest - swap + self.usual_switch() > PRICE else 0

    cdef bint award(self, int leaf) noexcept nogil:
        """Gives a leaf the words that it bid for, unless that would leave a path with none."""
        cdef bint switched[MOST_WORDS][2]  # Whether the best way to each state ends in a switch.
        cdef int32_t owners[MOST_WORDS]
        cdef float left = 0, won = 0
        cdef int i, kept = 0
        for i in range(self.words.size):
            switched[i][0] = won - self.switches[i] > left
            switched[i][1] = left - self.switches[i] > won
            left, won = max(left, won - self.switches[i]), max(won, left - self.switches[i])
            won += self.row(i)[leaf] - self.fits[i]
        cdef bint wins = won > left
        for i in range(self.words.size - 1, -1, -1):
            owners[i] = self.count if wins else self.owners[i]
            kept |= 1 << owners[i]
            wins ^= switched[i][wins]
        if kept != (2 << self.count) - 1:
            return False
        self.leaves[self.count] = leaf
        self.count += 1
        for i in range(self.words.size):
            self.owners[i], self.fits[i] = owners[i], self.row(i)[self.leaves[owners[i]]]
        return True

    cdef int note(self) except -1 nogil:
        cdef int i
        self.notes.push(self.count)
        self.notes.push(self.words.size)
        for i in range(self.count):
            self.notes.push(self.leaves[i])
        for i in range(self.words.size):
            self.notes.push(self.words.data[i])
            self.notes.push(self.owners[i])
        return 0

    cdef object id_of(self, int column):
        return self.tree.nodes[shown_as(self.tree, column)].id

    cdef list take(self, topic_id, bint with_words):
        if self.taken >= self.notes.size:
            raise ValueError("there are more topics than documents")
        cdef const int32_t* noted = self.notes.data + self.taken
        cdef int i, count = noted[0], size = noted[1]
        cdef const int32_t* pairs = noted + 2 + count
        self.taken += 2 + count + 2 * size
        ids = [topic_id, *[self.id_of(noted[2 + i]) for i in range(1, count)]]
        cdef dict parts = {it: [] for it in ids}  # Two leaves may be shown as one topic.
        for i in range(size):
            word = self.tree.corpus.text_of(pairs[2 * i]) if with_words else None
            parts[ids[pairs[2 * i + 1]]].append(word)
        return [
            Part(it, len(words) / <double>size if size else 1.0, words if with_words else [])
            for it, words in sorted(parts.items(), key=lambda part: -len(part[1]))
        ]
