/* A second head, or output layer, beside the network's trained one. Format version 1 gives it to
 * models that overlap their steps. It starts from nothing with each page, and learns from every
 * pixel what the trained head gets wrong there. */
#ifndef RDZ_SECOND_HEAD_H
#define RDZ_SECOND_HEAD_H

#include "codec/bilevel/context/context.h"

enum {
    RDZ_SECOND_HEAD_SETS = 8,
    RDZ_SECOND_HEAD_SHIFT = 21, /* from a sum of products to a logit */
    RDZ_SECOND_HEAD_RATE_BITS = 9
};

/* The weights are signed, and wrap around. */
typedef struct {
    uint32_t weights[RDZ_MAX_UNITS];
} rdz_second_head;

/* Picked by the pixels to the left, above and above right. */
RDZ_INLINE size_t rdz_second_head_set(uint64_t above, uint64_t left)
{
    return (size_t)((above & rdz_span(1, 0, 1)) >> (RDZ_ABOVE_CENTRE - 2) | (left & 1));
}

RDZ_INLINE int32_t rdz_second_head_logit(const rdz_second_head *head, const uint8_t *head_inputs,
                                         size_t count)
{
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (int64_t)(int32_t)head->weights[i] * head_inputs[i];
    return (int32_t)(sum >> RDZ_SECOND_HEAD_SHIFT);
}

RDZ_INLINE void rdz_second_head_update(rdz_second_head *restrict head, const uint8_t *head_inputs,
                                       size_t count, int32_t error, unsigned rate)
{
    int32_t gain = (error * (int32_t)rate + (1 << (RDZ_SECOND_HEAD_RATE_BITS - 1))) >>
                   RDZ_SECOND_HEAD_RATE_BITS;
    for (size_t i = 0; i < count; i++)
        head->weights[i] += (uint32_t)(gain * head_inputs[i]);
}

#endif
