/* The loop over one row of a grey page, which takes each pixel through the steps that grey.h lists.
 * Each kernel compiles it for its own instruction set. Read it from the bottom up.
 *
 * With a coder the loop encodes or decodes. Without one it trains: it codes nothing, and the
 * network learns from every pixel that it predicts. */
#ifndef RDZ_GREY_ROW_H
#define RDZ_GREY_ROW_H

#include "codec/coder/ranks.h"
#include "codec/grey/features.h"
#include "codec/grey/sides.h"
#include "lib/learn/backprop.h"

/* The contexts of refining. A design takes the first so many. */
enum {
    CONTEXT_FLAT_RANK, /* the flat area's rank, if the flag said that the pixel differs */
    CONTEXT_RAREST,
    CONTEXT_W,
    CONTEXT_N,
    CONTEXT_PREVIOUS,
    CONTEXT_ROW,
    CONTEXT_W_AND_WW,
    CONTEXT_W_AND_N,
    CONTEXT_W_AND_RAREST,
    CONTEXT_MEAN,
    CONTEXT_ERROR_AND_RAREST,
    CONTEXT_COLUMN
};

RDZ_INLINE uint32_t grey_join_contexts(uint32_t first, uint32_t rank)
{
    const uint32_t prime_above_any_rank = 65599;
    return first * prime_above_any_rank + rank;
}

/* Codes the bits of the rank that are not refined, in a single step. Returns the lowest rank that
 * has those bits. */
RDZ_INLINE int32_t grey_code_group(const grey_walk *walk, const grey_design *design,
                                   rdz_coder *coder, const learn_mixture *mixture, int32_t rank)
{
    const unsigned bits = walk->refined_bits;
    if (walk->top >> bits == 0)
        return 0;
    learn_mixture groups;
    learn_group_ranks(&groups, mixture, &design->mixture, bits);
    return rdz_code_rank(coder, &groups, &design->mixture, &walk->curves, rank >> bits) << bits;
}

/* Codes the rank's low bits by bisection, in contexts of exact values. */
RDZ_INLINE int32_t grey_code_refined(grey_walk *walk, const grey_design *design, rdz_coder *coder,
                                     uint32_t x, const grey_pixel *pixel,
                                     const learn_mixture *mixture, bool differs_from_flat,
                                     int32_t rank)
{
    grey_refiner *refiner = &walk->refiner;
    const uint32_t w = (uint32_t)learn_rank_of(pixel->neighbours[GREY_W]);
    const uint32_t n = (uint32_t)learn_rank_of(pixel->neighbours[GREY_N]);
    const uint32_t ww = (uint32_t)learn_rank_of(pixel->neighbours[GREY_WW]);
    const uint32_t rarest = (uint32_t)refiner->rarest;
    /* The logarithm of the unit of error, in steps of 1/2. */
    const uint32_t error_class = (uint32_t)(pixel->error.log >> (LEARN_ONE_BITS - 1));
    const uint32_t contexts[GREY_MAX_CONTEXTS] = {
        [CONTEXT_FLAT_RANK] = differs_from_flat ? n + 1 : 0,
        [CONTEXT_RAREST] = rarest,
        [CONTEXT_W] = w,
        [CONTEXT_N] = n,
        [CONTEXT_PREVIOUS] = (uint32_t)refiner->previous,
        [CONTEXT_ROW] = walk->y,
        [CONTEXT_W_AND_WW] = grey_join_contexts(w, ww),
        [CONTEXT_W_AND_N] = grey_join_contexts(w, n),
        [CONTEXT_W_AND_RAREST] = grey_join_contexts(w, rarest),
        [CONTEXT_MEAN] = (uint32_t)learn_rank_of(mixture->mean),
        [CONTEXT_ERROR_AND_RAREST] = grey_join_contexts(error_class, rarest),
        [CONTEXT_COLUMN] = x,
    };
    const int32_t low = grey_code_group(walk, design, coder, mixture, rank);
    const int32_t high = rdz_min(low + (1 << walk->refined_bits), walk->top + 1);
    const learn_span span = grey_span_of(mixture, design, &walk->curves, low, high);
    return grey_code_by_halves(coder, refiner, mixture, design, &walk->curves, contexts, span,
                               rank);
}

/* The value that component k of the mixture is placed by. */
RDZ_INLINE int32_t grey_origin(const grey_design *design, const grey_pixel *pixel, unsigned k)
{
    if (k < design->mixture.free_components)
        return pixel->centre;
    if (k == design->mixture.free_components)
        return pixel->anchor;
    return pixel->neighbours[GREY_W];
}

