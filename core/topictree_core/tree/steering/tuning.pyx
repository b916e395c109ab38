"""The tuned numbers of teaching. A change to one changes SAMPLER_VERSION."""

DEFAULTS = dict(
    # What a nat of the tree's own log probability is worth, where a lesson asks for a margin of 1.
    # Past the knee, in nats, each further one is worth less.
    tree_weight=0.1, knee=4,
    vector_share=1,  # The squared length of a document's vector, where its terms have 1.
    softness=0.5,  # How far a lesson falls short of its margin for each unit of its amount.
    # The margin of a document that a person has moved; and of any that is taught to a learned
    # topic, where no lessons of the others bound its pull.
    correction_margin=1.5, learned_margin=0.4,
    # Earlier lessons that are studied again for each taught arrival, and for any other.
    taught_studies=8, other_studies=1,
    # The share of the taught documents that would be placed outside the made topics is held to this
    # share of that of the other documents, within bounds.
    least_loss=0.005, most_loss=0.05, loss_share=0.33,
    bias_step=0.01, most_bias=1.2,
    x=[-0.1, 1.3, 1, 5, 0, 0, 0, 0],
)


def vary(**changes):
    """For benchmarks: every tree of this process has these values, and the other defaults."""
    global tuning
    tuning = DEFAULTS | changes


vary()
