# The tuned numbers of the stream preset. tuning.pyx has their values and says what each buys.

cdef struct Tuning:
    double lead, title, rare
    double topic_share, own_share, strength, prior_power, top_say
    double vector_weight, vector_words, vector_own, caution
    double stray, fewest_for_strays
    double visits, price, drop, least_leaf
    int sample
    double recent, surge, spare, slack, stay
    double bar, margin, newcomer_bar, direction_share
    int most_children, small_parent
    double x1, x2, x3, x4, x5, x6, x7, x8, x9, promise, horizon, rare_power, fit_power, price_power, side_prior, up_say, free_until, root_power, least_fit, youth


cdef Tuning tuning
