/* The two stages by which format version 1 adapted to a page, and which the learner has replaced.
 * Both start from zero with each page. The format fixes every number here.
 *
 * - The wide table is a table of corrections like the near one (adapt/corrections.h), but indexed
 *   by a hash of more pixels.
 * - The second head is an output layer beside the network's trained one, for models whose steps
 *   overlap. It learns from every pixel what the trained head gets wrong. */
#ifndef RDZ_V1_STAGES_H
#define RDZ_V1_STAGES_H

#include "codec/bilevel/context/nearby.h"
#include "lib/base/integer.h"

enum {
    RDZ_WIDE_BITS = 15, /* of an index of the wide table */
    RDZ_SECOND_HEADS = 8,
    RDZ_SECOND_HEAD_SHIFT = 21, /* from a sum of products to a logit */
    RDZ_SECOND_HEAD_RATE_BITS = 9
};

/* A hash of 19 pixels above and four to the left. */
RDZ_INLINE size_t rdz_wide_index(uint64_t above, uint64_t left)
{
    uint64_t mask = rdz_above_mask(1, 3, 3) | rdz_above_mask(2, 3, 3) | rdz_above_mask(3, 2, 2);
    uint64_t hash = (above & mask) * RDZ_HASH_FACTOR >> (64 - RDZ_WIDE_BITS);
    return (size_t)(hash ^ (left & 15));
}

typedef struct {
    uint32_t weights[RDZ_MAX_UNITS]; /* signed in meaning; the type lets them wrap around */
} rdz_second_head;

/* Picks one of the second heads, by the pixels above, above right and to the left. */
RDZ_INLINE size_t rdz_second_head_index(uint64_t above, uint64_t left)
{
    uint64_t two_above = (above & rdz_above_mask(1, 0, 1)) >> rdz_above_bit(1, 1);
    return (size_t)(two_above << 1 | (left & 1));
}

/* Returns the network's logit plus the second head's. */
RDZ_INLINE int32_t rdz_second_head_correct(const rdz_second_head *head, const uint8_t *head_inputs,
                                           size_t count, int32_t logit)
{
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): no layer is empty
        sum += (int64_t)(int32_t)head->weights[i] * head_inputs[i];
    return rdz_clamp(logit + (int32_t)(sum >> RDZ_SECOND_HEAD_SHIFT), INT16_MIN, INT16_MAX);
}

RDZ_INLINE void rdz_second_head_update(rdz_second_head *restrict head, const uint8_t *head_inputs,
                                       size_t count, int32_t error, unsigned rate)
{
    int32_t gain = rdz_rounded(error * (int32_t)rate, RDZ_SECOND_HEAD_RATE_BITS);
    for (size_t i = 0; i < count; i++)
        head->weights[i] += (uint32_t)(gain * head_inputs[i]);
}

#endif