/* Records the pixel's value and error, for the pixels that have it as a neighbour. */
RDZ_INLINE void grey_record(grey_walk *walk, uint32_t x, int32_t value, int32_t error)
{
    walk->values[0][x] = value;
    walk->errors[0][x] = error;
    /* The left column's mean is of this row, and the right one's of the row above. */
    int32_t *column_error = walk->column_errors + x;
    *column_error = (7 * (column_error[-1] + column_error[1]) + 2 * abs(error)) >> 4;
    walk->recent_errors += abs(error) - (walk->recent_errors >> GREY_RECENT_BITS);
}

RDZ_INLINE void grey_follow_trend(grey_trend *trend, int32_t residual, int memory_bits)
{
    trend->bias += learn_round(residual - trend->bias, memory_bits);
    trend->spread += (abs(residual) - LEARN_ONE - trend->spread) >> memory_bits;
}

/* Teaches the fits, and follows what they miss along the column and the row. */
RDZ_INLINE void grey_teach_predictors(grey_walk *walk, const grey_design *design, uint32_t x,
                                      const grey_pixel *pixel, int32_t rank)
{
    const int32_t value = learn_value_of(rank);
    /* A pixel that was clipped, as predicted, does not show what the sensor saw. */
    if (rank == 0 && pixel->linear <= value)
        return;
    if (rank == walk->top && pixel->linear >= value)
        return;
    const int32_t residual = learn_over(value - pixel->linear, pixel->error);
    grey_follow_trend(&walk->columns[x], residual, GREY_COLUMN_MEMORY_BITS);
    grey_follow_trend(&walk->row, residual, GREY_ROW_MEMORY_BITS);
    grey_teach_fits(walk, design, x, pixel, value);
}

RDZ_INLINE void grey_teach_network(grey_walk *walk, const grey_design *design,
                                   const learn_mixture *mixture, const int32_t *outputs,
                                   int32_t rank)
{
    int16_t *deltas = learn_next_deltas(walk->network, &design->network);
    const int32_t mass =
        learn_differentiate(mixture, &design->mixture, &walk->curves, outputs, rank, deltas);
    walk->loss += LEARN_MASS_BITS * LEARN_LN_2 - learn_log(&walk->curves, mass);
    learn_add_example(walk->network, &design->network);
}

/* Completes the pixel's prediction, writes its features, and gives the network's outputs. Each
 * group of features is weighed as soon as it is written, so that this work overlaps the rest. */
RDZ_INLINE void grey_run_network(grey_walk *walk, const grey_design *design, uint32_t x,
                                 grey_pixel *pixel, bool differs_from_flat, bool training,
                                 int32_t *outputs)
{
    const learn_network *network = walk->network;
    const unsigned first_scalar = design->window + design->errors;
    const unsigned first_side = grey_own_features(design);
    int16_t *features = learn_next_inputs(network, &design->network);
    _Alignas(32) int32_t sums[LEARN_MAX_UNITS];
    grey_neighbour_features(design, pixel, features);
    learn_start_prediction(network, &design->network, first_scalar, sums);

    /* In training, walks with different side information share one network, and so its batch. */
    if (training)
        memset(features + first_side, 0, GREY_SIDE_FEATURES * sizeof *features);
    if (walk->has_sides) {
        grey_use_sides(walk, design, x, pixel, features + first_side);
        learn_weigh_inputs(network, &design->network, first_side, network->used_inputs - first_side,
                           sums);
    }

    grey_scalar_features(walk, design, x, pixel, differs_from_flat, features + first_scalar);
    learn_weigh_inputs(network, &design->network, first_scalar, design->scalars, sums);
    learn_finish_prediction(network, &design->network, sums, outputs);
}

/* Steps 2 to 6, for a pixel that the flag did not settle. `differs_from_flat` says that the
 * neighbours are all equal, and that the flag said that the pixel differs from them. Returns the
 * rank; a decoder's `rank` is ignored, unless the pixel is copied. */
RDZ_INLINE int32_t grey_model_pixel(grey_walk *walk, const grey_design *design, rdz_coder *coder,
                                    uint32_t x, bool differs_from_flat, int32_t rank)
{
    const bool training = !coder;

    /* Steps 2 to 4: the linear prediction, the features and the distribution. */
    grey_pixel pixel;
    _Alignas(32) int32_t outputs[GREY_MAX_OUTPUTS];
    grey_predict(walk, design, x, &pixel);
    grey_run_network(walk, design, x, &pixel, differs_from_flat, training, outputs);
    int32_t origins[LEARN_MAX_COMPONENTS];
    RDZ_UNROLLED
    for (unsigned k = 0; k < design->mixture.components; k++)
        origins[k] = grey_origin(design, &pixel, k);
    learn_mixture mixture;
    learn_mix(&mixture, &design->mixture, &walk->curves, outputs, origins, pixel.error, walk->top);

    /* Step 5: coding. */
    if (!training && !walk->copied[x]) {
        if (walk->refined_bits)
            rank = grey_code_refined(walk, design, coder, x, &pixel, &mixture, differs_from_flat,
                                     rank);
        else
            rank = rdz_code_rank(coder, &mixture, &design->mixture, &walk->curves, rank);
    }

    /* Step 6: learning. */
    const int32_t value = learn_value_of(rank);
    grey_record(walk, x, value, value - mixture.mean);
    if (walk->refined_bits)
        grey_refiner_note(&walk->refiner, x, rank, learn_rank_of(pixel.neighbours[GREY_W]));
    grey_teach_predictors(walk, design, x, &pixel, rank);
    const bool is_example = walk->phase >= design->interval - design->run;
    walk->phase = walk->phase + 1 < design->interval ? walk->phase + 1 : 0;
    if (is_example || training)
        grey_teach_network(walk, design, &mixture, outputs, rank);
    return rank;
}

