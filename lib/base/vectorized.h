/* RDZ_VECTORIZED marks a function whose plain C loops the compiler turns into vector code.
 *
 * Where the toolchain can, it compiles the function and all that it calls a second time for AVX2,
 * and the loader picks by the CPU. Both copies give the same bits, since the compiler may neither
 * reorder nor fuse float operations. So a sum of floats is only vectorized if the source keeps a
 * partial sum for each of RDZ_LANES. */
#ifndef RDZ_VECTORIZED_H
#define RDZ_VECTORIZED_H

#include <string.h>

/* Sanitized builds get one copy: the loader would run its choice before the sanitizer has started,
 * and crash. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define RDZ_VECTORIZED __attribute__((target_clones("avx2", "default"), flatten))
#else
#define RDZ_VECTORIZED
#endif

enum {
    RDZ_LANES = 8 /* floats in the widest vector */
};

/* Four floats, which every vector unit has. Arithmetic on them works lane by lane. */
typedef float rdz_quad __attribute__((vector_size(4 * sizeof(float))));

static inline rdz_quad rdz_load_quad(const float *values)
{
    rdz_quad quad;
    memcpy(&quad, values, sizeof quad);
    return quad;
}

static inline float rdz_sum_lanes(const float sums[RDZ_LANES])
{
    rdz_quad halves = rdz_load_quad(sums) + rdz_load_quad(sums + 4);
    return (halves[0] + halves[2]) + (halves[1] + halves[3]);
}

/* These two round the count up to a multiple of RDZ_LANES. The pragmas keep the loop over the lanes
 * whole until it has become one instruction, and unroll the other. */
static inline float rdz_dot(const float *a, const float *b, int count)
{
    float sums[RDZ_LANES] = {0};
#pragma GCC unroll 4
    for (int i = 0; i < count; i += RDZ_LANES) {
#pragma GCC unroll 1
        for (int j = 0; j < RDZ_LANES; j++)
            sums[j] += a[i + j] * b[i + j];
    }
    return rdz_sum_lanes(sums);
}

static inline void rdz_add_scaled(float *restrict sum, const float *restrict terms, float scale,
                                  int count)
{
#pragma GCC unroll 4
    for (int i = 0; i < count; i += RDZ_LANES) {
#pragma GCC unroll 1
        for (int j = 0; j < RDZ_LANES; j++)
            sum[i + j] += scale * terms[i + j];
    }
}

/* Unlike fminf and fmaxf, each of these is one instruction. A NaN in `a` gives `b`. */
static inline float rdz_lesser(float a, float b)
{
    return a < b ? a : b;
}

static inline float rdz_greater(float a, float b)
{
    return a > b ? a : b;
}

#endif
