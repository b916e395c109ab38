"""Learns how far the margins can be trusted, from where each lesson would go without itself."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from topictree_core.maths cimport exp
from topictree_core.tree.constraints cimport in_made
from topictree_core.tree.scoring cimport Scorer
from topictree_core.tree.store cimport ROOT, home_of, is_under
from topictree_core.tree.teaching.advice cimport Advice, Calibration, Lessons
from topictree_core.tree.teaching.tuning cimport tuning
from topictree_core.tree.teaching.weights cimport AMOUNT_UNIT, AMOUNTS, Lesson

cdef double MEMORY = 2000, SHORT_MEMORY = 400  # How many the means are of.
cdef int FEWEST_LESSONS = 3  # Without itself, a lesson of a smaller topic says nothing.
cdef double LEAST_SHARPNESS = 0.5, MOST_SHARPNESS = 20


cdef inline double clamp(double value, double low, double high) noexcept nogil:
    return min(max(value, low), high)


cdef void calibrate(Advice advice, Scorer scorer, const Lesson* lesson) noexcept nogil:
    """Corrections are no fair sample, since people pick them for being wrong."""
    if (
        lesson.pupil < 0 or lesson.is_correction or not in_made(advice.tree, lesson.topic)
        or advice.tree.nodes[lesson.topic].lessons < FEWEST_LESSONS
    ):
        return
    cdef Calibration* now = &advice.lessons.calibration
    now.studies = min(now.studies + 1, MEMORY)
    make_up_for(advice, lesson)
    advice.add_bias(scorer, True, True)
    step_sharpness(advice, lesson.topic)
    if not advice.tree.taught_only:
        step_bias(advice, lesson.topic)


cdef void make_up_for(Advice advice, const Lesson* lesson) noexcept nogil:
    """Taking a lesson out is not the same as never having had it: others have come to rely on it.

    So a part of its share is put back, such that old lessons do as well as new ones do.
    """
    cdef Calibration* now = &advice.lessons.calibration
    cdef double* margins = advice.margins.data
    cdef double part = now.redundancy * advice.lengths.square / AMOUNT_UNIT
    cdef double own = -INFINITY, rival = -1e9
    cdef int at, column
    for at in range(AMOUNTS):
        margins[lesson.columns[at]] += part * lesson.amounts[at]
    for column in advice.classes.data[:advice.classes.size]:
        if is_under(advice.tree, column, lesson.topic):
            own = max(own, margins[column])
        else:
            rival = max(rival, margins[column])
    cdef double lead = clamp(own - rival, -0.5, 0.5)
    if lesson.scale:
        now.redundancy += 0.005 * (now.first_lead - lead)
        now.redundancy = clamp(now.redundancy, -0.3, 0.7)
    else:
        now.firsts = min(now.firsts + 1, SHORT_MEMORY)
        now.first_lead += (lead - now.first_lead) / now.firsts


cdef void step_sharpness(Advice advice, int topic) noexcept nogil:
    """Up the gradient of the topic's log probability. A few lessons seem too sure, since the
    tree has gathered other documents around them, so the sharpness that they favour is toned down.
    """
    cdef Calibration* now = &advice.lessons.calibration
    cdef const double* margins = advice.margins.data
    cdef double lead, weight, best = margins[advice.best_class()]
    cdef double overconfidence = 1 + tuning.overconfidence / advice.tree.nodes[topic].lessons
    cdef double mass = 0, mean = 0, own_mass = 0, own_mean = 0
    cdef int column
    for column in advice.classes.data[:advice.classes.size]:
        lead = max(overconfidence * (margins[column] - best), -10)
        weight = exp(now.sharpness * lead)
        mass, mean = mass + weight, mean + weight * lead
        if is_under(advice.tree, column, topic):
            own_mass, own_mean = own_mass + weight, own_mean + weight * lead
    if own_mass:
        lead = max(now.sharpness * (own_mean / own_mass - mean / mass), -10)
        now.sharpness *= exp(2 * lead / (now.studies + 50))
        now.sharpness = clamp(now.sharpness, LEAST_SHARPNESS, MOST_SHARPNESS)


cdef void step_bias(Advice advice, int topic) noexcept nogil:
    """Towards where a chosen share of the lessons would be lost: placed outside the made topics,
    and otherwise rightly. That share is small unless untaught documents go outside more often than
    lessons would, which shows that they have subjects of their own.
    """
    cdef Calibration* now = &advice.lessons.calibration
    cdef const double* margins = advice.margins.data
    cdef int column, inside = ROOT
    for column in advice.classes.data[:advice.classes.size]:
        if in_made(advice.tree, column):
            inside = column if inside == ROOT or margins[column] > margins[inside] else inside
    cdef bint strays = advice.best_class() != inside
    now.strays += (strays - now.strays) / min(now.studies, SHORT_MEMORY)
    cdef double doubt = 0.01 + tuning.doubt / advice.lessons.size
    cdef double excess = (now.outside + doubt) / (now.strays + doubt) - tuning.usual_excess
    cdef double loss = clamp(excess * tuning.most_loss, tuning.least_loss, tuning.most_loss)
    if now.bias < 0:  # Holding on to every lesson would draw in much that is not like them.
        loss = max(loss, tuning.loss_share * (now.outside - now.strays))
    now.bias += tuning.bias_step * (loss - (strays and is_under(advice.tree, inside, topic)))
    now.bias = clamp(now.bias, -tuning.most_bias, tuning.most_bias)


cdef void note_arrival(Lessons lessons, int32_t slot) noexcept nogil:
    cdef Calibration* now = &lessons.calibration
    cdef bint outside = not in_made(lessons.tree, home_of(lessons.tree, slot))
    now.tagged += ((lessons.of(slot) != NULL) - now.tagged) / 16
    if lessons.of(slot) == NULL:
        now.untaught = max(min(now.untaught + 1, lessons.tree.members.size - lessons.size), 1)
        now.passed_over += (now.tagged * now.tagged - now.passed_over) / now.untaught
        now.outside += (outside - now.outside) / min(now.untaught, SHORT_MEMORY)


cdef bint is_sound(const Calibration* now) noexcept nogil:
    return (
        LEAST_SHARPNESS <= now.sharpness <= MOST_SHARPNESS and -10 < now.bias < 10
        and -1 <= now.redundancy <= 1 and -1 <= now.first_lead <= 1
        and 0 <= now.outside <= 1 and 0 <= now.strays <= 1
        and 0 <= now.tagged <= 1 and 0 <= now.passed_over <= 1
        and 0 <= now.studies <= MEMORY and 0 <= now.firsts <= MEMORY and 0 <= now.untaught < 1e15
    )
