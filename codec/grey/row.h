/* The loop over a row of a grey page, which each kernel compiles with its own grey_product. */
#ifndef RDZ_GREY_ROW_H
#define RDZ_GREY_ROW_H

#include "codec/grey/backprop.h"
#include "codec/grey/direct.h"
#include "codec/grey/features.h"

/* Whether the two rows above are of one value from x - 2 to x + 2. */
RDZ_INLINE void grey_find_calm(uint8_t *restrict calm, const int32_t *restrict above,
                               const int32_t *restrict higher, ptrdiff_t width)
{
    for (ptrdiff_t x = -2; x < width + 3; x++) {
        int32_t unlike = 0;
        RDZ_UNROLLED
        for (ptrdiff_t i = -2; i <= 2; i++)
            unlike |= (above[x + i] ^ above[x]) | (higher[x + i] ^ above[x]);
        calm[x] = !unlike;
    }
}

RDZ_INLINE void grey_contexts(const grey_walk *walk, uint32_t x, const grey_pixel *pixel,
                              const grey_mixture *mixture, bool flat_missed, uint32_t *contexts)
{
    enum {
        PRIME = 65599 /* above every level */
    };
    uint32_t near[GREY_NEAR];
    for (unsigned i = 0; i < GREY_NEAR; i++)
        near[i] = (uint32_t)pixel->near[i] >> GREY_VALUE_BITS;
    const uint32_t rare = (uint32_t)walk->rare_level, w = near[GREY_W], n = near[GREY_N];
    const uint32_t all[GREY_MAX_CONTEXTS] = {
        flat_missed ? n + 1 : 0,
        rare,
        w,
        n,
        (uint32_t)walk->other_level,
        walk->y,
        w * PRIME + near[GREY_WW],
        w * PRIME + n,
        w * PRIME + rare,
        (uint32_t)(mixture->mean >> GREY_VALUE_BITS),
        (uint32_t)(pixel->error.log >> 9) * PRIME + rare,
        x,
    };
    memcpy(contexts, all, sizeof all);
}

/* A sweep sensor averages a varying number of frames, so each row has its own set of levels. The
 * rarest of the recent levels tells best which set that is. */
RDZ_INLINE void grey_note_level(grey_walk *walk, uint32_t x, int32_t level)
{
    enum {
        GREY_RARE_SPAN = 64 /* columns for which a level is recent */
    };
    int32_t before = walk->values[(ptrdiff_t)x - 1] >> GREY_VALUE_BITS;
    if (level != before)
        walk->other_level = before;
    walk->uses[level]++;
    if (walk->uses[level] <= walk->uses[walk->rare_level] ||
        (int32_t)x - walk->rare_x > GREY_RARE_SPAN) {
        walk->rare_level = level;
        walk->rare_x = (int32_t)x;
    }
}

RDZ_INLINE void grey_follow(grey_trend *trend, int32_t residual, int memory_bits)
{
    trend->bias += (residual - trend->bias + (1 << (memory_bits - 1))) >> memory_bits;
    trend->spread += (abs(residual) - GREY_ONE - trend->spread) >> memory_bits;
}

/* Brings all but the network up to date with the pixel. */
RDZ_INLINE void grey_record(grey_walk *walk, const grey_design *design, uint32_t x,
                            const grey_pixel *pixel, int32_t level, int32_t mean)
{
    const int32_t value = level << GREY_VALUE_BITS, error = value - mean;
    grey_trend *column = walk->columns + x;
    walk->values[x] = value;
    walk->errors[x] = error;
    column->error = (7 * (column[-1].error + column[1].error) + 2 * abs(error)) >> 4;
    walk->row.error += abs(error) - (walk->row.error >> 6);
    /* A pixel that was clipped as predicted does not say what the sensor saw. */
    if ((level == 0 && pixel->linear <= 0) || (level == walk->top && pixel->linear >= value))
        return;
    int32_t residual = grey_over(value - pixel->linear, pixel->error);
    grey_follow(column, residual, 5);
    grey_follow(&walk->row, residual, 4);
    RDZ_UNROLLED
    for (unsigned f = 0; f < design->fits; f++)
        grey_fit_add(&walk->fits[f], design->fit[f], pixel->shape,
                     grey_over(value - pixel->base, pixel->contrast));
    if (design->row_fit)
        grey_fit_add(&walk->row_fit, grey_row_fit, pixel->along,
                     grey_over(value - pixel->local, pixel->error));
    if (walk->side_fit.cells)
        grey_fit_add(&walk->side_fit, grey_side_fit, pixel->side,
                     grey_over(value - pixel->linear, pixel->contrast));
}

