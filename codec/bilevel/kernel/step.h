/* Codes the pixels of a step by the network, and learns from them. A kernel includes its blocks_*.h
 * first.
 *
 * A forecast's logits form a binary tree. Node 1 is for the step's first pixel, and node n leads to
 * 2n after paper and to 2n + 1 after ink.
 *
 * A loop over a step's pixels has a constant bound and a break, so that it can be unrolled. */
#ifndef RDZ_STEP_H
#define RDZ_STEP_H

#include "codec/bilevel/kernel/pixel.h"

/* Learns from a step's pixels. `learner_inputs` is NULL if the learner has done so already. */
RDZ_INLINE void rdz_learn_from_step(rdz_row *row, const rdz_update *updates, unsigned count,
                                    const rdz_block *learner_inputs)
{
    const rdz_design *design = row->design;
    int64_t confidence_gradient = 0;
    RDZ_UNROLLED
    for (unsigned i = 0; i < RDZ_MAX_STEP; i++) {
        if (i == count)
            break;
        const rdz_update *update = &updates[i];
        rdz_correction_update(&update->near);
        if (update->v1_wide.entry)
            rdz_correction_update(&update->v1_wide);
        confidence_gradient += (int64_t)update->error * update->forecast_logit;
        if (design->learner.used && learner_inputs)
            rdz_learner_update(design, &update->learner_sets, learner_inputs, update->error);
    }
    if (design->learner.confidence)
        rdz_learner_update_confidence(&row->pass->learner, confidence_gradient);
}

/* Without overlap, one forecast serves all the pixels of the step. */
RDZ_INLINE void rdz_code_step(rdz_row *row, unsigned count)
{
    const rdz_design *design = row->design;
    rdz_pass *pass = row->pass;
    _Alignas(RDZ_CACHE_LINE) int32_t logits[RDZ_NODE_SLOTS];
    rdz_activations activations;
    uint64_t above = rdz_forecast(row->partial, pass, design, row->at, &activations, logits);
    /* Starting on the next step gives the CPU work while these pixels wait on one another. */
    if (row->tuned && !rdz_shape_is_channel(&design->shape))
        rdz_partial_sums_at(row->partial, pass, design, row->at.x + count);

    uint32_t pixels = rdz_pixels_ahead(row, count);
    rdz_update updates[RDZ_MAX_STEP] = {0};
    RDZ_UNROLLED
    for (unsigned done = 0; done < RDZ_MAX_STEP; done++) {
        if (done == count)
            break;
        uint32_t x = row->at.x + done;
        if (design->mixer != RDZ_MIXER_NONE)
            rdz_mixer_prepare(pass->mixer, &pass->walk, x, row->at.recent);
        /* In binary, the node is a 1 and then the step's pixels so far. */
        size_t leading_one = (size_t)1 << done;
        size_t node = leading_one + (size_t)row->at.recent % leading_one;
        uint32_t pixel = pixels >> (count - 1 - done) & 1;
        updates[done] =
            rdz_code_pixel(row, x, above << done, logits[node], activations.learner_inputs, pixel);
    }
    rdz_learn_from_step(row, updates, count, activations.learner_inputs);
    rdz_walk_catch_up(&pass->walk, &design->shape, &row->at, count);
}

RDZ_INLINE void rdz_drop_forecasts(const rdz_row *row)
{
    if (row->design->shape.flags & RDZ_SHAPE_OVERLAP)
        for (unsigned i = 0; i < RDZ_MAX_STEP; i++)
            row->forecasts[i].node = 0;
}

/* The first forecast, from the start of the step, is always live. */
RDZ_INLINE int32_t rdz_mean_logit(const rdz_live_forecast *forecasts, unsigned count)
{
    int32_t sum = forecasts[0].logits[forecasts[0].node];
    int32_t live = 1;
    for (unsigned i = 1; i < count; i++) {
        if (forecasts[i].node) {
            sum += forecasts[i].logits[forecasts[i].node];
            live++;
        }
    }
    return sum / live;
}

/* Moves each live forecast down its tree. One that leaves its tree is replaced or dropped at the
 * next pixel. */
RDZ_INLINE void rdz_follow_pixel(rdz_live_forecast *forecasts, unsigned count, bool ink)
{
    for (unsigned i = 0; i < count; i++)
        forecasts[i].node = forecasts[i].node ? 2 * forecasts[i].node + ink : 0;
}

/* With overlap, the network runs again at each pixel whose context is not blank. Up to a step's
 * worth of forecasts then reach a pixel, and it takes the mean of their logits. */
RDZ_INLINE void rdz_code_overlapped_step(rdz_row *row, unsigned count)
{
    const rdz_design *design = row->design;
    const rdz_shape *shape = &design->shape;
    rdz_pass *pass = row->pass;
    rdz_live_forecast *forecasts = row->forecasts;
    rdz_update updates[RDZ_MAX_STEP] = {0};
    rdz_activations activations;
    uint64_t above = 0;
    for (unsigned done = 0; done < count; done++, above <<= 1) {
        bool fresh = done == 0 || rdz_walk_blank(&pass->walk, shape, row->at) == RDZ_NOT_BLANK;
        forecasts[done].node = fresh ? 1 : 0;
        if (design->mixer != RDZ_MIXER_NONE)
            rdz_mixer_prepare(pass->mixer, &pass->walk, row->at.x, row->at.recent);
        if (fresh)
            above = rdz_forecast(row->partial, pass, design, row->at, &activations,
                                 forecasts[done].logits);
        int32_t logit = rdz_mean_logit(forecasts, shape->step);

        rdz_second_head *v1_head = NULL;
        if (design->v1.second_head && fresh) {
            v1_head = pass->v1_second_heads + rdz_second_head_index(above, row->at.recent);
            logit = rdz_second_head_correct(v1_head, activations.head_inputs,
                                            rdz_design_head_inputs(design), logit);
        }

        rdz_update *update = &updates[done];
        *update = rdz_code_pixel(row, row->at.x, above, logit, activations.learner_inputs,
                                 rdz_pixels_ahead(row, 1));

        /* These stages learn at once, since the next forecast replaces their inputs. */
        if (v1_head)
            rdz_second_head_update(v1_head, activations.head_inputs, rdz_design_head_inputs(design),
                                   update->error, design->v1.head_rate);
        if (design->learner.used)
            rdz_learner_update(design, &update->learner_sets, activations.learner_inputs,
                               update->error);
        if (design->learner.tracker)
            rdz_tracker_update(pass->tracks, row->at.x, update->slope, update->error);

        rdz_follow_pixel(forecasts, shape->step, rdz_last_is_ink(row));
        rdz_walk_catch_up(&pass->walk, shape, &row->at, 1);
    }
    rdz_learn_from_step(row, updates, count, NULL);
}

#endif
