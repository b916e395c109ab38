/* Scores one document on every path of the tree, eight words at a time.
 *
 * The one formula below is compiled once for any CPU and once for AVX2. Both do the same IEEE
 * operations in the same order, so they give the same bits. */
#ifndef TOPICTREE_KERNELS_H
#define TOPICTREE_KERNELS_H

#include <stdint.h>

enum { LANES = 8 };
typedef float Floats __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t Integers __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

/* How much likelier a topic's path makes a word than the collection does:
 * mixture(w) = carry * parent's mixture(w) + per_count * count(w) * rarity(w) + unseen. */
typedef struct {
    int32_t column, parent, is_scored;
    float carry, per_count, unseen;
} Summand;

typedef struct {
    const Summand *topics; /* Parents first. The root's parent is a row of zeros in `mixtures`. */
    int topic_count;
    int width; /* Words in a row: a multiple of LANES. */
    const int32_t *counts; /* By column, then word. */
    const float *rarity; /* By word: 1 / u(w). */
    const float *weight; /* By word: 0 in the padding. */
    float *mixtures; /* By column, then word. Written for every topic. */
    float *scores; /* By column. Written if scored: the sum of weight * log(mixture). */
} Scoring;

static inline __attribute__((always_inline)) void score_paths_inline(const Scoring *job)
{
    const int vectors = job->width / LANES;
    const Floats *rarity = (const Floats *)job->rarity, *weight = (const Floats *)job->weight;
    for (int i = 0; i < job->topic_count; i++) {
        const Summand topic = job->topics[i];
        const Integers *counts = (const Integers *)job->counts + topic.column * vectors;
        const Floats *above = (const Floats *)job->mixtures + topic.parent * vectors;
        Floats *own = (Floats *)job->mixtures + topic.column * vectors;
        Floats sum = {0};
        for (int v = 0; v < vectors; v++) {
            Floats count = __builtin_convertvector(counts[v], Floats);
            Floats mixture = topic.carry * above[v] + (topic.per_count * count * rarity[v] + topic.unseen);
            own[v] = mixture;
            if (!topic.is_scored)
                continue;
            /* Read as an integer, a float is its own log2 but for a bulge over each octave, which
             * a parabola fills to within 0.008. */
            Integers bits = (Integers)mixture - 0x3F800000;
            Floats octave = __builtin_convertvector(bits & 0x7FFFFF, Floats) * 0x1p-23f;
            Floats log2 = __builtin_convertvector(bits, Floats) * 0x1p-23f;
            sum += weight[v] * (log2 + 0.3466f * octave * (1 - octave));
        }
        if (topic.is_scored)
            job->scores[topic.column] = 0.69314718f
                * (((sum[0] + sum[4]) + (sum[2] + sum[6])) + ((sum[1] + sum[5]) + (sum[3] + sum[7])));
    }
}

typedef void (*Kernel)(const Scoring *);

static inline void score_paths_plain(const Scoring *job) { score_paths_inline(job); }

#if defined(__x86_64__)
__attribute__((target("avx2"))) static inline void score_paths_avx2(const Scoring *job)
{
    score_paths_inline(job);
}

static inline Kernel avx2_kernel(void)
{
    return __builtin_cpu_supports("avx2") ? score_paths_avx2 : 0;
}
#else
static inline Kernel avx2_kernel(void) { return 0; }
#endif

#endif
