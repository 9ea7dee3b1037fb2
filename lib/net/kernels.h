/* The inner loops of inference. The plain C ones define the format; the others must match them. */
#ifndef RDZ_KERNELS_H
#define RDZ_KERNELS_H

#include "lib/net/net.h"

/* A feature is an activation of the last layer, and a head weight has RDZ_HEAD_BITS fraction bits,
 * each in the high half of 32 bits. The low half of a weight gathers small updates. */
enum {
    RDZ_HALF_BITS = 16
};

typedef struct {
    void (*forward)(const rdz_net *net, const rdz_net_input *input, uint32_t *features);
    /* The sum of products of the high halves. Counts are multiples of RDZ_UNIT_BLOCK. */
    int32_t (*dot)(const uint32_t *weights, const uint32_t *features, unsigned count);
    /* Adds each feature's high half times `gain` to its weight, wrapping around. */
    void (*learn)(uint32_t *weights, const uint32_t *features, unsigned count, int16_t gain);
} rdz_kernels;

extern const rdz_kernels rdz_kernels_c, rdz_kernels_avx2;

/* The kernels of that name, or the fastest for a null or empty name; NULL if they cannot run. */
const rdz_kernels *rdz_kernels_find(const char *name);

#endif
