/* Codes a level in one step of the arithmetic coder, straight from the mixture. */
#ifndef RDZ_GREY_DIRECT_H
#define RDZ_GREY_DIRECT_H

#include "codec/coder/coder.h"
#include "codec/grey/mixture.h"

#include <math.h>

/* Where a level's part of the range starts. Each gets 1 more than its mass gives, so none is 0. */
RDZ_INLINE uint32_t grey_level_start(const grey_mixture *mixture, const grey_design *design,
                                     const grey_curves *curves, uint32_t range, int32_t level)
{
    if (level <= 0 || level > mixture->top)
        return level <= 0 ? 0 : range;
    uint64_t mass = (uint32_t)grey_mass_below(mixture, design, curves, level);
    return (uint32_t)((range - (uint32_t)mixture->top - 1) * mass >> GREY_MASS_BITS) +
           (uint32_t)level;
}

/* The level that one logistic like the mixture would decode. Any guess gives the same result. */
RDZ_INLINE int32_t grey_guess_level(const grey_mixture *mixture, const grey_design *design,
                                    const grey_curves *curves, uint32_t range, uint32_t value)
{
    int64_t slope = 0, mean = 0;
    RDZ_UNROLLED
    for (unsigned k = 0; k < design->components; k++) {
        slope += mixture->shares[k] * mixture->slopes[k];
        mean += (int64_t)mixture->shares[k] * mixture->means[k];
    }
    int64_t logit = grey_log(curves, (int32_t)(value >> 2) + 1) -
                    grey_log(curves, (int32_t)((range - value) >> 2) + 1);
    int64_t offset = logit * (1 << 22) / ((slope >> GREY_SHARE_BITS) + 1);
    int64_t level = ((mean >> GREY_SHARE_BITS) + offset + (1 << (GREY_MEAN_BITS - 1)));
    return rdz_clamp((int32_t)(level >> GREY_MEAN_BITS), 0, mixture->top);
}

RDZ_INLINE int32_t grey_code_directly(rdz_coder *coder, const grey_mixture *mixture,
                                      const grey_design *design, const grey_curves *curves,
                                      int32_t level)
{
    const uint32_t range = coder->range;
    /* Only a damaged code lies outside the range. */
    const uint32_t value = coder->value < range ? (uint32_t)coder->value : range - 1;
    int32_t low = coder->writer ? level : grey_guess_level(mixture, design, curves, range, value);
    int32_t high = low + 1;
    uint32_t start = grey_level_start(mixture, design, curves, range, low);
    uint32_t end = grey_level_start(mixture, design, curves, range, high);
    /* A decoder steps away from its guess ever further, and then bisects. */
    for (int32_t step = 1; !coder->writer && value < start; step *= 2) {
        high = low, end = start;
        low = rdz_max(low - step, 0);
        start = grey_level_start(mixture, design, curves, range, low);
    }
    for (int32_t step = 1; !coder->writer && value >= end; step *= 2) {
        low = high, start = end;
        high = rdz_min(high + step, mixture->top + 1);
        end = grey_level_start(mixture, design, curves, range, high);
    }
    while (high - low > 1) {
        int32_t middle = (low + high) / 2;
        uint32_t split = grey_level_start(mixture, design, curves, range, middle);
        if (value < split)
            high = middle, end = split;
        else
            low = middle, start = split;
    }
    coder->value = coder->writer ? coder->value + start : coder->value - start;
    for (coder->range = end - start; coder->range < RDZ_MIN_RANGE; coder->range <<= 8)
        if (coder->writer)
            coder->value = rdz_coder_put_top_byte(coder->writer, coder->value);
        else
            rdz_coder_read_byte(coder);
    if (coder->ideal_bits)
        *coder->ideal_bits += log2((double)range / (end - start));
    return low;
}

#endif
