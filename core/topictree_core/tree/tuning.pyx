"""The tuned numbers of the stream preset. A change to one changes SAMPLER_VERSION."""

DEFAULTS = dict(
    # The strength of the prior on a topic's words, in documents of average length.
    root_strength=2000, branch_strength=60, leaf_strength=30,
    # The Dirichlet on a document's shares of the levels. The middle levels divide theirs.
    root_alpha=65, branch_alpha=30, leaf_alpha=30,
    # On the nested-CRP prior. At 1, short texts fall into a few large leaves.
    prior_power=0.5,
    # Titles and first lines say most. A term's weight is 1 + lead / (1 + position / lead_terms).
    lead=1.8, lead_terms=10,
    # Probabilities divide the scores by this times the root of the number of terms.
    caution=0.6,

    # Older documents revisited for each arrival at 10,000 documents, the power of their number by
    # which that falls, and its bound.
    visits=5, visit_decline=0.4, most_visits=16,
    # A document stays unless another path is better by stay + inertia * sqrt(terms) nats, or by
    # less until there are so many documents.
    stay=0.3, inertia=0.1, settled_documents=4000,

    # The work of reshaping that an operation pays for, and how many times that at most in a
    # collection that is young or in turmoil.
    work=11000, most_work_factor=4, young_documents=3000,
    # The drift that chance alone gives. In full turmoil, an operation counts as so many more, and
    # pays for so many more visits.
    steady_drift=0.1, turmoil_pace=3, turmoil_visits=8,
    # Windows in as many operations as there are documents; and what may change in one, as a share
    # of the documents or of the topics.
    windows=10, leaf_churn=0.035, branch_churn=0.05, id_churn=0.06,
    # Operations between surveys of all leaves, as a share of the documents; and the leaves that
    # are examined before the next may start.
    survey_share=0.03, examinations=6,

    # The ceiling on leaves at 10,000 documents, and the power of their number by which it grows.
    leaves=45, leaf_growth=0.15,
    # A leaf is examined again once this share of it, or this many documents, have come or gone.
    changed_share=0.15, changed_documents=100,
    # A new leaf has this many documents times the root of all, and this evidence in nats.
    least_leaf=0.15, least_evidence=5,
    # How much more a split must be worth than its merge costs, since it was fitted to its sample.
    split_margin=1.3,
    # Worth grows with this power of the documents. It is below 1, since small subjects matter too.
    size_power=0.65,
    # A side of recent documents is worth so much more, and one with a usual share of them nothing.
    surge=6, usual_recent_share=0.3,
    # Pairs priced for merging after a survey of a full tree; fewer if it has room, more to shrink.
    priced_pairs=5,

    # Terms in a sample, and from any one document, so that none has much say.
    sample_terms=16000, sample_document_terms=150,
    # Of the search for two sides, and of the search for the first one's principal direction.
    passes=6, power_iterations=10,
    # In that search, a word's Beta has this strength, plus so much times its share of all terms.
    word_strength=3, common_strength=1500,
    side_power=0.4,  # Softens the pull of the larger side.
    kind_strengths=[0.3, 2, 12],  # In the evidence: of the Betas of words, from telling to dull.

    # Arrivals between searches for a burst, those looked at, the words tried and the passes that
    # widen one.
    burst_interval=150, burst_documents=600, burst_words=6, burst_passes=2,
    least_surprise=12,  # In nats: about what the luckiest of a vocabulary's words has by chance.

    profile_discount=0.5,  # Off each count in a leaf's profile, since rare words are mostly chance.
    # The cosine that siblings need rises from the least towards the most with the amount of text,
    # half way at so many terms. Each level down adds a step.
    least_bar=0.012, most_bar=0.15, half_bar_terms=900_000, bar_step=0.15,
    regroup_margin=0.008,  # The cosine by which a regrouping must be better.
    branching=1.5,  # A level has at most 2 + this times a root of the next one's size.
    least_part=0.02,  # Of all documents, for a part of a division that goes ahead of the rest.
)


def vary(**changes):
    """For benchmarks: every tree of this process has these values, and the other defaults."""
    global tuning
    if unknown := changes.keys() - DEFAULTS.keys():
        raise KeyError(f"no such tuned number: {', '.join(sorted(unknown))}")
    tuning = DEFAULTS | changes


vary()
