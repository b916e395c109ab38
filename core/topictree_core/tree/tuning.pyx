"""The tuned numbers of the stream preset. A change to one changes SAMPLER_VERSION."""

DEFAULTS = dict(
    lead=1.8, title=2.5, rare=20,
    topic_share=0.35, own_share=0.4, strength=20, prior_power=0.3, top_say=0.2,
    vector_weight=0.3, vector_words=40, vector_own=0.5, caution=0.17,
    stray=0.05, fewest_for_strays=200, youth=4000, rare_power=1, fit_power=0.7, price_power=0.5, side_prior=0.2, up_say=0, free_until=0, root_power=0.5, least_fit=0.1,
    visits=4, price=0.05, drop=0.7, least_leaf=0.15, sample=300,
    recent=0.05, surge=0.4, spare=0.2, slack=5, stay=0.1,
    bar=0.01, margin=0.02, newcomer_bar=0.1, direction_share=0.7, most_children=15, small_parent=50,
    x1=0, x2=0, x3=1.5, x5=0, x6=0.1, x7=0, x8=0, x9=0, promise=8, horizon=0.1, x4=6,
)


def vary(**changes):
    """For benchmarks: every tree of this process has these values, and the other defaults."""
    global tuning
    if unknown := changes.keys() - DEFAULTS.keys():
        raise KeyError(f"no such tuned number: {', '.join(sorted(unknown))}")
    tuning = DEFAULTS | changes


vary()
