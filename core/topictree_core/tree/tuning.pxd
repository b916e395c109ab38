# The tuned numbers of the stream preset. tuning.pyx has their values and says what each does.

cdef struct Tuning:
    double root_strength, branch_strength, leaf_strength
    double root_alpha, branch_alpha, leaf_alpha, prior_power
    float lead, lead_terms
    double caution
    double visits, visit_decline, most_visits, stay, inertia, settled_documents
    double work, most_work_factor, young_documents, steady_drift, turmoil_pace, turmoil_visits
    int windows, examinations
    double leaf_churn, branch_churn, id_churn, survey_share
    double leaves, leaf_growth, least_leaf, least_evidence, split_margin
    double changed_share, changed_documents, size_power, surge, usual_recent_share
    int sample_terms, sample_document_terms, passes, power_iterations, priced_pairs
    double word_strength, common_strength, side_power
    double kind_strengths[3]
    int burst_interval, burst_documents, burst_words, burst_passes
    double least_surprise
    double profile_discount, least_bar, most_bar, half_bar_terms, bar_step
    double regroup_margin, branching, least_part


cdef Tuning tuning
