"""The tuned numbers of the stream preset. A change to one changes SAMPLER_VERSION."""

DEFAULTS = dict(
    lead=1.8, title=2.5, rare=20,
    topic_share=0.3, own_share=0.4, strength=30, prior_power=0.4, top_say=0.3,
    vector_weight=0.3, vector_words=40, vector_own=0.5, caution=0.6,
    stray=0.05, young=500,
    visits=4, price=0.08, drop=0.7, least_leaf=0.15, sample=300,
    recent=0.05, surge=0.4, spare=0.2, slack=5, stay=0.1,
    bar=0.01, margin=0.02, newcomer_bar=0.1, direction_share=0.7, most_children=15, small_parent=50,
    x1=0, x2=0, x3=2, x4=0.5,
)


def vary(**changes):
    """For benchmarks: every tree of this process has these values, and the other defaults."""
    global tuning
    if unknown := changes.keys() - DEFAULTS.keys():
        raise KeyError(f"no such tuned number: {', '.join(sorted(unknown))}")
    tuning = DEFAULTS | changes


vary()
