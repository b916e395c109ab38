# The tuned numbers of teaching. tuning.pyx has their values and says what each does.

cdef struct Tuning:
    double tree_weight, knee, vector_share, softness, correction_margin, learned_margin
    int taught_studies, other_studies
    double least_loss, most_loss, loss_share, bias_step, most_bias
    double x[8]


cdef Tuning tuning
