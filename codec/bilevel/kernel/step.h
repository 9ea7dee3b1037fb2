/* Codes the pixels of a step by the network. A kernel includes its blocks_*.h first.
 *
 * A pixel's logit is the network's, plus the learner's and the tracker's, plus the corrections. If
 * the page chose the mixer, that has the last word. The curve turns the logit into a chance for the
 * arithmetic coder, and the pixel's error then trains each part. */
#ifndef RDZ_STEP_H
#define RDZ_STEP_H

#include "codec/bilevel/adapt/corrections.h"
#include "codec/bilevel/adapt/mixer.h"
#include "codec/bilevel/net/forecast.h"

/* A forecast that reaches the current pixel. Its logits form a binary tree: node 1 is for the first
 * pixel, and node n leads to 2n after paper and to 2n + 1 after ink. */
typedef struct {
    _Alignas(RDZ_CACHE_LINE) int32_t logits[RDZ_NODE_SLOTS];
    size_t node; /* 0 if there is no such forecast */
} rdz_vote;

/* The work on a row. The coder and the cursor are copies, for the compiler to keep in registers. */
typedef struct {
    rdz_pass *pass;
    const rdz_design *design;
    bool tuned; /* the loop is compiled for this one design */
    rdz_partial_sums *partial;
    rdz_vote *votes; /* if the steps overlap: by their pixel's place in its step */
    rdz_coder coder;
    rdz_cursor at;
} rdz_row;

/* What there is to learn from a pixel. It waits for the end of the step, so that the next pixel
 * need not wait for it. */
typedef struct {
    rdz_corrections corrections;
    rdz_selection selection;
    rdz_slope slope;
    int32_t network_logit, error;
} rdz_update;

/* The pixels that an encoder is about to code. A decoder gets zeros, which the coder ignores. */
RDZ_INLINE uint32_t rdz_pixels_ahead(const rdz_row *row, unsigned count)
{
    return row->coder.writer ? rdz_read_pixels(row->pass->row, row->at.x, count) : 0;
}

/* Appends ink if the logit is not negative, and otherwise paper, with no branch. */
RDZ_INLINE uint64_t rdz_append_likelier(uint64_t pixels, int64_t logit)
{
    int64_t minus_one_for_paper = logit >> 63;
    return 2 * pixels + 1 + (uint64_t)minus_one_for_paper;
}

/* Codes whether the pixel is the likelier colour, and appends it to the cursor's recent ones. It is
 * appended as likely first and mended if need be: that way a CPU that predicts the branch can start
 * on the next pixel before the arithmetic decoder has answered. */
RDZ_INLINE bool rdz_code_likelier(rdz_row *row, int64_t logit, uint64_t pixel)
{
    row->at.recent = rdz_append_likelier(row->at.recent, logit);
    uint32_t chance = rdz_curve_at(row->pass->curve, logit)->chance;
    if (__builtin_expect(rdz_code_bit(&row->coder, pixel == row->at.recent % 2, chance), 1))
        return true;
    row->at.recent ^= 1;
    return false;
}

/* The same through the mixer. It still returns whether `logit` had the colour right. */
RDZ_INLINE bool rdz_code_mixed(rdz_row *row, int64_t logit, uint64_t pixel)
{
    rdz_pass *pass = row->pass;
    rdz_code_likelier(row, rdz_mixer_predict(pass, (int32_t)logit), pixel);
    bool ink = row->at.recent % 2;
    rdz_mixer_update(pass, ink);
    return ink == (logit >= 0);
}

/* Codes the pixel in column x, given the network's logit and the learner's inputs. `above` packs
 * the three rows over the pixel, as context.h describes. */
RDZ_INLINE rdz_update rdz_code_pixel(rdz_row *row, uint32_t x, uint64_t above,
                                     int32_t network_logit, const rdz_block *learner_inputs,
                                     uint64_t pixel)
{
    const rdz_design *design = row->design;
    rdz_pass *pass = row->pass;
    rdz_update update = {.corrections = rdz_corrections_find(pass, design, above, row->at.recent),
                         .network_logit = network_logit};
    int64_t logit = network_logit;
    if (design->banks) { /* it has a learner */
        update.selection =
            rdz_learner_select(pass, design, x, above, row->at.recent, network_logit);
        int32_t learned = rdz_learner_logit(design, &update.selection, learner_inputs);
        if (design->deep) { /* and a tracker, which only an overlapped step trains */
            update.slope = rdz_slope_at(pass->walk.scene.reference, x, pass->walk.y);
            learned += rdz_tracker_logit(pass->tracker, x, update.slope);
        }
        logit += rdz_clamp(learned, INT16_MIN, INT16_MAX);
    }
    logit += rdz_corrections_sum(&update.corrections);
    const rdz_curve_point *point = rdz_curve_at(pass->curve, logit);
    if (design->mixed ? rdz_code_mixed(row, logit, pixel) : rdz_code_likelier(row, logit, pixel)) {
        update.error = point->error;
        update.corrections.near_move = point->near_move;
        update.corrections.wide_move = point->wide_move;
    } else {
        update.error = row->at.recent % 2 ? point->chance : -point->chance;
        update.corrections.near_move = rdz_move(update.error, design->near_rate);
        update.corrections.wide_move = rdz_move(update.error, design->wide_rate);
    }
    return update;
}

/* Learns from a step's pixels. The learner's weights are left alone if it has no inputs. Here and
 * below, a loop over pixels has a constant bound and a break so that it can be unrolled. */
