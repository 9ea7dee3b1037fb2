/* Arithmetic for training: matrix products, and vectors for the trainer's own loops. */
#ifndef TRAIN_MATRIX_H
#define TRAIN_MATRIX_H

#include <stdbool.h>
#include <stddef.h>

/* Loads OpenBLAS. Call it once, before any product. A product runs on its caller's thread. */
bool matrix_start(void);

typedef enum {
    AS_IS,
    TRANSPOSED
} matrix_form;

/* c = scale * a * b + kept * c, as BLAS's sgemm has it for matrices stored by rows. After any
 * transposing, a is `rows` by `depth`, and b is `depth` by `columns`. */
void matrix_multiply(matrix_form a_form, matrix_form b_form, int rows, int columns, int depth,
                     float scale, const float *a, int a_stride, const float *b, int b_stride,
                     float kept, float *c, int c_stride);

/* sums += scale * values */
void vector_add_scaled(float *restrict sums, const float *values, size_t count, float scale);

/* Compiles a function both for AVX2 and for any CPU; the loader picks one. Each lane is computed on
 * its own, so both give the same result. The loader picks before ThreadSanitizer has started, which
 * crashes it, so such a build has only the plain one. */
#if defined(HAVE_X86) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__)
#define VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORIZED
#endif

enum {
    LANES = 8
};

typedef float lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));

/* Compilers turn these comparisons into vector instructions, but not fminf and fmaxf. */
static inline float clamp_float(float value, float low, float high)
{
    value = value < high ? value : high;
    return value > low ? value : low;
}

#endif
