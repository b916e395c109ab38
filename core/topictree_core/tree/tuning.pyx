"""The tuned numbers of the stream preset. A change to one changes SAMPLER_VERSION."""

DEFAULTS = dict(
    # The strength of the prior on a topic's words, in documents of average length.
    root_strength=2000, branch_strength=60, leaf_strength=45,
    # The Dirichlet on a document's shares of the levels. The middle levels divide theirs.
    root_alpha=65, branch_alpha=30, leaf_alpha=30,
    # On the nested-CRP prior. At 1, short texts fall into a few large leaves.
    prior_power=0.65,
    # Titles and first lines say most. A term's weight is 1 + lead / (1 + position / lead_terms).
    lead=1.8, lead_terms=10,
    vector_weight=55,  # The nats that a vector's cosine of 1 with a leaf is worth.
    # Probabilities divide the scores by so much times the root of the terms' weight, plus so much
    # of the vector's weight.
    caution=0.6, vector_caution=0.05,
    cosine_weight=3,  # Of that cosine in novelty, beside the words' mean.

    # Older documents revisited for each arrival at 10,000 documents, the power of their number by
    # which that falls, and its bound.
    visits=5, visit_decline=0.4, most_visits=16,
    # A document stays unless another path is better by stay + inertia * sqrt(terms) nats, or by
    # less while its leaf is young.
    stay=0.3, inertia=0.1,

    # The work of reshaping that an operation pays for, and how many times that at most in a
    # collection that is small or in turmoil.
    work=11000, most_work_factor=4, small_collection=3000,
    # Turmoil is the drift beyond what chance gives. It adds inertia to all but the latest arrivals,
    # which are also the ones that a leaf for newcomers looks through.
    steady_drift=0.1, turmoil_inertia=5, latest_arrivals=300,
    # A topic is young for so many arrivals. A leaf forms for twice as many at about so few terms.
    youth=4000, youth_terms=5,
    # The splits and merges that an established leaf earns as it grows by a factor of e, and those
    # that all young leaves earn as they make the collection grow by that factor.
    reshapes=0.12, young_reshapes=20,
    # Windows in as many operations as there are documents, and the share of the documents that may
    # get another branch in one.
    windows=10, branch_churn=0.045,
    # Operations between surveys of all leaves, as a share of the documents; and the leaves that
    # are examined before the next may start.
    survey_share=0.03, examinations=6,

    # A leaf is examined again once this share of it, or this many documents, have come or gone.
    changed_share=0.15, changed_documents=100,
    # A new leaf has this many documents times the root of all, and this evidence in nats.
    least_leaf=0.15, least_evidence=5,
    # The gain that makes a split of a fiftieth of the documents worth 1: by words, and by vectors.
    # Beside vectors, words count for so much.
    least_gain=0.0089, least_vector_gain=0.15, words_beside_vectors=0.15,
    # Worth grows with this power of the leaf's share, since small subjects matter too. A gain by
    # words falls with this power of the texts' length.
    size_power=0.75, length_power=0.75,
    # That gain is lower if it rests on words with fewer uses in the sample. It pays this much of
    # the price of naming each document's side; at 1, a tree of noisy short texts collapses.
    least_uses=8, gain_price=0.8,
    few_documents=1200,  # With fewer, fewer uses are asked for.
    # Two leaves are merged if parting them is worth less: if both are young, and if not.
    young_merge_worth=0.7, merge_worth=0.2,
    priced_pairs=4,  # For merging, after a survey; more if the tree must shrink.
    # A leaf's early documents are of this first part of its life. A side is newcomers if its share
    # of those is under this part of its share of the rest, and then so few can found a leaf.
    early_share=0.33, newcomer_ratio=0.25, least_newcomers=6,
    # A side that is more recent than the other, beyond this share, is worth so much more.
    usual_recent_share=0.2, surge=8,

    # Terms in a sample, and from any one document, so that none has much say. A vector counts as so
    # many.
    sample_terms=16000, sample_document_terms=150, vector_terms=32,
    # Of the search for two sides, and of the search for the first one's principal direction.
    passes=6, power_iterations=10,
    # In that search, a word's Beta has this strength, plus so much times its share of all terms.
    word_strength=3, common_strength=1500,
    side_power=0.4,  # Softens the pull of the larger side.
    kind_strengths=[0.3, 2, 12],  # In the evidence: of the Betas of words, from telling to dull.
    # Vectors' weights in that search and in the evidence; and what any two sides gain by chance, in
    # mean squares of a vector.
    side_vector_weight=55, vector_evidence=25, vector_chance=1.9,

    # Arrivals between searches for a burst, those looked at, the words tried and the passes that
    # widen one.
    burst_interval=100, burst_documents=600, burst_words=6, burst_passes=2,
    least_surprise=10,  # In nats: about what the luckiest of a vocabulary's words has by chance.
    housed_share=0.67,  # A burst that is this much in one leaf, or in new ones, is left to splits.

    profile_discount=0.5,  # Off each count in a leaf's profile, since rare words are mostly chance.
    largest_say=1.5,  # Of a leaf in the mean of all, in average leaves. So a flood is not the mean.
    direction_share=0.4,  # Of vectors, in how alike two leaves are.
    # The cosine that siblings need rises from the least towards the most with the amount of text,
    # half way at so many terms. Each level down adds a step.
    least_bar=0.012, most_bar=0.15, half_bar_terms=900_000, bar_step=0.15,
    # What vectors add to it, and what it adds if one subject came long after the other.
    direction_bar=0.025, newcomer_bar=0.15,
    regroup_margin=0.008,  # The cosine by which a regrouping must be better.
    branching=1.5,  # A level has at most 2 + this times a root of the next one's size.
    least_part=0.02,  # Of all documents, for a part of a division that goes ahead of the rest.

    # Under `variable_depth`, the kinship that an inner topic must add to be shown. A leaf must add
    # this share of what those near it do.
    least_own_words=0.1, general_share=0.4,
    part_kinship=0.2,  # What leaves need, besides their cosine, to form a topic below a branch.
    # Among few leaves, a large branch is most of the mean that cosines are taken from. So kinship
    # alone makes a branch, if it is this much for each leaf of the tree, up to a bound.
    branch_kinship=0.05, most_kinship=0.7,
    stranger_kinship=0.3,  # Leaves of two branches that have more are no strangers.
    usual_kinship=0.3,  # If a leaf usually adds less, the bars fall in proportion.
)


def vary(**changes):
    """For benchmarks: every tree of this process has these values, and the other defaults."""
    global tuning
    if unknown := changes.keys() - DEFAULTS.keys():
        raise KeyError(f"no such tuned number: {', '.join(sorted(unknown))}")
    tuning = DEFAULTS | changes


vary()
