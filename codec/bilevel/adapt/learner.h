/* The learner finds out, while a page is coded, what the trained network gets wrong on it.
 *
 * It is a logistic regression on the network's hidden units, trained by gradient descent from zero.
 * Its output is added to the network's logit. Each input is centred on its running mean, because
 * the part that all pixels have in common would swamp the gradient.
 *
 * The weights are kept in banks. Each bank sorts pixels into classes by a few things that are known
 * of them, and holds a set of weights for each class. A pixel takes one set from each bank, uses
 * their sum, and trains them all.
 *
 * The learner may also learn a confidence factor for the network's logits, which undoes too much or
 * too little confidence. Single-bank designs skip it, for speed.
 *
 * This file has the state, the choice of sets and the factor. learner_sums.h has the regression's
 * arithmetic. The format fixes every number in both. */
#ifndef RDZ_LEARNER_H
#define RDZ_LEARNER_H

#include "codec/bilevel/context/nearby.h"
#include "codec/bilevel/context/walk.h"
#include "codec/bilevel/model/designs.h"

enum {
    RDZ_BANK_SETS = 16, /* of weights, in each bank */
    RDZ_MAX_LEARNER_INPUTS = RDZ_MAX_LAYERS * RDZ_MAX_UNITS,
    RDZ_CONFIDENCE_BITS = 30,      /* fraction bits of the factor as it is kept */
    RDZ_CONFIDENCE_USED_BITS = 14, /* and as it is applied */
    RDZ_CONFIDENCE_RATE_BITS = 6,
    RDZ_STRIP_BITS = 6,                  /* one bank sorts pixels into strips of 2^6 columns */
    RDZ_SURE_LOGIT = 2 << RDZ_LOGIT_BITS /* another by whether their logit is beyond this */
};

/* All of it starts as zeros. */
typedef struct {
    _Alignas(RDZ_CACHE_LINE) int16_t means[RDZ_MAX_LEARNER_INPUTS];
    int16_t *weights;   /* by bank, set and input */
    int32_t confidence; /* the factor, less 1 */
} rdz_learner;

/* The size of `weights`, in bytes. */
static inline size_t rdz_learner_weights_size(const rdz_design *design)
{
    size_t set_size = sizeof(int16_t) * rdz_design_learner_blocks(design) * RDZ_UNIT_BLOCK;
    return set_size * RDZ_BANK_SETS * design->learner.banks;
}

/* The weights that one pixel uses: a set from each bank. */
typedef struct {
    int16_t *sets[RDZ_MAX_BANKS];
} rdz_learner_sets;

/* Multiplies a forecast's logits by the confidence factor. */
RDZ_INLINE void rdz_learner_apply_confidence(const rdz_learner *learner, int32_t *logits)
{
    int32_t excess = learner->confidence >> (RDZ_CONFIDENCE_BITS - RDZ_CONFIDENCE_USED_BITS);
    for (size_t node = 0; node < RDZ_NODE_SLOTS; node++) {
        int32_t change = logits[node] * excess >> RDZ_CONFIDENCE_USED_BITS;
        logits[node] = rdz_clamp(logits[node] + change, INT16_MIN, INT16_MAX);
    }
}

/* Sorts a pixel by the reference's colour there, and by whether the two prints differed in the
 * pixels to its left and above it. */
RDZ_INLINE size_t rdz_class_by_reference(const rdz_walk *walk, uint32_t x, size_t left_pixel,
                                         size_t up_pixel)
{
    const uint8_t *columns = rdz_warped_columns(walk->scene.reference, x, walk->y);
    size_t here = columns[0] & 1U;
    size_t differed_up = (columns[0] >> 1 & 1U) ^ up_pixel;
    size_t differed_left = (columns[-1] & 1U) ^ left_pixel;
    return differed_left << 2 | differed_up << 1 | here;
}

/* Picks the sets for the pixel in column x. `above` and `left` are as in nearby.h, and `logit` is
 * the network's. */
RDZ_INLINE rdz_learner_sets rdz_learner_select(const rdz_learner *learner, const rdz_design *design,
                                               const rdz_walk *walk, uint32_t x, uint64_t above,
                                               uint64_t left, int32_t logit)
{
    /* A design takes as many of these classes as it has banks, and a bank beyond them has one class
     * for all pixels. The first needs no pixel of the current row, so a decoder can work it out
     * while it waits for them. */
    size_t classes[RDZ_MAX_BANKS] = {0};
    size_t count = 0;
    const size_t up = rdz_pixel_above(above, 1, 0);
    classes[count++] = rdz_pixel_above(above, 1, -1) << 2 | up << 1 | rdz_pixel_above(above, 1, 1);
    classes[count++] =
        rdz_pixel_above(above, 2, 0) << 3 | rdz_pixel_above(above, 1, 2) << 2 | (left & 3);
    if (rdz_shape_is_channel(&design->shape))
        classes[count++] = rdz_class_by_reference(walk, x, left & 1, up);
    classes[count++] = (x >> RDZ_STRIP_BITS) % RDZ_BANK_SETS;
    classes[count++] =
        (size_t)(logit >= -RDZ_SURE_LOGIT) + (logit >= 0) + (logit >= RDZ_SURE_LOGIT);

    const size_t set_size = rdz_design_learner_blocks(design) * RDZ_UNIT_BLOCK;
    rdz_learner_sets chosen = {0};
    RDZ_UNROLLED
    for (size_t bank = 0; bank < RDZ_MAX_BANKS; bank++)
        if (bank < design->learner.banks)
            chosen.sets[bank] =
                learner->weights + (bank * RDZ_BANK_SETS + classes[bank]) * set_size;
    return chosen;
}

/* One step of gradient descent for the confidence factor, which stays between 0 and 2. `gradient`
 * is the sum of error times logit over a step's pixels. */
RDZ_INLINE void rdz_learner_update_confidence(rdz_learner *learner, int64_t gradient)
{
    const int32_t one = 1 << RDZ_CONFIDENCE_BITS;
    int32_t change = (int32_t)(gradient >> RDZ_CONFIDENCE_RATE_BITS);
    learner->confidence = rdz_clamp(learner->confidence + change, -one, one);
}

#endif
