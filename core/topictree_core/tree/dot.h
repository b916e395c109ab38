/* The dot product of two rows of floats whose width is a multiple of DOT_LANES. It is compiled once
 * for any CPU and once for AVX2. Both add in the same order, so they give the same bits. */
#ifndef TOPICTREE_DOT_H
#define TOPICTREE_DOT_H

enum { DOT_LANES = 32 };
typedef float Eight __attribute__((vector_size(32), aligned(4), may_alias));

static inline __attribute__((always_inline)) float
dot_inline(const float *one, const float *other, int width)
{
    const Eight *x = (const Eight *)one, *y = (const Eight *)other;
    Eight a = {0}, b = {0}, c = {0}, d = {0};
    for (int i = 0; i < width / 8; i += 4) {
        a += x[i] * y[i];
        b += x[i + 1] * y[i + 1];
        c += x[i + 2] * y[i + 2];
        d += x[i + 3] * y[i + 3];
    }
    a = (a + b) + (c + d);
    return ((a[0] + a[4]) + (a[2] + a[6])) + ((a[1] + a[5]) + (a[3] + a[7]));
}

#if defined(__x86_64__)
__attribute__((target("avx2"))) static inline float
dot_avx2(const float *one, const float *other, int width)
{
    return dot_inline(one, other, width);
}
#endif

static inline float dot(const float *one, const float *other, int width)
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2"))
        return dot_avx2(one, other, width);
#endif
    return dot_inline(one, other, width);
}

#endif
