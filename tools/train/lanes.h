/* Vectors of floats for the trainer's own loops. */
#ifndef TRAIN_LANES_H
#define TRAIN_LANES_H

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
