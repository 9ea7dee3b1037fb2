/* Codes a level by bisection, and corrects the mixture's odds for each half in contexts of exact
 * values. That learns what no smooth distribution can: levels that a sensor favours, or that it
 * uses only in some rows.
 *
 * A slot, for one context and one split, holds an offset to the logit, which Newton's method fits
 * as the pixels come. A weighted sum of the offsets is used, and the weights learn too, so contexts
 * that tell nothing cost next to nothing. */
#ifndef RDZ_GREY_REFINE_H
#define RDZ_GREY_REFINE_H

#include "codec/coder/coder.h"
#include "codec/grey/mixture.h"

#include <stdlib.h>

enum {
    GREY_BLEND_BITS = 16, /* fraction bits of a weight */
    GREY_MAX_BLEND = 4 << GREY_BLEND_BITS,
    GREY_MAX_OFFSET = 12 * GREY_ONE,
    GREY_BLEND_RATE_BITS = 17,
    GREY_FIRST_BLEND = 1 << GREY_BLEND_BITS, /* the contexts' weights start with this sum */
    GREY_PRIOR = 200,                        /* evidence that every slot has for an offset of 0 */
    GREY_MAX_EVIDENCE = 12000,               /* so that it keeps adapting */
    GREY_SURE = 6 * GREY_ONE,                /* a logit beyond this is left as it is */
    GREY_DEPTHS = 16
};

typedef struct {
    int16_t offset;
    uint16_t evidence; /* the sum of p (1 - p), with 8 fraction bits */
} grey_slot;

typedef struct {
    grey_slot *slots;
    int32_t weights[GREY_DEPTHS][GREY_MAX_CONTEXTS + 1]; /* the last is for the logit itself */
} grey_refiner;

RDZ_INLINE int32_t grey_chance(const grey_curves *curves, int32_t logit)
{
    const int finer = GREY_LOGIT_BITS - GREY_UNIT_BITS;
    logit = rdz_clamp(logit, -GREY_MAX_OFFSET, GREY_MAX_OFFSET) * (1 << finer);
    return rdz_max(grey_logistic(curves, logit) >> (GREY_MASS_BITS - RDZ_CHANCE_BITS), 1);
}

RDZ_INLINE void grey_update_slot(grey_slot *slot, const grey_curves *curves, int32_t logit,
                                 bool upper)
{
    const int coarser = GREY_UNIT_BITS - GREY_STEP_BITS;
    int32_t step = (logit + slot->offset + (1 << (coarser - 1))) >> coarser;
    int32_t chance = curves->logistic[GREY_STEPS + rdz_clamp(step, -GREY_STEPS, GREY_STEPS)] >> 15;
    int32_t evidence = slot->evidence + ((chance * (32768 - chance) + (1 << 21)) >> 22);
    int32_t change = ((upper ? 32768 : 0) - chance) * 8 / (evidence + GREY_PRIOR);
    slot->offset = (int16_t)rdz_clamp(slot->offset + change, -GREY_MAX_OFFSET, GREY_MAX_OFFSET);
    slot->evidence = (uint16_t)rdz_min(evidence, GREY_MAX_EVIDENCE);
}

RDZ_INLINE bool grey_code_half(rdz_coder *coder, const grey_design *design,
                               const grey_curves *curves, grey_slot *const *slots, int32_t *weights,
                               int32_t logit, bool upper)
{
    const unsigned count = design->contexts;
    int32_t inputs[GREY_MAX_CONTEXTS + 1];
    int64_t sum = 0;
    RDZ_UNROLLED
    for (unsigned c = 0; c <= count; c++) {
        inputs[c] = c < count ? slots[c]->offset : logit / 4;
        sum += (int64_t)weights[c] * inputs[c];
    }
    int32_t chance = grey_chance(curves, logit + (int32_t)(sum >> GREY_BLEND_BITS));
    upper = rdz_code_bit(coder, upper, (uint32_t)chance);
    int32_t error = (upper ? RDZ_CERTAIN : 0) - chance;
    for (unsigned c = 0; c <= count; c++) {
        int32_t change =
            (error * inputs[c] + (1 << (GREY_BLEND_RATE_BITS - 1))) >> GREY_BLEND_RATE_BITS;
        weights[c] = rdz_clamp(weights[c] + change, -GREY_MAX_BLEND, GREY_MAX_BLEND);
    }
    RDZ_UNROLLED
    for (unsigned c = 0; c < count; c++)
        grey_update_slot(slots[c], curves, logit, upper);
    return upper;
}

/* A context's slots start where its hash says, and may overlap those of others. */
RDZ_INLINE int32_t grey_code_by_halves(rdz_coder *coder, grey_refiner *refiner,
                                       const grey_mixture *mixture, const grey_design *design,
                                       const grey_curves *curves, const uint32_t *contexts,
                                       int32_t level)
{
    const uint32_t mask = (UINT32_C(1) << design->slot_bits) - 1;
    uint32_t firsts[GREY_MAX_CONTEXTS];
    RDZ_UNROLLED
    for (unsigned c = 0; c < design->contexts; c++) {
        uint32_t hash = (contexts[c] * GREY_MAX_CONTEXTS + c + 1) * UINT32_C(0x9e3779b1);
        firsts[c] = (hash ^ hash >> 15) * UINT32_C(0x9e3779b1) >> (32 - design->slot_bits);
    }
    int32_t low = 0, high = mixture->top + 1, start = 0, end = GREY_ALL_MASS + high;
    for (unsigned depth = 0; high - low > 1; depth++) {
        int32_t middle = (low + high) / 2;
        int32_t split = grey_mass_below(mixture, design, curves, middle) + middle;
        int32_t logit = grey_log(curves, end - split) - grey_log(curves, split - start);
        bool upper = level >= middle;
        if (abs(logit) > GREY_SURE) {
            upper = rdz_code_bit(coder, upper, (uint32_t)grey_chance(curves, logit));
        } else {
            grey_slot *slots[GREY_MAX_CONTEXTS];
            RDZ_UNROLLED
            for (unsigned c = 0; c < design->contexts; c++)
                slots[c] = refiner->slots + ((firsts[c] + (uint32_t)middle) & mask);
            upper =
                grey_code_half(coder, design, curves, slots, refiner->weights[depth], logit, upper);
        }
        low = upper ? middle : low;
        start = upper ? split : start;
        high = upper ? high : middle;
        end = upper ? end : split;
    }
    return low;
}

#endif
