/* A vector kernel's code for each pixel must melt into one loop, for its state to stay in
 * registers. Anywhere else, and under sanitizers, that would only make compiling slow. */
#ifndef RDZ_INLINE_H
#define RDZ_INLINE_H

#if defined(RDZ_VECTOR_KERNEL) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define RDZ_INLINE static inline __attribute__((always_inline))
#define RDZ_UNROLLED _Pragma("GCC unroll 16")
#else
#define RDZ_INLINE static inline
#define RDZ_UNROLLED
#endif

#endif
