# The tuned numbers of the stream preset. tuning.pyx has their values and says what each buys.

cdef struct Tuning:
    double lead, title, rare
    double topic_share, own_share, strength, prior_power, top_say, caution
    double vector_weight, vector_words, vector_own
    double stray, few_documents
    double visits, sample, urgency
    double price, side_prior, least_leaf, drop, id_price
    double recent, surge, promise, spare, stay
    double bar, margin, newcomer_bar, direction_share, direction_bar
    double most_children, small_parent, largest_share


cdef Tuning tuning
