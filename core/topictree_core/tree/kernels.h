/* The tree's inner loops, sixteen numbers at a time. */
#ifndef TOPICTREE_KERNELS_H
#define TOPICTREE_KERNELS_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "cpu.h"

enum { LANES = 16 };
typedef float Four __attribute__((vector_size(16)));

/* Read as an integer, a float is its own log2 but for a bulge over each octave, which a parabola
 * fills to within 0.008. That gives the logarithm in steps. */
#define STEP (0.69314718f * 0x1p-23f)
#define BULGE(octave) ((octave) * (0.3466f - 0.3466f * 0x1p-23f * (octave)))

INLINE float quick_log(float x)
{
    int32_t bits;
    memcpy(&bits, &x, 4);
    return STEP * ((bits - 0x3F800000) + BULGE((float)(bits & 0x7FFFFF)));
}

/* How much likelier a topic's path makes a word than the collection does:
 * mixture(w) = carry * parent's mixture(w) + per_count * count(w) * rarity(w) + unseen. */
typedef struct {
    int32_t column, parent;
    float carry, per_count, unseen;
} Summand;

typedef struct {
    const Summand *topics; /* Parents first. The root's parent is -1, a row of zeros. */
    int topic_count;
    int width; /* Words in a row: a multiple of LANES. */
    float *cells; /* By column, then word: counts, which scoring turns into mixtures. */
    const float *rarity; /* By word: 1 / u(w). */
    const float *weight; /* By word: 0 in the padding. */
    float *scores; /* By column: the sum of weight * log(mixture). */
} Scoring;

/* Of stream/dividing.pxd, where a lane is one side of one division. */
typedef struct {
    int32_t word; /* Its number in the sample. */
    float count, weight, rarity;
    float carried; /* The part of a child's mixture that does not depend on its counts. */
} Term;

/* Of stream/likeness.pyx. Sums of integers are the same in any order. */
KERNEL(multiply_profiles, (product, one, other, width),
       int32_t *product, const int16_t *one, const int16_t *other, int width)
{
    uint32_t total = 0;
    for (int i = 0; i < width; i++)
        total += (uint32_t)(one[i] * other[i]);
    *product = total;
}

#define NAMED(name) name##_inline
#define TARGET
#define WIDTH 4
#include "loops.h"
#define NAMED(name) name##_avx2
#define TARGET AVX2
#define WIDTH AVX2_FLOATS
#include "loops.h"
#define NAMED(name) name##_avx512
#define TARGET AVX512
#define WIDTH AVX512_FLOATS
#include "loops.h"

#endif
