/* Forces inlining and unrolling inside the vector kernels.
 *
 * A kernel's work on one pixel spans many functions. Only when all of them are inlined into one
 * loop does its state stay in registers. In any other file, and under sanitizers, that would only
 * make compiling slow, so there these are ordinary inline functions. */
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
