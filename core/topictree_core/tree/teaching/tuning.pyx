"""The tuned numbers of teaching. A change to one changes SAMPLER_VERSION."""

DEFAULTS = dict(
    # What a nat of the tree's own log probability is worth, where a lesson asks for a margin of 1.
    # Past the knee, in nats, each further one is worth less.
    tree_weight=0.1, knee=1.5,
    vector_share=1,  # The squared length of a document's vector, where its terms have 1.
    cue_weight=1.5,  # A term has from 2 at the start of a text to 1 at its end.
    # How far a lesson falls short of its margin for each unit of its amount. Among many tags some
    # are wrong, so these get more: half of it when their topic has so many.
    softness=0.75, tag_softness=0.5, many_tags=100,
    distrust=3,  # And so much more for each unit by which a rival leads.
    # A hint asks for this margin. Its softness is doubled once its topic has so many lessons.
    hint_margin=0.7, hint_lessons=10,
    # The margin of a document that a person has moved; and of any that is taught to a learned
    # topic, where no lessons of the others bound its pull.
    correction_margin=1.5, learned_margin=0.5,
    # Earlier lessons that are studied again for each taught arrival, and for any other.
    taught_studies=8, other_studies=1,
    kin_studies=16,  # And those of its new topic, for a lesson that is changed.
    restudies=4,  # Passes over the lessons when their cues have changed.
    # Where few documents are tagged, a tag visits others: all of them so many times while the tags
    # grow by a factor of e, and at most so many at once.
    sorting_passes=8, most_sorted=96,

    # The share of the lessons that the bias may lose to the topics outside. It rises from the least
    # once untaught documents go there so many times as often as lessons would. `doubt` lessons are
    # added to both, and below zero the bias gives up this share of the difference.
    least_loss=0.003, most_loss=0.05, usual_excess=1.3, doubt=15, loss_share=0.33,
    bias_step=0.01, most_bias=1.2,
    # What words that only untaught documents use add to that bias, and their pseudo-count.
    strangeness_weight=1, strangeness_prior=8,
    overconfidence=3,  # The sharpness from a topic of so many lessons is halved.
)


def vary(**changes):
    """For benchmarks: every tree of this process has these values, and the other defaults."""
    global tuning
    tuning = DEFAULTS | changes


vary()
