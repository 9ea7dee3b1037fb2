/* The learner: it finds out, as a page is coded, what the trained network gets wrong there.
 *
 * It is logistic regression on the activations of the network's first layer, by gradient descent
 * from zero, and its output is added to the network's logit. The activations are centred first, or
 * their common part would swamp the gradient. Weights are kept in banks: each bank sorts pixels by
 * a few things that are known of them, and holds a set of weights for each sort. A pixel uses the
 * sum of its sets, and trains them all.
 *
 * It may also learn a factor for the network's logits, which undoes too much or too little
 * confidence. The format fixes every number here. A kernel includes its blocks_*.h first. */
#ifndef RDZ_LEARNER_H
#define RDZ_LEARNER_H

#include "codec/bilevel/kernel/pass.h"
#include "codec/bilevel/net/forward.h"

enum {
    RDZ_LEARNER_WEIGHT_BITS = 17, /* fraction bits */
    RDZ_LEARNER_RATE_BITS = 8,
    RDZ_CONFIDENCE_BITS = 30, /* fraction bits of the factor, as it is kept */
    RDZ_CONFIDENCE_USED_BITS = 14,
    RDZ_CONFIDENCE_RATE_BITS = 6,
    RDZ_STRIP_BITS = 6 /* one bank sorts pixels into upright strips of 2^6 columns */
};

/* The weights that one pixel uses. */
typedef struct {
    int16_t *sets[RDZ_MAX_BANKS];
} rdz_selection;

/* Turns the sums of the first layer, or in a deep design of all, into the learner's inputs. */
RDZ_INLINE void rdz_learner_centre(rdz_pass *pass, const rdz_design *design, rdz_block *inputs)
{
    const rdz_net_plan plan = rdz_design_plan(design);
    for (size_t block = 0, end = rdz_design_learner_blocks(design); block < end; block++) {
        int shift = rdz_activation_shift(&plan, block >= plan.blocks[0]);
        inputs[block] =
            rdz_block_centre(inputs[block], shift, pass->means + block * RDZ_UNIT_BLOCK);
    }
}

/* A design with one bank is too short of time for it. */
RDZ_INLINE bool rdz_learns_confidence(const rdz_design *design)
{
    return design->banks > 1;
}

/* Applies the learned factor to a forecast's logits. */
RDZ_INLINE void rdz_learner_rescale(const rdz_pass *pass, int32_t *logits)
{
    int32_t excess = pass->confidence >> (RDZ_CONFIDENCE_BITS - RDZ_CONFIDENCE_USED_BITS);
    for (size_t node = 0; node < RDZ_NODE_SLOTS; node++)
        logits[node] = rdz_clamp(logits[node] + (logits[node] * excess >> RDZ_CONFIDENCE_USED_BITS),
                                 INT16_MIN, INT16_MAX);
}

/* The given print's colour here, and whether the two prints differed to the left and above. */
RDZ_INLINE size_t rdz_agreement(const rdz_walk *walk, uint32_t x, size_t left, size_t above)
{
    const uint8_t *columns = rdz_reference_columns(walk->scene.reference, x, walk->y);
    size_t given = columns[0] & 1U, given_above = columns[0] >> 1 & 1U,
           given_left = columns[-1] & 1U;
    return (given_left ^ left) << 2 | (given_above ^ above) << 1 | given;
}

/* Picks a set from each bank for the pixel in column x. The first bank looks at no pixel of the
 * current row, so a decoder can work it out while it waits for them. */
RDZ_INLINE rdz_selection rdz_learner_select(rdz_pass *pass, const rdz_design *design, uint32_t x,
                                            uint64_t above, uint64_t left, int32_t logit)
{
    enum {
        SURE = 2 << RDZ_LOGIT_BITS
    };
    size_t sorts[RDZ_MAX_BANKS] = {0}, next = 0, up = rdz_pixel_above(above, 1, 0);
    sorts[next++] = rdz_pixel_above(above, 1, -1) << 2 | up << 1 | rdz_pixel_above(above, 1, 1);
    sorts[next++] =
        rdz_pixel_above(above, 2, 0) << 3 | rdz_pixel_above(above, 1, 2) << 2 | (left & 3);
    if (rdz_shape_is_channel(&design->shape))
        sorts[next++] = rdz_agreement(&pass->walk, x, left & 1, up);
    sorts[next++] = (x >> RDZ_STRIP_BITS) % RDZ_BANK_SETS;
    sorts[next++] = (size_t)(logit >= -SURE) + (logit >= 0) + (logit >= SURE);
    rdz_selection selection = {0};
    RDZ_UNROLLED
    for (size_t bank = 0; bank < RDZ_MAX_BANKS; bank++)
        if (bank < design->banks)
            selection.sets[bank] = pass->learner_weights + (bank * RDZ_BANK_SETS + sorts[bank]) *
                                                               rdz_design_learner_blocks(design) *
                                                               RDZ_UNIT_BLOCK;
    return selection;
}

RDZ_INLINE int32_t rdz_learner_logit(const rdz_design *design, const rdz_selection *selection,
                                     const rdz_block *inputs)
{
    rdz_dot dot = {0};
    for (size_t block = 0, end = rdz_design_learner_blocks(design); block < end; block++) {
        size_t at = block * RDZ_UNIT_BLOCK;
        rdz_block weights = rdz_block_load(selection->sets[0] + at);
        RDZ_UNROLLED
        for (size_t bank = 1; bank < RDZ_MAX_BANKS; bank++)
            if (bank < design->banks)
                weights =
                    rdz_block_saturated_sum(weights, rdz_block_load(selection->sets[bank] + at));
        rdz_dot_add(&dot, weights, inputs[block]);
    }
    return rdz_dot_total(dot) >> (RDZ_LEARNER_WEIGHT_BITS + RDZ_ACTIVATION_BITS - RDZ_LOGIT_BITS);
}

/* More inputs make a step of the same rate longer, and noisier. The banks share the rate.
 * It is in 2^-14, and these did best on the validation prints. */
RDZ_INLINE int32_t rdz_learner_rate(const rdz_design *design)
{
    size_t inputs = rdz_design_learner_blocks(design) * RDZ_UNIT_BLOCK;
    return (inputs <= 128 ? 60 : inputs <= 256 ? 36 : 24) / (int32_t)design->banks;
}

/* A step of gradient descent on the pixel's cost. The error is as in curve.h. */
RDZ_INLINE void rdz_learner_update(const rdz_design *design, const rdz_selection *selection,
                                   const rdz_block *inputs, int32_t error)
{
    int16_t gain = (int16_t)rdz_rounded(error * rdz_learner_rate(design), RDZ_LEARNER_RATE_BITS);
    for (size_t block = 0, end = rdz_design_learner_blocks(design); block < end; block++) {
        rdz_block change = rdz_block_scale(inputs[block], gain);
        RDZ_UNROLLED
        for (size_t bank = 0; bank < RDZ_MAX_BANKS; bank++)
            if (bank < design->banks) {
                int16_t *weights = selection->sets[bank] + block * RDZ_UNIT_BLOCK;
                rdz_block_store(weights, rdz_block_saturated_sum(rdz_block_load(weights), change));
            }
    }
}

/* The same for the factor, which stays between 0 and 2. `gradient` sums error times logit. */
RDZ_INLINE void rdz_learner_update_confidence(rdz_pass *pass, int64_t gradient)
{
    const int32_t most = 1 << RDZ_CONFIDENCE_BITS;
    pass->confidence =
        rdz_clamp(pass->confidence + (int32_t)(gradient >> RDZ_CONFIDENCE_RATE_BITS), -most, most);
}

#endif
