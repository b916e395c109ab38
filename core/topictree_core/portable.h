/* What C compilers offer and Cython has no word for. */
#ifndef TOPICTREE_PORTABLE_H
#define TOPICTREE_PORTABLE_H

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "topictree stores its snapshots little-endian"
#endif

#define topictree_prefetch(address) __builtin_prefetch(address)

#endif
