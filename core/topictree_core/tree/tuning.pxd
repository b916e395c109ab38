# The tuned numbers of the stream preset. tuning.pyx has their values and says what each does.

cdef struct Tuning:
    double root_strength, branch_strength, leaf_strength
    double root_alpha, branch_alpha, leaf_alpha, prior_power
    float lead, lead_terms
    double vector_weight, caution, vector_caution, cosine_weight
    double visits, visit_decline, most_visits, stay, inertia
    double work, most_work_factor, small_collection, steady_drift, turmoil_inertia
    double youth, youth_terms, reshapes, young_reshapes, branch_churn, survey_share
    int latest_arrivals, windows, examinations
    double changed_share, changed_documents, least_leaf, least_evidence
    double least_gain, least_vector_gain, words_beside_vectors, size_power, length_power
    double few_documents, gain_price, young_merge_worth, merge_worth
    double early_share, newcomer_ratio, surge, usual_recent_share
    int least_uses, least_newcomers, priced_pairs
    int sample_terms, sample_document_terms, vector_terms, passes, power_iterations
    double word_strength, common_strength, side_power
    double kind_strengths[3]
    double side_vector_weight, vector_evidence, vector_chance
    int burst_interval, burst_documents, burst_words, burst_passes
    double least_surprise, housed_share
    double profile_discount, largest_say, direction_share
    double least_bar, most_bar, half_bar_terms, bar_step, direction_bar, newcomer_bar
    double regroup_margin, branching, least_part
    double least_own_words, general_share
    double part_kinship, branch_kinship, most_kinship, stranger_kinship, usual_kinship


cdef Tuning tuning