RDZ_INLINE void rdz_learn(rdz_row *row, const rdz_update *updates, unsigned count,
                          const rdz_block *learner_inputs)
{
    const rdz_design *design = row->design;
    int64_t gradient = 0;
    RDZ_UNROLLED
    for (unsigned i = 0; i < RDZ_MAX_STEP; i++) {
        if (i == count)
            break;
        rdz_corrections_update(&updates[i].corrections);
        gradient += (int64_t)updates[i].error * updates[i].network_logit;
        if (design->banks && learner_inputs)
            rdz_learner_update(design, &updates[i].selection, learner_inputs, updates[i].error);
    }
    if (rdz_learns_confidence(design))
        rdz_learner_update_confidence(row->pass, gradient);
}

/* One forecast serves all the pixels of the step. */
RDZ_INLINE void rdz_code_step(rdz_row *row, unsigned count)
{
    const rdz_design *design = row->design;
    _Alignas(RDZ_CACHE_LINE) int32_t logits[RDZ_NODE_SLOTS];
    rdz_activations activations;
    uint64_t above = rdz_forecast(row->partial, row->pass, design, row->at, &activations, logits);
    /* Starting on the next step gives the CPU work while these pixels wait on one another. */
    if (row->tuned && !rdz_shape_is_channel(&design->shape))
        rdz_partial_sums_at(row->partial, row->pass, design, row->at.x + count);
    uint32_t pixels = rdz_pixels_ahead(row, count);
    rdz_update updates[RDZ_MAX_STEP] = {0};
    RDZ_UNROLLED
    for (unsigned done = 0; done < RDZ_MAX_STEP; done++) {
        if (done == count)
            break;
        if (design->mixed)
            rdz_mixer_prepare(row->pass, row->at.x + done, row->at.recent);
        /* The step's pixels so far are the path down the tree of logits. */
        size_t first_node = (size_t)1 << done,
               node = first_node + (size_t)row->at.recent % first_node;
        updates[done] =
            rdz_code_pixel(row, row->at.x + done, above << done, logits[node],
                           activations.learner_inputs, pixels >> (count - 1 - done) & 1);
    }
    rdz_learn(row, updates, count, activations.learner_inputs);
    rdz_walk_catch_up(&row->pass->walk, &design->shape, &row->at, count);
}

RDZ_INLINE void rdz_drop_votes(const rdz_row *row)
{
    for (unsigned i = 0; row->design->shape.flags & RDZ_SHAPE_OVERLAP && i < RDZ_MAX_STEP; i++)
        row->votes[i].node = 0;
}

/* The first vote, from the start of the step, is always there. */
RDZ_INLINE int32_t rdz_mean_vote(const rdz_vote *votes, unsigned count)
{
    int32_t sum = votes->logits[votes->node], voters = 1;
    for (const rdz_vote *vote = votes + 1; vote < votes + count; vote++)
        if (vote->node) {
            sum += vote->logits[vote->node];
            voters++;
        }
    return sum / voters;
}

/* The network runs again at each pixel whose context is not blank. A pixel is then within reach of
 * up to a step's worth of forecasts, and takes their mean. */
RDZ_INLINE void rdz_code_overlapped_step(rdz_row *row, unsigned count)
{
    const rdz_design *design = row->design;
    const rdz_shape *shape = &design->shape;
    rdz_pass *pass = row->pass;
    rdz_vote *votes = row->votes;
    rdz_update updates[RDZ_MAX_STEP] = {0};
    rdz_activations activations;
    uint64_t above = 0;
    for (unsigned done = 0; done < count; done++, above <<= 1) {
        bool fresh = !done || rdz_walk_blank(&pass->walk, shape, row->at) == RDZ_NOT_BLANK;
        votes[done].node = fresh;
        if (design->mixed)
            rdz_mixer_prepare(pass, row->at.x, row->at.recent);
        if (fresh)
            above =
                rdz_forecast(row->partial, pass, design, row->at, &activations, votes[done].logits);
        int32_t logit = rdz_mean_vote(votes, shape->step);
        rdz_second_head *second =
            fresh && design->head_rate
                ? pass->second_heads + rdz_second_head_set(above, row->at.recent)
                : NULL;
        size_t head_inputs = rdz_design_head_inputs(design);
        if (second)
            logit = rdz_clamp(
                logit + rdz_second_head_logit(second, activations.head_inputs, head_inputs),
                INT16_MIN, INT16_MAX);
        rdz_update *update = updates + done;
        *update = rdz_code_pixel(row, row->at.x, above, logit, activations.learner_inputs,
                                 rdz_pixels_ahead(row, 1));
        /* These learn at once, since the next forecast replaces their inputs. */
        if (second)
            rdz_second_head_update(second, activations.head_inputs, head_inputs, update->error,
                                   design->head_rate);
        if (design->banks)
            rdz_learner_update(design, &update->selection, activations.learner_inputs,
                               update->error);
        if (design->deep)
            rdz_tracker_update(pass->tracker, row->at.x, update->slope, update->error);
        for (rdz_vote *vote = votes; vote < votes + shape->step; vote++)
            vote->node = vote->node ? 2 * vote->node + row->at.recent % 2 : 0;
        rdz_walk_catch_up(&pass->walk, shape, &row->at, 1);
    }
    rdz_learn(row, updates, count, NULL);
}

#endif
