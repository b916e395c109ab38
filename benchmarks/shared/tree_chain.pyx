"""The exact moves on a fixed corpus, one at a time, for tests and experiments."""

from libc.stdint cimport int32_t

from topictree_core.corpus cimport document_at
from topictree_core.tree.learning cimport Tree
from topictree_core.tree.paper.seating cimport PaperSeating
from topictree_core.tree.store cimport MAX_DEPTH, home_of, levels_of, strength, trace

from benchmarks.shared.tree_joint import log_joint
from topictree_core.bag import pack_bag
from topictree_core.corpus import Corpus
from topictree_core.settings import Settings


cpdef enum Move:
    PATH = 1  # The paper's two Gibbs steps.
    LEVELS = 2
    JUMP = 4  # Metropolis-Hastings with the levels summed out.
    PRESET = 8  # What the preset does on a visit.


cdef class Chain:
    """Documents are known by their position. Each starts where it would be seated on arrival."""
    cdef readonly Tree tree
    cdef PaperSeating seating
    cdef readonly long long visits  # To documents, by all sweeps so far.

    def __init__(
        self, documents, *, alpha, eta, double gamma=1, int max_leaves=10_000, stopping=None,
        seed=0,
    ):
        """`alpha` and `eta` are by level. With `stopping`, a Beta's parameters, depths vary."""
        corpus = Corpus()
        self.tree = Tree(corpus, Settings(
            seed=seed, preset="paper", depth=len(alpha), variable_depth=bool(stopping)
        ))
        self.seating = self.tree.seating
        self.seating.choice.stop, self.seating.choice.go_on = stopping or (0, 1)
        self.tree.max_leaves, self.tree.gamma = max_leaves, gamma
        for level in range(self.tree.depth):
            self.tree.alpha[level], self.tree.eta[level] = alpha[level], eta[level]
        for counts in documents:
            if not counts:
                raise ValueError("every document needs a word")
            self.tree.members.push(corpus.add(pack_bag(counts), 0))
        self.tree.prepare()
        for slot in range(len(self)):
            self.tree.count_frequencies(document_at(self.tree.corpus, slot), 1)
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
        self.tree.events.size = self.tree.unlabelled.size = self.tree.moves.size = 0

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
        cdef int path[MAX_DEPTH + 1]
        cdef int home = home_of(self.tree, slot), length = self.tree.nodes[home].level + 1
        trace(self.tree, home, path)
        return tuple([self.tree.nodes[path[level]].id for level in range(length)])

    def paths(self):
        """For each document, the ids of its topics from the root down."""
        return [self.path_of(slot) for slot in range(len(self))]

    def levels(self, document):
        """One byte for each term: words in the order given, with repeats side by side."""
        cdef int32_t slot = self.checked(document)
        return levels_of(self.tree, slot)[:document_at(self.tree.corpus, slot).length]

    def strengths(self):
        """By level: the sum of a topic's pseudo-counts."""
        return [strength(self.tree, level) for level in range(self.tree.depth)]

    def log_joint(self):
        return log_joint(self.tree, self.seating.choice.stop, self.seating.choice.go_on)
