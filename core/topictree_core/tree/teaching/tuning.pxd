# The tuned numbers of teaching. tuning.pyx has their values and says what each does.

cdef struct Tuning:
    double tree_weight, knee, vector_share, cue_weight, correction_margin, learned_margin
    double softness, tag_softness, many_tags, distrust
    double hint_margin, hint_lessons
    int taught_studies, other_studies, kin_studies, restudies
    double sorting_passes, most_sorted
    double least_loss, most_loss, loss_share, bias_step, most_bias
    double usual_excess, doubt, strangeness_weight, strangeness_prior, overconfidence


cdef Tuning tuning
