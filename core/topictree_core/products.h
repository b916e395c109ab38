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
products_inline(const int8_t *wanted, const int8_t *vector, int size)
{
    int32_t shared = 0, own = 0;
    for (int i = 0; i < size; i++) {
        shared += wanted[i] * vector[i];
        own += vector[i] * vector[i];
    }
    return (Products){shared, own};
}

#if defined(__x86_64__)
#include <immintrin.h>

/* Written out, since compilers do not find the instruction that multiplies and adds in pairs. */
__attribute__((target("avx2"))) static inline Products
products_avx2(const int8_t *wanted, const int8_t *vector, int size)
{
    const __m256i ones = _mm256_set1_epi16(1);
    __m256i shared = _mm256_setzero_si256(), own = shared;
    int i = 0;
    for (; i + 32 <= size; i += 32) {
        const __m256i values = _mm256_loadu_si256((const __m256i *)(vector + i));
        const __m256i others = _mm256_loadu_si256((const __m256i *)(wanted + i));
        /* It takes one factor unsigned, so the signs move to the other. No value is -128, so
         * two products fit in 16 bits. */
        const __m256i sizes = _mm256_abs_epi8(values);
        const __m256i mixed = _mm256_maddubs_epi16(sizes, _mm256_sign_epi8(others, values));
        shared = _mm256_add_epi32(shared, _mm256_madd_epi16(ones, mixed));
        own = _mm256_add_epi32(own, _mm256_madd_epi16(ones, _mm256_maddubs_epi16(sizes, sizes)));
    }
    __m256i sums = _mm256_hadd_epi32(shared, own);
    sums = _mm256_hadd_epi32(sums, sums);
    Products total = products_inline(wanted + i, vector + i, size - i);
    total.shared += _mm256_extract_epi32(sums, 0) + _mm256_extract_epi32(sums, 4);
    total.own += _mm256_extract_epi32(sums, 1) + _mm256_extract_epi32(sums, 5);
    return total;
}
#endif

static inline Products products(const int8_t *wanted, const int8_t *vector, int size)
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2"))
        return products_avx2(wanted, vector, size);
#endif
    return products_inline(wanted, vector, size);
}

#endif
