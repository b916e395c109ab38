"""The exact moves on a fixed corpus, one at a time, for tests and experiments."""

from libc.stdint cimport int32_t

from topictree_core.buffers cimport blob_length
from topictree_core.corpus cimport document_at
from topictree_core.tree.learning cimport TreeLearner
from topictree_core.tree.paper.seating cimport PaperSeating
from topictree_core.tree.state cimport Seat, levels_of, seat_at, shortfall_of

from benchmarks.shared.tree_joint import log_joint
from topictree_core.bag import pack_bag
from topictree_core.corpus import Corpus
from topictree_core.settings import Settings
from topictree_core.tree.queries import Tree


cpdef enum Move:
    PATH = 1  # The paper's two Gibbs steps.
    LEVELS = 2
    JUMP = 4  # Metropolis-Hastings with the levels summed out.
    PRESET = 8  # What the preset does on a visit.


cdef class Chain:
    """Documents are known by their position. Each starts where it would be seated on arrival."""
    cdef readonly TreeLearner tree
    cdef PaperSeating seating
    cdef readonly long long visits  # To documents, by all sweeps so far.

    def __init__(
        self, documents, *, alpha, eta=None, double gamma=1, double power=1, bint damped=False,
        int max_leaves=10_000, stopping=None, seed=0,
    ):
        """`alpha` and `eta` are by level. With no `eta`, the prior on topics is the centred one.

        With `stopping`, the two parameters of a Beta, depths vary.
        """
        corpus = Corpus()
        self.tree = Tree(corpus, Settings(
            seed=seed, preset="paper", depth=len(alpha), variable_depth=bool(stopping)
        ))
        self.tree.priors.stop, self.tree.priors.go_on = stopping or (0, 1)
        self.seating = self.tree.seating
        self.tree.max_leaves = max_leaves
        self.tree.priors.centred, self.tree.priors.damped = eta is None, damped
        self.tree.priors.gamma, self.tree.priors.power = gamma, power
        for level in range(self.tree.depth):
            self.tree.priors.alpha[level] = alpha[level]
            self.tree.priors.eta[level] = 0 if eta is None else eta[level]
        for counts in documents:
            if not counts:
                raise ValueError("every document needs a word")
            self.tree.members.push(corpus.add(pack_bag(counts), 0))
        self.tree.prepare()
        for slot in range(len(self)):
            self.tree.read_terms(document_at(self.tree.corpus, slot), self.tree.terms)
            self.tree.count_frequencies(self.tree.terms, 1)
        for slot in range(len(self)):
            self.seating.seat(slot)

    def __len__(self):
        return self.tree.members.size

    cdef int32_t checked(self, int32_t document) except -1:
        self.tree.corpus.check(document)
        return document

    def sweep(self, int moves, int times=1, documents=None):
        """Gives each document the moves, joined with `|`, in turn."""
        cdef int32_t slot
        slots = range(len(self)) if documents is None else [self.checked(it) for it in documents]
        for _ in range(times):
            for slot in slots:
                self.visit(slot, moves)
        self.visits += times * len(slots)
        self.tree.events.size = 0

    cdef int visit(self, int32_t slot, int moves) except -1:
        if moves & PRESET:
            return self.seating.resample(slot)
        self.seating.visit.begin(slot)
        self.seating.visit.view(self.seating.visit.home)
        if moves & PATH:
            self.seating.step_path()
        if moves & JUMP:
            self.seating.jump()
        return self.seating.visit.step_levels() if moves & LEVELS else 0

    def reseat(self, document):
        """Seats the document again as if it had just arrived. This move is not exact."""
        self.seating.seat(self.checked(document))

    def place(self, document, topic_id, bytes levels=None):
        """Moves it to a leaf, or to a new path below an inner topic, and gives its new path.

        Without `levels` it draws fresh ones.
        """
        cdef int column = self.tree.column_of(topic_id)
        self.seating.visit.begin(self.checked(document))
        if levels is None:
            self.seating.seat_on(column)
        elif len(levels) == self.seating.visit.terms.size and max(levels) < self.tree.depth:
            self.seating.move(column, levels)
        else:
            raise ValueError("each term needs one level of the tree")
        return self.path_of(document)

    cdef tuple path_of(self, int32_t slot):
        cdef const Seat* seat = seat_at(self.tree, slot)
        cdef int length = self.tree.depth - shortfall_of(self.tree, slot)
        return tuple([self.tree.nodes[seat.path[level]].id for level in range(length)])

    def paths(self):
        """For each document, the ids of its topics from the root down."""
        return [self.path_of(slot) for slot in range(len(self))]

    def levels(self, document):
        """One byte for each term: words in the order given, with repeats side by side."""
        cdef const Seat* seat = seat_at(self.tree, self.checked(document))
        return levels_of(seat)[:blob_length(seat) - sizeof(Seat)]

    def strengths(self):
        """By level: the sum of a topic's pseudo-counts."""
        return [self.tree.strength(level) for level in range(self.tree.depth)]

    def log_joint(self):
        return log_joint(self.tree)
