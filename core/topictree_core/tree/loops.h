/* The loops of kernels.h, which includes this once for each width of vector. Each lane is worked
 * by itself, so the width does not change the bits. */

#define Floats NAMED(Floats)
#define Integers NAMED(Integers)
#define PARTS (LANES / WIDTH)
typedef float Floats __attribute__((vector_size(4 * WIDTH), aligned(4), may_alias));
typedef int32_t Integers __attribute__((vector_size(4 * WIDTH)));

TARGET INLINE Floats NAMED(log_steps)(Floats x)
{
    Floats octave = __builtin_convertvector((Integers)x & 0x7FFFFF, Floats);
    return __builtin_convertvector((Integers)x - 0x3F800000, Floats) + BULGE(octave);
}

/* Gives each topic the counts of all that is under it. */
TARGET static inline void NAMED(add_up_topics)(const Scoring *job)
{
    const ptrdiff_t width = job->width / WIDTH;
    const Summand *topics = job->topics;
    Floats *cells = (Floats *)job->cells;
    for (int i = job->topic_count - 1; i > 0; i--) {
        Floats *above = cells + topics[i].parent * width, *own = cells + topics[i].column * width;
        for (ptrdiff_t at = 0; at < width; at++)
            above[at] += own[at];
    }
}

TARGET static inline void NAMED(score_topics)(const Scoring *given)
{
    const Scoring job = *given;
    const ptrdiff_t width = job.width / WIDTH;
    const Floats *rarity = (const Floats *)job.rarity, *weight = (const Floats *)job.weight;
    for (int i = 0; i < job.topic_count; i++) {
        const Summand topic = job.topics[i];
        const Floats *above = (Floats *)job.cells + topic.parent * width;
        Floats *own = (Floats *)job.cells + topic.column * width;
        union {
            Floats parts[PARTS];
            Four fours[LANES / 4];
        } sum = {{{0}}};
        for (ptrdiff_t start = 0; start < width; start += PARTS)
            for (int part = 0; part < PARTS; part++) {
                const ptrdiff_t at = start + part;
                const Floats mixture = topic.carry * above[at]
                    + (topic.per_count * own[at] * rarity[at] + topic.unseen);
                own[at] = mixture;
                sum.parts[part] += weight[at] * NAMED(log_steps)(mixture);
            }
        const Four four = (sum.fours[0] + sum.fours[2]) + (sum.fours[1] + sum.fours[3]);
        job.scores[topic.column] = STEP * ((four[0] + four[2]) + (four[1] + four[3]));
    }
}

/* `counts` is by word, then lane. `own` is 1 where they include these terms. */
TARGET static inline void NAMED(fit_terms)(float *fits, const Term *terms, int size,
    const float *counts, const float *own, const float *per_count, float strength)
{
    for (int part = 0; part < PARTS; part++) {
        const Floats *counted = (const Floats *)counts + part;
        const Floats is_own = ((const Floats *)own)[part], each = ((const Floats *)per_count)[part];
        Floats sum = {0};
        for (const Term *it = terms; it < terms + size; it++) {
            Floats others = (counted[it->word * PARTS] - is_own * it->count) * it->rarity + strength;
            sum += it->weight * NAMED(log_steps)(it->carried + each * others);
        }
        ((Floats *)fits)[part] = STEP * sum;
    }
}

TARGET static inline void NAMED(count_terms)(float *counts, const Term *terms, int size,
    const float *change)
{
    for (const Term *it = terms; it < terms + size; it++)
        for (int part = 0; part < PARTS; part++)
            ((Floats *)counts)[it->word * PARTS + part] += ((const Floats *)change)[part] * it->count;
}

/* `sums` is by dimension, then lane. The width is a multiple of 4. */
TARGET static inline void NAMED(project_row)(float *products, const float *row, int width,
    const float *sums)
{
    for (int part = 0; part < PARTS; part++) {
        const Floats *sum = (const Floats *)sums + part;
        Floats totals[4] = {{0}};
        for (ptrdiff_t at = 0; at < width; at += 4)
            for (int i = 0; i < 4; i++)
                totals[i] += row[at + i] * sum[(at + i) * PARTS];
        ((Floats *)products)[part] = (totals[0] + totals[1]) + (totals[2] + totals[3]);
    }
}

TARGET static inline void NAMED(count_row)(float *sums, const float *row, int width,
    const float *change)
{
    for (ptrdiff_t at = 0; at < width; at++)
        for (int part = 0; part < PARTS; part++)
            ((Floats *)sums)[at * PARTS + part] += ((const Floats *)change)[part] * row[at];
}

#undef Floats
#undef Integers
#undef PARTS
#undef NAMED
#undef TARGET
#undef WIDTH
