/* Codes one pixel, given the forecast's logit for it. A kernel includes its blocks_*.h first.
 *
 * That logit is the network's, which some designs have scaled by a learned confidence (forecast.h)
 * or averaged over overlapping forecasts (step.h). The learner, the tracker and the near table each
 * add a correction to it, and learn from the error of the sum. The mixer, if it is in use, then has
 * the last word, and learns from its own error. The curve turns the result into a chance for the
 * arithmetic coder. */
#ifndef RDZ_PIXEL_H
#define RDZ_PIXEL_H

#include "codec/bilevel/adapt/corrections.h"
#include "codec/bilevel/kernel/forecast.h"

/* A forecast that reaches the current pixel, where steps overlap. */
typedef struct {
    _Alignas(RDZ_CACHE_LINE) int32_t logits[RDZ_NODE_SLOTS];
    size_t node; /* the current pixel's, or 0 if there is no such forecast */
} rdz_live_forecast;

/* The work on a row. The coder and the cursor are copies, for the compiler to keep in registers. */
typedef struct {
    rdz_pass *pass;
    const rdz_design *design;
    bool tuned; /* the loop is compiled for this one design */
    rdz_partial_sums *partial;
    rdz_live_forecast *forecasts; /* by the place in its step at which each was made */
    rdz_coder coder;
    rdz_walk_cursor at;
} rdz_row;

/* What there is to learn from a pixel. step.h applies it at the end of the step, so that the next
 * pixel need not wait for it. Where steps overlap, the learner and the tracker learn at once. */
typedef struct {
    rdz_correction near, v1_wide;
    rdz_learner_sets learner_sets;
    rdz_slope slope;
    int32_t forecast_logit;
    int32_t error;
} rdz_update;

/* The pixels that an encoder is about to code. A decoder gets zeros, which the coder ignores. */
RDZ_INLINE uint32_t rdz_pixels_ahead(const rdz_row *row, unsigned count)
{
    return row->coder.writer ? rdz_read_pixels(row->pass->row, row->at.x, count) : 0;
}

/* The pixel that was coded last. */
RDZ_INLINE bool rdz_last_is_ink(const rdz_row *row)
{
    return row->at.recent % 2;
}

/* Appends ink if the logit is not negative, and otherwise paper, with no branch. */
RDZ_INLINE uint64_t rdz_append_likelier(uint64_t pixels, int64_t logit)
{
    int64_t minus_one_for_paper = logit >> 63;
    return 2 * pixels + 1 + (uint64_t)minus_one_for_paper;
}

/* Codes and returns whether the pixel has the likelier colour, and appends the pixel to the
 * cursor's recent ones. It appends the likelier colour first, and mends that if need be. A CPU that
 * predicts the branch can then start on the next pixel before the arithmetic decoder answers. */
RDZ_INLINE bool rdz_code_likelier(rdz_row *row, int64_t logit, uint32_t pixel)
{
    row->at.recent = rdz_append_likelier(row->at.recent, logit);
    const rdz_pass *pass = row->pass;
    const rdz_curve_point *point = rdz_curve_at(pass->curve, logit);
    uint32_t likelier_pixel = (uint32_t)row->at.recent % 2;
    bool likelier = rdz_code_unmeasured_bit(&row->coder, pixel == likelier_pixel, point->chance);
    if (row->coder.ideal_bits)
        *row->coder.ideal_bits += pass->curve_bits[point - pass->curve][likelier];
    if (__builtin_expect(likelier, 1))
        return true;
    row->at.recent ^= 1;
    return false;
}

/* The same through the mixer. It still returns whether `logit` had the colour right, because the
 * other stages learn from their own error and not from the mixer's. */
RDZ_INLINE bool rdz_code_mixed(rdz_row *row, int64_t logit, uint32_t pixel)
{
    rdz_pass *pass = row->pass;
    rdz_code_likelier(row, rdz_mixer_predict(pass->mixer, (int32_t)logit), pixel);
    bool ink = rdz_last_is_ink(row);
    rdz_mixer_update(pass->mixer, pass->curve, ink);
    return ink == (logit >= 0);
}

/* The correction from the learner and the tracker. It notes in `update` what they will need. */
RDZ_INLINE int32_t rdz_learned_correction(const rdz_row *row, uint32_t x, uint64_t above,
                                          const rdz_block *learner_inputs, rdz_update *update)
{
    const rdz_design *design = row->design;
    const rdz_pass *pass = row->pass;
    update->learner_sets = rdz_learner_select(&pass->learner, design, &pass->walk, x, above,
                                              row->at.recent, update->forecast_logit);
    int32_t correction = rdz_learner_logit(design, &update->learner_sets, learner_inputs);
    if (design->learner.tracker) {
        update->slope = rdz_slope_at(pass->walk.scene.reference, x, pass->walk.y);
        correction += rdz_tracker_logit(pass->tracks, x, update->slope);
    }
    return rdz_clamp(correction, INT16_MIN, INT16_MAX);
}

/* Codes the pixel in column x, and appends it to the cursor's recent ones. `above` is as in
 * nearby.h. Only an encoder knows `pixel`. */
RDZ_INLINE rdz_update rdz_code_pixel(rdz_row *row, uint32_t x, uint64_t above,
                                     int32_t forecast_logit, const rdz_block *learner_inputs,
                                     uint32_t pixel)
{
    const rdz_design *design = row->design;
    rdz_pass *pass = row->pass;
    rdz_update update = {.forecast_logit = forecast_logit};
    update.near.entry = rdz_near_entry(pass->near_table, &design->shape, above, row->at.recent);

    int64_t logit = forecast_logit;
    if (design->learner.used)
        logit += rdz_learned_correction(row, x, above, learner_inputs, &update);
    logit += *update.near.entry;
    if (design->v1.wide_table) {
        update.v1_wide.entry = pass->v1_wide_table + rdz_wide_index(above, row->at.recent);
        logit += *update.v1_wide.entry;
    }

    const rdz_curve_point *point = rdz_curve_at(pass->curve, logit);
    bool likelier = design->mixer == RDZ_MIXER_NONE ? rdz_code_likelier(row, logit, pixel)
                                                    : rdz_code_mixed(row, logit, pixel);
    if (likelier) {
        update.error = point->error;
        update.near.move = point->near_move;
        update.v1_wide.move = point->wide_move;
    } else {
        update.error = rdz_unlikely_error(point, rdz_last_is_ink(row));
        update.near.move = rdz_move(update.error, design->near_rate);
        update.v1_wide.move = rdz_move(update.error, design->v1.wide_rate);
    }
    return update;
}

#endif
