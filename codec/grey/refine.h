/* Refining: codes a rank by bisection, and corrects the mixture's odds at each split.
 *
 * No smooth distribution can describe a sensor that favours some ranks, or that uses some only in
 * certain rows. So each split is coded as a bit, whose logit comes from the mixture and is then
 * corrected in contexts of exact values (row.h lists them).
 *
 * A SLOT serves one context and one split. It holds an offset to the logit, which Newton's method
 * fits as the pixels come. The slots' offsets are blended by weights that learn too, so a context
 * that tells nothing costs next to nothing. A rank takes about log2(top) splits, and each of those
 * evaluates the mixture once. To save time, the bisection may find only the rank's low bits. Logits
 * and offsets here have LEARN_ONE_BITS. */
#ifndef RDZ_GREY_REFINE_H
#define RDZ_GREY_REFINE_H

#include "codec/coder/coder.h"
#include "codec/grey/design.h"

enum {
    GREY_SURE_LOGIT = 6 * LEARN_ONE, /* a split that is more certain than this is not corrected */
    GREY_MAX_OFFSET = 12 * LEARN_ONE,

    GREY_BLEND_BITS = 16, /* of a weight of the blend */
    GREY_MAX_BLEND = 4 << GREY_BLEND_BITS,
    GREY_BLEND_RATE_SHIFT = 17,
    GREY_LOGIT_INPUT_DIVISOR = 4, /* see grey_code_split */

    GREY_SLOT_CHANCE_BITS = 15, /* of a probability, while a slot learns */
    GREY_EVIDENCE_BITS = 8,
    GREY_PRIOR_EVIDENCE = 200, /* every slot has so much for an offset of 0 */

    GREY_RECENT_COLUMNS = 64 /* for so long a rank can stay the `rarest` */
};

typedef struct {
    int16_t offset;
    uint16_t evidence; /* the sum of p (1 - p), which is the second derivative of the loss */
} grey_slot;

typedef struct {
    grey_slot *slots;
    /* For each depth of the bisection: a weight for each context, then one for the logit itself. */
    int32_t blends[GREY_MAX_SPLITS][GREY_MAX_CONTEXTS + 1];

    /* Two ranks that serve as contexts. A sweep sensor averages a varying number of frames, so each
     * row has its own set of ranks. The rarest of the recent ranks tells best which set that is. */
    int32_t rarest;
    int32_t previous; /* the rank before the latest change along a row */
    int32_t rarest_x; /* where `rarest` was last seen in this row */
    uint32_t *uses;   /* for each rank, how often it was refined */
} grey_refiner;

/* The contexts start with equal weights that add up to 1. The caller supplies zeroed arrays. */
static inline void grey_refiner_start(grey_refiner *refiner, const grey_design *design)
{
    for (size_t depth = 0; depth < GREY_MAX_SPLITS; depth++)
        for (size_t c = 0; c < design->contexts; c++)
            refiner->blends[depth][c] = (1 << GREY_BLEND_BITS) / (int32_t)design->contexts;
}

/* No rank of an earlier row counts as recent. */
static inline void grey_refiner_begin_row(grey_refiner *refiner)
{
    refiner->rarest_x = -GREY_RECENT_COLUMNS - 1;
}

/* Brings `rarest` and `previous` up to date with the rank at column x. */
RDZ_INLINE void grey_refiner_note(grey_refiner *refiner, uint32_t x, int32_t rank,
                                  int32_t rank_to_the_left)
{
    if (rank != rank_to_the_left)
        refiner->previous = rank_to_the_left;
    refiner->uses[rank]++;
    const bool is_as_rare = refiner->uses[rank] <= refiner->uses[refiner->rarest];
    if (is_as_rare || (int32_t)x - refiner->rarest_x > GREY_RECENT_COLUMNS) {
        refiner->rarest = rank;
        refiner->rarest_x = (int32_t)x;
    }
}

/* The chance of a logit, as the arithmetic coder takes it. */
RDZ_INLINE int32_t grey_chance(const learn_curves *curves, int32_t logit)
{
    const int finer_bits = LEARN_LOGIT_BITS - LEARN_ONE_BITS;
    const int32_t fine_logit = learn_limit(logit, GREY_MAX_OFFSET) * (1 << finer_bits);
    const int32_t mass = learn_logistic(curves, fine_logit);
    return rdz_max(mass >> (LEARN_MASS_BITS - RDZ_CHANCE_BITS), 1);
}

/* One step of Newton's method, as if this slot alone had corrected the logit. */
RDZ_INLINE void grey_update_slot(grey_slot *slot, const grey_design *design,
                                 const learn_curves *curves, int32_t logit, bool upper)
{
    const int32_t certain = 1 << GREY_SLOT_CHANCE_BITS;
    /* An error over evidence, times this, has the format of an offset. */
    const int32_t to_offset = 1 << (LEARN_ONE_BITS + GREY_EVIDENCE_BITS - GREY_SLOT_CHANCE_BITS);

    const int32_t mass = learn_rough_logistic(curves, logit + slot->offset);
    const int32_t chance = mass >> (LEARN_MASS_BITS - GREY_SLOT_CHANCE_BITS);
    const int32_t variance = chance * (certain - chance);
    const int32_t evidence =
        slot->evidence + learn_round(variance, 2 * GREY_SLOT_CHANCE_BITS - GREY_EVIDENCE_BITS);
    const int32_t error = (upper ? certain : 0) - chance;
    const int32_t change = error * to_offset / (evidence + GREY_PRIOR_EVIDENCE);
    slot->offset = (int16_t)learn_limit(slot->offset + change, GREY_MAX_OFFSET);
    slot->evidence = (uint16_t)rdz_min(evidence, design->max_evidence);
}

