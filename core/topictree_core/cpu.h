/* Compiles an inner loop once for any CPU and once for each wider set of vector instructions.
 * All do the same IEEE operations in the same order, so they give the same bits. */
#ifndef TOPICTREE_CPU_H
#define TOPICTREE_CPU_H

#define INLINE static inline __attribute__((always_inline))

static int widest_kernel = 2; /* Of plain, AVX2 and AVX-512. Tests lower it. */

#if defined(__x86_64__)
#define AVX2 __attribute__((target("avx2")))
#define AVX512 __attribute__((target("avx512f,avx512bw")))
#define USES_AVX2 (widest_kernel >= 1 && __builtin_cpu_supports("avx2"))
#define USES_AVX512 (widest_kernel >= 2 && __builtin_cpu_supports("avx512bw"))
#define AVX2_FLOATS 8
#define AVX512_FLOATS 16
#else
#define AVX2
#define AVX512
#define USES_AVX2 0
#define USES_AVX512 0
#define AVX2_FLOATS 4
#define AVX512_FLOATS 4
#endif

#define WIDEST(name) (USES_AVX512 ? name##_avx512 : USES_AVX2 ? name##_avx2 : name##_inline)

/* Defines `name`, whose body follows. */
#define KERNEL(name, arguments, ...)                                                  \
    INLINE void name##_body(__VA_ARGS__);                                             \
    static inline void name##_inline(__VA_ARGS__) { name##_body arguments; }          \
    AVX2 static inline void name##_avx2(__VA_ARGS__) { name##_body arguments; }       \
    AVX512 static inline void name##_avx512(__VA_ARGS__) { name##_body arguments; }   \
    INLINE void name(__VA_ARGS__) { WIDEST(name) arguments; }                         \
    INLINE void name##_body(__VA_ARGS__)

#endif
