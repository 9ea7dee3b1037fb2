/* The code for each pixel must melt into one loop, for its state to stay in registers. */
#ifndef RDZ_INLINE_H
#define RDZ_INLINE_H

#define RDZ_INLINE static inline __attribute__((always_inline))
#define RDZ_UNROLLED _Pragma("GCC unroll 16")

#endif
