/* A second head, for models that overlap their steps. It starts from nothing with each image, and
 * learns from every pixel what the trained head gets wrong there. */
#ifndef RDZ_LEARNER_H
#define RDZ_LEARNER_H

#include "codec/model/context.h"

enum {
    RDZ_LEARNER_SETS = 8,
    RDZ_LEARNER_SHIFT = 21, /* from a sum of products to a logit */
    RDZ_LEARNER_RATE_BITS = 9
};

/* The weights are signed, and wrap around. */
typedef struct {
    uint32_t weights[RDZ_MAX_UNITS];
} rdz_learner;

/* Picked by the pixels to the left, above and above right. */
RDZ_INLINE size_t rdz_learner_set(uint64_t above, uint64_t left)
{
    return (size_t)((above & rdz_span(1, 0, 1)) >> (RDZ_OVER - 2) | (left & 1));
}

RDZ_INLINE int32_t rdz_learner_logit(const rdz_learner *learner, const uint8_t *head_inputs,
                                     size_t count)
{
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (int64_t)(int32_t)learner->weights[i] * head_inputs[i];
    return (int32_t)(sum >> RDZ_LEARNER_SHIFT);
}

RDZ_INLINE void rdz_learner_update(rdz_learner *restrict learner, const uint8_t *head_inputs,
                                   size_t count, int32_t error, unsigned rate)
{
    int32_t gain =
        (error * (int32_t)rate + (1 << (RDZ_LEARNER_RATE_BITS - 1))) >> RDZ_LEARNER_RATE_BITS;
    for (size_t i = 0; i < count; i++)
        learner->weights[i] += (uint32_t)(gain * head_inputs[i]);
}

#endif
