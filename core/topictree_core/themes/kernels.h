/* The themes' inner loops. */
#ifndef TOPICTREE_THEMES_KERNELS_H
#define TOPICTREE_THEMES_KERNELS_H

#include <stdint.h>
#include <string.h>

#include "cpu.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

/* A walk along a word's row. An entry has a dish in its low 16 bits and a count in its high 32. */
typedef struct {
    double sum; /* Over the dishes k, of count(k) * weights[k]. */
    int32_t count; /* Of one dish. */
} Walk;

typedef uint64_t Entries __attribute__((may_alias));

INLINE Walk finish_walk(const Entries *entry, int left, const double *weights, int dish,
                        double a, double b, double c_and_d, int32_t count)
{
    for (int i = 0; i < left; i++) {
        a += (int32_t)(entry[i] >> 32) * weights[(uint16_t)entry[i]];
        count |= (int32_t)(entry[i] >> 32) & -((uint16_t)entry[i] == dish);
    }
    return (Walk){(a + b) + c_and_d, count};
}

INLINE Walk walk_plain(const Entries *entry, int size, const double *weights, int dish)
{
    double sums[4] = {0};
    int32_t count = 0;
    for (; size >= 4; size -= 4, entry += 4)
        for (int i = 0; i < 4; i++) {
            sums[i] += (int32_t)(entry[i] >> 32) * weights[(uint16_t)entry[i]];
            count |= (int32_t)(entry[i] >> 32) & -((uint16_t)entry[i] == dish);
        }
    return finish_walk(entry, size, weights, dish, sums[0], sums[1], sums[2] + sums[3], count);
}

#if defined(__x86_64__)
/* The counts of four entries. If the dish is among them, a lane of `found` gets its count. */
AVX2 INLINE __m256d four_counts(const Entries *entry, int dish, __m128i *found)
{
    __m128 first = _mm_loadu_ps((void *)entry), second = _mm_loadu_ps((void *)(entry + 2));
    __m128i counts = (__m128i)_mm_shuffle_ps(first, second, _MM_SHUFFLE(3, 1, 3, 1));
    __m128i dishes = (__m128i)_mm_shuffle_ps(first, second, _MM_SHUFFLE(2, 0, 2, 0));
    *found |= counts & _mm_cmpeq_epi32(dishes & _mm_set1_epi32(0xFFFF), _mm_set1_epi32(dish));
    return _mm256_cvtepi32_pd(counts);
}

INLINE int32_t count_found(__m128i found)
{
    uint64_t both = found[0] | found[1];
    return both | both >> 32;
}

/* Written out, since compilers do not find it. */
AVX2 static inline Walk walk_avx2(const Entries *entry, int size, const double *weights, int dish)
{
    __m256d sums = _mm256_setzero_pd();
    __m128i found = _mm_setzero_si128();
    for (; size >= 4; size -= 4, entry += 4)
        sums += four_counts(entry, dish, &found) * (__m256d){
            weights[(uint16_t)entry[0]], weights[(uint16_t)entry[1]],
            weights[(uint16_t)entry[2]], weights[(uint16_t)entry[3]]};
    return finish_walk(
        entry, size, weights, dish, sums[0], sums[1], sums[2] + sums[3], count_found(found));
}
#else
#define walk_avx2 walk_plain
#endif

INLINE Walk walk(const void *entries, int size, const double *weights, int dish)
{
    return USES_AVX2 ? walk_avx2(entries, size, weights, dish)
                     : walk_plain(entries, size, weights, dish);
}

/* Multiplies scores[k] by 1 + count(k) * scale for each dish k of a row. Gives one dish's count. */
INLINE int32_t favour_plain(double *scores, const Entries *entry, int size, double scale, int dish)
{
    int32_t count = 0;
    for (int i = 0; i < size; i++) {
        scores[(uint16_t)entry[i]] *= 1 + (int32_t)(entry[i] >> 32) * scale;
        count |= (int32_t)(entry[i] >> 32) & -((uint16_t)entry[i] == dish);
    }
    return count;
}