enum {
    GREY_FLAT_REACH = 2, /* a flat pixel's neighbours are all equal, up to so far away */
    /* The flag's context looks at walk->uniform in these columns, counted from the pixel's. */
    GREY_UNIFORM_BEHIND = -2,
    GREY_UNIFORM_AHEAD = 3
};

/* Fills walk->uniform, for the whole row at once so that the loop is vectorized. */
RDZ_INLINE void grey_find_uniform(uint8_t *restrict uniform, const int32_t *restrict above,
                                  const int32_t *restrict two_above, ptrdiff_t width)
{
    for (ptrdiff_t x = GREY_UNIFORM_BEHIND; x < width + GREY_UNIFORM_AHEAD; x++) {
        int32_t differences = 0;
        RDZ_UNROLLED
        for (ptrdiff_t i = -GREY_FLAT_REACH; i <= GREY_FLAT_REACH; i++)
            differences |= (above[x + i] ^ above[x]) | (two_above[x + i] ^ above[x]);
        uniform[x] = !differences;
    }
}

/* The flag's odds depend on whether this area has the value that the last flat area had, which is
 * likely the background, and on how far it reaches to either side. */
RDZ_INLINE rdz_flag *grey_flat_flag(grey_walk *walk, uint32_t x, int32_t above)
{
    const uint8_t *uniform = walk->uniform + x;
    const bool is_background = above == walk->flat_value;
    const unsigned context =
        4U * is_background + 2U * uniform[GREY_UNIFORM_BEHIND] + uniform[GREY_UNIFORM_AHEAD];
    return &walk->flat_flags[context];
}

/* Codes whether a pixel of a near copy is copied, by its four nearest neighbours. */
RDZ_INLINE bool grey_code_copied(grey_walk *walk, rdz_coder *coder, uint32_t x)
{
    uint8_t *copied = walk->copied + x;
    const uint8_t *above = walk->copied_above + x;
    const unsigned context = 8U * copied[-1] + 4U * above[-1] + 2U * above[0] + above[1];
    *copied = rdz_code_flag(coder, &walk->copied_flags[context], *copied);
    return *copied;
}

/* Step 1 is here. A pixel is FLAT if its twelve nearest neighbours are all equal. */
RDZ_INLINE void grey_code_row(grey_walk *walk, const grey_design *design, rdz_coder *coder,
                              uint16_t *ranks)
{
    const bool decoding = coder && !coder->writer;
    const bool wants_costs = coder && walk->costs;
    grey_find_uniform(walk->uniform, walk->values[1], walk->values[2], (ptrdiff_t)walk->width);
    for (uint32_t x = 0; x < walk->width; x++) {
        const double bits_before = wants_costs ? *coder->ideal_bits : 0;
        const int32_t *value = walk->values[0] + x;
        const int32_t above = walk->values[1][x];
        int32_t rank = decoding ? 0 : ranks[x];
        const bool is_copied = coder && walk->is_near_copy && grey_code_copied(walk, coder, x);
        if (is_copied)
            rank = grey_reference_row(&walk->sides, walk->y)[x];

        const bool is_flat = walk->uniform[x] && value[-1] == above && value[-2] == above;
        bool stays_flat = is_flat && learn_value_of(rank) == above;
        if (is_flat && coder && !is_copied)
            stays_flat = rdz_code_flag(coder, grey_flat_flag(walk, x, above), stays_flat);
        if (stays_flat) {
            rank = learn_rank_of(above);
            walk->values[0][x] = above;
            walk->errors[0][x] = 0;
            walk->flat_value = above;
        } else {
            rank = grey_model_pixel(walk, design, coder, x, is_flat, rank);
        }

        if (decoding)
            ranks[x] = (uint16_t)rank;
        if (wants_costs)
            walk->costs[x] = (float)(*coder->ideal_bits - bits_before);
    }
}

#endif
