/* Codes a rank straight from a mixture (lib/learn/mixture.h), in one step of the arithmetic coder.
 *
 * The coder's range is divided among the ranks by their masses. An encoder needs only the two ends
 * of its rank's part. A decoder must find the part that holds the code's value, and the mixture has
 * no inverse. So it guesses, steps away from the guess ever further, and then bisects. The guess is
 * mostly right, and a miss by d ranks costs about 2 log2(d) more evaluations of the mixture. */
#ifndef RDZ_CODER_RANKS_H
#define RDZ_CODER_RANKS_H

#include "codec/coder/coder.h"
#include "lib/learn/mixture.h"

#include <math.h>

/* Where a rank's part of the range starts, for a rank from 0 to top + 1. Each part is 1 wider than
 * its mass gives, so that no rank is impossible. */
RDZ_INLINE uint32_t rdz_rank_start(const learn_mixture *mixture, const learn_mixture_design *design,
                                   const learn_curves *curves, uint32_t range, int32_t rank)
{
    if (rank <= 0)
        return 0;
    if (rank > mixture->top)
        return range;
    const uint32_t shared_range = range - (uint32_t)mixture->top - 1;
    const uint64_t mass = (uint32_t)learn_mass_below(mixture, design, curves, rank);
    return (uint32_t)(shared_range * mass >> LEARN_MASS_BITS) + (uint32_t)rank;
}

/* The rank that would be decoded if the mixture were one logistic, with its mean location and
 * scale. The guess affects only the speed. */
RDZ_INLINE int32_t rdz_guess_rank(const learn_mixture *mixture, const learn_mixture_design *design,
                                  const learn_curves *curves, uint32_t range, uint32_t value)
{
    /* Both parts of the range are brought within what the logarithm takes. */
    const int32_t below = (int32_t)(value >> 2) + 1;
    const int32_t above = (int32_t)((range - value) >> 2) + 1;
    const int32_t logit = learn_log(curves, below) - learn_log(curves, above);

    int64_t sum = 0;
    RDZ_UNROLLED
    for (unsigned k = 0; k < design->components; k++) {
        const int64_t offset = logit * mixture->rough_scales[k] >> LEARN_ONE_BITS;
        sum += mixture->shares[k] * (mixture->locations[k] + offset);
    }
    const int64_t rank = learn_round_wide(sum, LEARN_SHARE_BITS + LEARN_LOCATION_BITS);
    return rdz_clamp((int32_t)rank, 0, mixture->top);
}

/* Moves the span, which starts as a guess, to the one rank whose part holds the value. */
RDZ_INLINE void rdz_search_rank(learn_span *span, const learn_mixture *mixture,
                                const learn_mixture_design *design, const learn_curves *curves,
                                uint32_t range, uint32_t value)
{
    for (int32_t step = 1; value < span->start; step *= 2) {
        span->high = span->low;
        span->end = span->start;
        span->low = rdz_max(span->low - step, 0);
        span->start = rdz_rank_start(mixture, design, curves, range, span->low);
    }
    for (int32_t step = 1; value >= span->end; step *= 2) {
        span->low = span->high;
        span->start = span->end;
        span->high = rdz_min(span->high + step, mixture->top + 1);
        span->end = rdz_rank_start(mixture, design, curves, range, span->high);
    }
    while (span->high - span->low > 1) {
        int32_t middle = (span->low + span->high) / 2;
        uint32_t split = rdz_rank_start(mixture, design, curves, range, middle);
        learn_keep_half(span, value >= split, middle, split);
    }
}

/* Does a decoder's rdz_coder_renormalize, if four more bytes of code are left. A rank takes several
 * bits, so the branch of that loop would often be mispredicted. This has none. */
RDZ_INLINE void rdz_read_bytes_at_once(rdz_coder *coder)
{
    const uint8_t *code = coder->code + coder->position;
    const uint32_t next =
        (uint32_t)code[0] << 24 | (uint32_t)code[1] << 16 | (uint32_t)code[2] << 8 | code[3];
    const unsigned bytes = (unsigned)__builtin_clz(coder->range) / 8;
    coder->value = (coder->value << 32 | next) << 8 * bytes >> 32;
    coder->range <<= 8 * bytes;
    coder->position += bytes;
}

/* Narrows the coder's range to a part of it, as rdz_code_bit does for a bit. */
RDZ_INLINE void rdz_narrow_range(rdz_coder *coder, uint32_t start, uint32_t end)
{
    if (coder->ideal_bits)
        *coder->ideal_bits += log2((double)coder->range / (end - start));
    coder->value = coder->writer ? coder->value + start : coder->value - start;
    coder->range = end - start;
    if (!coder->writer && coder->position + sizeof(uint32_t) <= coder->size)
        rdz_read_bytes_at_once(coder);
    else
        rdz_coder_renormalize(coder);
}

/* Returns the rank. A decoder's `rank` is ignored. */
RDZ_INLINE int32_t rdz_code_rank(rdz_coder *coder, const learn_mixture *mixture,
                                 const learn_mixture_design *design, const learn_curves *curves,
                                 int32_t rank)
{
    const bool decoding = !coder->writer;
    const uint32_t range = coder->range;
    /* A decoder's value lies outside the range only if the code is damaged. */
    const uint32_t value = coder->value < range ? (uint32_t)coder->value : range - 1;
    if (decoding)
        rank = rdz_guess_rank(mixture, design, curves, range, value);

    learn_span span = {.low = rank, .high = rank + 1};
    span.start = rdz_rank_start(mixture, design, curves, range, span.low);
    span.end = rdz_rank_start(mixture, design, curves, range, span.high);
    if (decoding)
        rdz_search_rank(&span, mixture, design, curves, range, value);
    rdz_narrow_range(coder, span.start, span.end);
    return span.low;
}

#endif
