"""The tuned numbers of the stream preset. A change to one changes SAMPLER_VERSION."""

DEFAULTS = dict(
    # Words. A term weighs 1 + lead / (1 + position / 10), since texts begin with their subject.
    lead=1.8,
    title=2.7,  # Times that in a title. At 1, tickets gather by their small talk.
    rare=12,  # A word that so many in 10,000 documents have counts half, or threads become topics.

    # Scores, as in scoring.pxd.
    topic_share=0.4,  # Of a text's words; the rest are any text's. Less blurs short texts.
    own_share=0.36,  # Of those, from a path's last topic. More lets leaves stray across branches.
    strength=30,  # Of the prior on a topic's words, in documents. Less gives leaves of one story.
    prior_power=0.3,  # On the nested-CRP prior. At 1, short texts fall into a few large leaves.
    top_say=0.25,  # Of a path's first topic, which keeps the broad classes whole.
    caution=0.19,  # Scores over this times the root of a text's weight give true probabilities.
    # A cosine of 1 is worth this for each word of the text, and for so many more. So vectors decide
    # for a short text, and words still count for a long one.
    vector_weight=0.18, vector_words=80,
    vector_own=0.6,  # As `own_share`, for directions.
    stray=0.18,  # Of the usual fit, to be sorted. More leaves out strangers, and more of our own.
    few_documents=300,  # A smaller collection has no usual fit, and no shape worth keeping.

    # Work.
    visits=4,  # For each arrival at 10,000 documents. More buys nothing.
    sample=300,  # Documents of one examination, which bounds an operation.
    urgency=6,  # Of a topic's changes, against its wait. It finds a new subject where that lands.

    price=0.0095,  # Of a topic, times the root of the documents. It sets the size of the tree.
    side_prior=0.06,  # Of the price of naming a document's side. At 0, any word splits a leaf.
    least_leaf=0.15,  # Times the root of the documents: a leaf's size. It keeps litter out.
    drop=0.7,  # A leaf goes under this part of either, so that none comes and goes by turns.
    id_price=3,  # The prices that a split must pay if it would cost an id its documents.

    # Ages and ids, as in ages.pxd.
    recent=0.07,  # The latest share of the documents. They move freely.
    surge=0.4,  # Newcomers are under this part of the others' age. They get topics of their own.
    promise=8,  # The most times over that a subject counts for being recent, to be found early.
    spare=0.22,  # The share of its documents that a topic may lose. It keeps ids meaningful.
    stay=0.1,  # The cost of leaving at half of that, so that only the best moves are made.

    # Parents, as in grouping.pxd.
    bar=0.005,  # The likeness that siblings need. More gives a finer top, and breaks up classes.
    margin=0.02,  # Added for a move and taken off for staying, so that topics do not wander.
    newcomer_bar=0.1,  # Added for newcomers, so that a flood swamps no old branch.
    direction_share=0.7,  # Of vectors in a likeness, where words have 1.
    direction_bar=0.04,  # Added with vectors, by which all topics seem more alike.
    most_children=15,  # What fits on a slide.
    small_parent=50,  # Documents. A smaller parent may go at any age, which keeps trees shallow.
    largest_share=0.3,  # A top-level topic with more gives way to its children, as an era should.
)


def vary(**changes):
    """For benchmarks: every tree of this process has these values, and the other defaults."""
    global tuning
    if unknown := changes.keys() - DEFAULTS.keys():
        raise KeyError(f"no such tuned number: {', '.join(sorted(unknown))}")
    tuning = DEFAULTS | changes


vary()