/* Codes whether the rank lies in the upper half, by the corrected logit, and learns from that.
 *
 * The correction is a weighted sum of the slots' offsets and of a fraction of the logit itself.
 * That last weight starts at 0, and lets the blend make the mixture's logit more or less sure. */
RDZ_INLINE bool grey_code_split(rdz_coder *coder, const grey_design *design,
                                const learn_curves *curves, grey_slot *const *slots, int32_t *blend,
                                int32_t logit, bool upper)
{
    const unsigned count = design->contexts;
    int32_t inputs[GREY_MAX_CONTEXTS + 1];
    int64_t correction = 0;
    RDZ_UNROLLED
    for (unsigned c = 0; c <= count; c++) {
        inputs[c] = c < count ? slots[c]->offset : logit / GREY_LOGIT_INPUT_DIVISOR;
        correction += (int64_t)blend[c] * inputs[c];
    }
    const int32_t chance = grey_chance(curves, logit + (int32_t)(correction >> GREY_BLEND_BITS));
    upper = rdz_code_bit(coder, upper, (uint32_t)chance);

    const int32_t error = (upper ? RDZ_CERTAIN : 0) - chance;
    for (unsigned c = 0; c <= count; c++) {
        int32_t change = learn_round(error * inputs[c], GREY_BLEND_RATE_SHIFT);
        blend[c] = learn_limit(blend[c] + change, GREY_MAX_BLEND);
    }
    RDZ_UNROLLED
    for (unsigned c = 0; c < count; c++)
        grey_update_slot(slots[c], design, curves, logit, upper);
    return upper;
}

/* Where the slots of context number c start, when it has that value. The split at rank r is r slots
 * further on. The slots of different contexts may overlap, and nothing checks for that. */
RDZ_INLINE uint32_t grey_home_slot(const grey_design *design, unsigned c, uint32_t context)
{
    const uint32_t golden_ratio = UINT32_C(0x9e3779b1);
    uint32_t hash = (context * GREY_MAX_CONTEXTS + c + 1) * golden_ratio;
    hash = (hash ^ hash >> 15) * golden_ratio;
    return hash >> (32 - design->slot_bits);
}

/* The mass below a rank from 0 to top + 1. Each rank gets 1 more than its own mass, so that no half
 * of a span is empty. */
RDZ_INLINE uint32_t grey_padded_mass(const learn_mixture *mixture, const grey_design *design,
                                     const learn_curves *curves, int32_t rank)
{
    if (rank == 0)
        return 0;
    if (rank > mixture->top)
        return (uint32_t)(LEARN_ALL_MASS + rank);
    return (uint32_t)(learn_mass_below(mixture, &design->mixture, curves, rank) + rank);
}

RDZ_INLINE learn_span grey_span_of(const learn_mixture *mixture, const grey_design *design,
                                   const learn_curves *curves, int32_t low, int32_t high)
{
    return (learn_span){.low = low,
                        .high = high,
                        .start = grey_padded_mass(mixture, design, curves, low),
                        .end = grey_padded_mass(mixture, design, curves, high)};
}

/* Returns the rank, which lies in the span. A decoder's `rank` is ignored. */
RDZ_INLINE int32_t grey_code_by_halves(rdz_coder *coder, grey_refiner *refiner,
                                       const learn_mixture *mixture, const grey_design *design,
                                       const learn_curves *curves, const uint32_t *contexts,
                                       learn_span span, int32_t rank)
{
    const uint32_t slot_mask = (UINT32_C(1) << design->slot_bits) - 1;
    uint32_t homes[GREY_MAX_CONTEXTS];
    RDZ_UNROLLED
    for (unsigned c = 0; c < design->contexts; c++)
        homes[c] = grey_home_slot(design, c, contexts[c]);

    for (unsigned depth = 0; span.high - span.low > 1; depth++) {
        const int32_t middle = (span.low + span.high) / 2;
        const uint32_t split = grey_padded_mass(mixture, design, curves, middle);
        const int32_t logit = learn_log(curves, (int32_t)(span.end - split)) -
                              learn_log(curves, (int32_t)(split - span.start));
        bool upper = rank >= middle;
        if (abs(logit) > GREY_SURE_LOGIT) {
            upper = rdz_code_bit(coder, upper, (uint32_t)grey_chance(curves, logit));
        } else {
            grey_slot *slots[GREY_MAX_CONTEXTS];
            RDZ_UNROLLED
            for (unsigned c = 0; c < design->contexts; c++)
                slots[c] = refiner->slots + ((homes[c] + (uint32_t)middle) & slot_mask);
            upper =
                grey_code_split(coder, design, curves, slots, refiner->blends[depth], logit, upper);
        }
        learn_keep_half(&span, upper, middle, split);
    }
    return span.low;
}

#endif
