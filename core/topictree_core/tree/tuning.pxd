# The tuned numbers of the stream preset. tuning.pyx has their values and says what each buys.

cdef struct Tuning:
    double lead, title, rare
    double topic_share, own_share, strength, prior_power, top_say
    double vector_weight, vector_words, vector_own, caution
    double stray, young
    double visits, price, drop, least_leaf
    int sample
    double recent, surge, spare, slack, stay
    double bar, margin, newcomer_bar, direction_share
    int most_children, small_parent
    double x1, x2, x3, x4


cdef Tuning tuning