RDZ_INLINE int32_t grey_model_pixel(grey_walk *walk, const grey_design *design, rdz_coder *coder,
                                    uint32_t x, grey_unit range, bool flat_missed, int32_t level)
{
    grey_network *network = walk->network;
    int16_t *features = grey_next_features(network, design);
    _Alignas(32) int32_t outputs[3 * GREY_MAX_COMPONENTS + 1];
    int32_t anchors[GREY_MAX_COMPONENTS];
    grey_pixel pixel;
    grey_mixture mixture;
    grey_own_inputs(walk, design, x, &pixel, features);
    if (network->training_rate) /* walks with other side inputs share the batch */
        memset(features + grey_own_features(design), 0,
               (GREY_PATTERN_FEATURES + GREY_MATE_FEATURES) * sizeof *features);
    if (walk->side_fit.cells)
        grey_side_inputs(walk, design, x, &pixel, features + grey_own_features(design));
    grey_hints(walk, design, x, &pixel, range, flat_missed,
               features + design->window + design->errors);
    grey_forward(network, design, outputs);
    RDZ_UNROLLED
    for (unsigned k = 0; k < design->components; k++)
        anchors[k] = k < design->free_components    ? pixel.centre
                     : k == design->free_components ? pixel.twin
                                                    : pixel.near[GREY_W];
    mixture.top = walk->top;
    grey_mix(&mixture, design, &walk->curves, outputs, anchors, pixel.error);
    if (walk->refining) {
        uint32_t contexts[GREY_MAX_CONTEXTS];
        grey_contexts(walk, x, &pixel, &mixture, flat_missed, contexts);
        level = grey_code_by_halves(coder, &walk->refiner, &mixture, design, &walk->curves,
                                    contexts, level);
        grey_note_level(walk, x, level);
    } else if (coder) {
        level = grey_code_directly(coder, &mixture, design, &walk->curves, level);
    }
    grey_record(walk, design, x, &pixel, level, mixture.mean);
    if (++walk->unlearnt == design->learn_every || network->training_rate) {
        int32_t mass = grey_differentiate(&mixture, design, &walk->curves, outputs, level,
                                          grey_next_deltas(network, design));
        walk->loss += GREY_MASS_BITS * GREY_LN_2 - grey_log(&walk->curves, mass);
        walk->unlearnt = 0;
        grey_learn(network, design);
    }
    return level;
}

/* Where all its neighbours are equal, a pixel first says whether it is too. That is most of an
 * optical print, and takes no network. */
RDZ_INLINE void grey_code_row(grey_walk *walk, const grey_design *design, rdz_coder *coder,
                              uint16_t *levels)
{
    const grey_unit range = grey_make_unit(&walk->curves, walk->top << GREY_VALUE_BITS);
    const bool decoding = coder && !coder->writer, counting = coder && walk->costs;
    grey_find_calm(walk->calm, walk->values - walk->stride, walk->values - 2 * walk->stride,
                   (ptrdiff_t)walk->width);
    for (uint32_t x = 0; x < walk->width; x++) {
        const uint8_t *calm = walk->calm + x;
        const int32_t *value = walk->values + x, above = value[-walk->stride];
        const double bits = counting ? *coder->ideal_bits : 0;
        const bool flat = *calm && value[-1] == above && value[-2] == above;
        int32_t level = decoding ? 0 : levels[x];
        bool same = flat && level << GREY_VALUE_BITS == above;
        if (flat && coder) {
            unsigned context = 4U * (above == walk->flat_value) + 2U * calm[-2] + calm[3];
            same = rdz_code_flag(coder, &walk->flat_flags[context], same);
        }
        if (same) {
            level = above >> GREY_VALUE_BITS;
            walk->values[x] = walk->flat_value = above;
            walk->errors[x] = 0;
        } else {
            level = grey_model_pixel(walk, design, coder, x, range, flat, level);
        }
        if (decoding)
            levels[x] = (uint16_t)level;
        if (counting)
            walk->costs[x] = (float)(*coder->ideal_bits - bits);
    }
}

/* With the design a constant, the compiler unrolls and vectorizes the loops over its sizes. */
RDZ_INLINE void grey_code_row_by_design(grey_walk *walk, rdz_coder *coder, uint16_t *levels)
{
    if (walk->network->design == RDZ_GREY_FAST)
        grey_code_row(walk, &grey_designs[RDZ_GREY_FAST], coder, levels);
    else if (walk->network->design == RDZ_GREY_DEFAULT)
        grey_code_row(walk, &grey_designs[RDZ_GREY_DEFAULT], coder, levels);
    else
        grey_code_row(walk, &grey_designs[RDZ_GREY_BEST], coder, levels);
}

#endif
