/* The arithmetic of the learner (learner.h), on blocks of units. A kernel includes its blocks_*.h
 * first. */
#ifndef RDZ_LEARNER_SUMS_H
#define RDZ_LEARNER_SUMS_H

#include "codec/bilevel/adapt/learner.h"
#include "codec/bilevel/net/forward.h"

enum {
    RDZ_LEARNER_WEIGHT_BITS = 17, /* fraction bits */
    RDZ_LEARNER_RATE_BITS = 8     /* from error times rate to the gain of rdz_block_scale */
};

/* Turns the hidden layers' sums, as rdz_forward keeps them, into the learner's inputs. */
RDZ_INLINE void rdz_learner_centre(rdz_learner *learner, const rdz_design *design,
                                   rdz_block *inputs)
{
    const rdz_net_sizes sizes = rdz_design_sizes(design);
    const size_t blocks = rdz_design_learner_blocks(design);
    for (size_t block = 0; block < blocks; block++) {
        int shift = rdz_activation_shift(&sizes, block >= sizes.blocks[0]);
        inputs[block] =
            rdz_block_centre(inputs[block], shift, learner->means + block * RDZ_UNIT_BLOCK);
    }
}

RDZ_INLINE int32_t rdz_learner_logit(const rdz_design *design, const rdz_learner_sets *chosen,
                                     const rdz_block *inputs)
{
    const size_t blocks = rdz_design_learner_blocks(design);
    rdz_dot dot = {0};
    for (size_t block = 0; block < blocks; block++) {
        size_t at = block * RDZ_UNIT_BLOCK;
        rdz_block weights = rdz_block_load(chosen->sets[0] + at);
        RDZ_UNROLLED
        for (size_t bank = 1; bank < RDZ_MAX_BANKS; bank++)
            if (bank < design->learner.banks)
                weights = rdz_block_saturated_sum(weights, rdz_block_load(chosen->sets[bank] + at));
        rdz_dot_add(&dot, weights, inputs[block]);
    }
    return rdz_dot_total(dot) >> (RDZ_LEARNER_WEIGHT_BITS + RDZ_ACTIVATION_BITS - RDZ_LOGIT_BITS);
}

/* The learning rate of each bank, in units of 2^-14. More inputs make an update larger and noisier,
 * so the rate falls with their number. These values did best on the validation prints. */
RDZ_INLINE int32_t rdz_learner_rate(const rdz_design *design)
{
    const size_t inputs = rdz_design_learner_blocks(design) * RDZ_UNIT_BLOCK;
    int32_t of_all_banks = 24;
    if (inputs <= 128)
        of_all_banks = 60;
    else if (inputs <= 256)
        of_all_banks = 36;
    return of_all_banks / (int32_t)design->learner.banks;
}

/* One step of gradient descent on a pixel's cost. The error is as in curve.h. */
RDZ_INLINE void rdz_learner_update(const rdz_design *design, const rdz_learner_sets *chosen,
                                   const rdz_block *inputs, int32_t error)
{
    int16_t gain = (int16_t)rdz_rounded(error * rdz_learner_rate(design), RDZ_LEARNER_RATE_BITS);
    const size_t blocks = rdz_design_learner_blocks(design);
    for (size_t block = 0; block < blocks; block++) {
        rdz_block change = rdz_block_scale(inputs[block], gain);
        RDZ_UNROLLED
        for (size_t bank = 0; bank < RDZ_MAX_BANKS; bank++) {
            if (bank < design->learner.banks) {
                int16_t *weights = chosen->sets[bank] + block * RDZ_UNIT_BLOCK;
                rdz_block_store(weights, rdz_block_saturated_sum(rdz_block_load(weights), change));
            }
        }
    }
}

#endif
