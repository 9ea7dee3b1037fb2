/* Arithmetic for training: matrix products, and vectors for the trainer's own loops. */
#ifndef TRAIN_MATRIX_H
#define TRAIN_MATRIX_H

#include <stdbool.h>

/* Call it once, before any product. Each product then uses so many threads. */
bool matrix_start(int threads);

typedef enum {
    AS_IS,
    TRANSPOSED
} matrix_form;

/* c = scale * a * b + kept * c, as BLAS's sgemm has it for matrices stored by rows. */
void matrix_multiply(matrix_form a_form, matrix_form b_form, int rows, int columns, int depth,
                     float scale, const float *a, int a_stride, const float *b, int b_stride,
                     float kept, float *c, int c_stride);

/* Each lane is computed on its own, so every clone gives the same result. Clones are chosen
 * before ThreadSanitizer has started, which crashes it. */
#if defined(HAVE_X86) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__)
#define WIDEST __attribute__((target_clones("avx2", "default")))
#else
#define WIDEST
#endif

enum {
    LANES = 8
};

typedef float lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));

#endif