#if defined(__x86_64__)
AVX2 static inline int32_t favour_avx2(double *scores, const Entries *entry, int size, double scale,
                                       int dish)
{
    __m128i found = _mm_setzero_si128();
    for (; size >= 4; size -= 4, entry += 4) {
        double *a = scores + (uint16_t)entry[0], *b = scores + (uint16_t)entry[1];
        double *c = scores + (uint16_t)entry[2], *d = scores + (uint16_t)entry[3];
        __m256d raised = (__m256d){*a, *b, *c, *d} * (1 + four_counts(entry, dish, &found) * scale);
        *a = raised[0], *b = raised[1], *c = raised[2], *d = raised[3];
    }
    return count_found(found) | favour_plain(scores, entry, size, scale, dish);
}
#else
#define favour_avx2 favour_plain
#endif

INLINE int32_t favour(double *scores, const void *entries, int size, double scale, int dish)
{
    return USES_AVX2 ? favour_avx2(scores, entries, size, scale, dish)
                     : favour_plain(scores, entries, size, scale, dish);
}

KERNEL(invert, (inverse, words, prior, size),
       double *restrict inverse, const double *words, double prior, int size)
{
    for (int k = 0; k < size; k++)
        inverse[k] = 1 / (words[k] + prior);
}

KERNEL(blend_counts, (blended, a, local, b, top, size),
       double *restrict blended, double a, const double *local, double b, const double *top,
       int size)
{
    for (int k = 0; k < size; k++)
        blended[k] = a * local[k] + b * top[k];
}

KERNEL(weigh_dishes, (pull, inverse, seated, a, local, b, top, size),
       double *restrict pull, const double *inverse, const double *seated, double a,
       const double *local, double b, const double *top, int size)
{
    for (int k = 0; k < size; k++)
        pull[k] = inverse[k] * (seated[k] + a * local[k] + b * top[k]);
}

/* x (x + 1) ... (x + n - 1) for n = 2 pairs, with the i-th and the i-th last taken together. */
INLINE double rising(double x, int pairs)
{
    double ends = x * (x + (2 * pairs - 1)), product = ends;
    for (int i = 1; i < pairs; i++)
        product *= ends + i * (2 * pairs - 1 - i);
    return product;
}

/* values[k] /= x (x + 1) ... (x + terms - 1), where x = counts[k] + start and terms < 32.
 * Each bit of `terms` has a loop of its own, whose fixed length lets it be vectorised. */
KERNEL(divide_by_rising, (values, counts, start, terms, size),
       double *restrict values, const double *counts, double start, int terms, int size)
{
    if (terms & 16)
        for (int k = 0; k < size; k++)
            values[k] /= rising(counts[k] + start, 8);
    if (terms & 8)
        for (int k = 0; k < size; k++)
            values[k] /= rising(counts[k] + (start + (terms & 16)), 4);
    if (terms & 4)
        for (int k = 0; k < size; k++)
            values[k] /= rising(counts[k] + (start + (terms & 24)), 2);
    if (terms & 2)
        for (int k = 0; k < size; k++)
            values[k] /= rising(counts[k] + (start + (terms & 28)), 1);
    if (terms & 1)
        for (int k = 0; k < size; k++)
            values[k] /= counts[k] + (start + (terms & 30));
}

/* Brings each positive value into [1, 2), and adds the power of two to its exponent. */
KERNEL(carry_exponents, (values, exponents, size),
       double *restrict values, int64_t *restrict exponents, int size)
{
    for (int k = 0; k < size; k++) {
        uint64_t bits;
        memcpy(&bits, &values[k], 8);
        exponents[k] += (int64_t)(bits >> 52) - 1023;
        bits = (bits & 0x000FFFFFFFFFFFFFULL) | 0x3FF0000000000000ULL;
        memcpy(&values[k], &bits, 8);
    }
}

/* For an exponent up to 0. Zero below -500. */
INLINE double power_of_two(int64_t exponent)
{
    uint64_t bits = (uint64_t)(exponent + 1023) << 52 & -(uint64_t)(exponent >= -500);
    double value;
    memcpy(&value, &bits, 8);
    return value;
}

/* Gives the values their exponents back, less the highest. */
KERNEL(restore_exponents, (values, exponents, size),
       double *restrict values, const int64_t *exponents, int size)
{
    int64_t highest = exponents[0];
    for (int k = 0; k < size; k++)
        highest = exponents[k] > highest ? exponents[k] : highest;
    for (int k = 0; k < size; k++)
        values[k] *= power_of_two(exponents[k] - highest);
}

#endif
