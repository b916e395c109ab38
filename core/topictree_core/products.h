/* The sums behind the cosine of two vectors of small integers. They are exact, so the version for
 * AVX2 gives what the plain one gives. */
#ifndef TOPICTREE_PRODUCTS_H
#define TOPICTREE_PRODUCTS_H

#include <stdint.h>

typedef struct {
    int32_t shared; /* The dot product of the two. */
    int32_t own; /* That of the second with itself. */
} Products;

static inline __attribute__((always_inline)) Products
products_inline(const int16_t *wanted, const int8_t *vector, int size)
{
    int32_t shared = 0, own = 0;
    for (int i = 0; i < size; i++) {
        const int16_t value = vector[i];
        shared += wanted[i] * value;
        own += value * value;
    }
    return (Products){shared, own};
}

#if defined(__x86_64__)
#include <immintrin.h>

/* Written out, since compilers do not find the instruction that multiplies and adds in pairs. */
__attribute__((target("avx2"))) static inline Products
products_avx2(const int16_t *wanted, const int8_t *vector, int size)
{
    __m256i shared = _mm256_setzero_si256(), own = shared;
    int i = 0;
    for (; i + 16 <= size; i += 16) {
        const __m256i values = _mm256_cvtepi8_epi16(_mm_loadu_si128((const __m128i *)(vector + i)));
        const __m256i weights = _mm256_loadu_si256((const __m256i *)(wanted + i));
        shared = _mm256_add_epi32(shared, _mm256_madd_epi16(values, weights));
        own = _mm256_add_epi32(own, _mm256_madd_epi16(values, values));
    }
    __m256i sums = _mm256_hadd_epi32(shared, own);
    sums = _mm256_hadd_epi32(sums, sums);
    Products total = products_inline(wanted + i, vector + i, size - i);
    total.shared += _mm256_extract_epi32(sums, 0) + _mm256_extract_epi32(sums, 4);
    total.own += _mm256_extract_epi32(sums, 1) + _mm256_extract_epi32(sums, 5);
    return total;
}
#endif

static inline Products products(const int16_t *wanted, const int8_t *vector, int size)
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2"))
        return products_avx2(wanted, vector, size);
#endif
    return products_inline(wanted, vector, size);
}

#endif
