/* What the network is told about a pixel. Differences are measured in one of two local units, so
 * that the same weights serve any gain and depth: the contrast of the neighbours, and the size of
 * the errors that were made on them. */
#ifndef RDZ_GREY_FEATURES_H
#define RDZ_GREY_FEATURES_H

#include "codec/grey/walk.h"

#include <string.h>

/* As (right, up), nearest first. The format fixes the order. */
static const int8_t grey_window[GREY_MAX_WINDOW][2] = {
    {-1, 0}, {0, 1}, {-1, 1}, {1, 1}, {-2, 0}, {0, 2}, {-2, 1}, {2, 1}, {-1, 2}, {1, 2},
    {-2, 2}, {2, 2}, {-3, 0}, {0, 3}, {-3, 1}, {3, 1}, {-1, 3}, {1, 3}, {-3, 2}, {3, 2},
    {-2, 3}, {2, 3}, {-4, 0}, {0, 4}, {-4, 1}, {4, 1}, {-1, 4}, {1, 4}, {-3, 3}, {3, 3},
    {-4, 2}, {4, 2}, {-2, 4}, {2, 4}, {-5, 0}, {0, 5}, {-4, 3}, {4, 3}, {-3, 4}, {3, 4},
    {-5, 1}, {5, 1}, {-1, 5}, {1, 5}, {-5, 2}, {5, 2}, {-2, 5}, {2, 5}};

/* NOLINTBEGIN(clang-analyzer-core.*): it takes the sizes of a design to be possibly 0 */

RDZ_INLINE ptrdiff_t grey_neighbour(unsigned i, ptrdiff_t stride)
{
    return grey_window[i][0] - grey_window[i][1] * stride;
}

/* The first neighbours of the window. */
enum {
    GREY_W,
    GREY_N,
    GREY_NW,
    GREY_NE,
    GREY_WW,
    GREY_NN,
    GREY_NWW,
    GREY_NEE,
    GREY_NNW,
    GREY_NNE,
    GREY_NNN = 13,
    GREY_NEAR = 12 /* so many give the contrast */
};

enum {
    GREY_LEVEL = 1 << GREY_VALUE_BITS,
    GREY_LEAST_CONTRAST = GREY_LEVEL,
    GREY_LEAST_ERROR = GREY_LEVEL / 4,
    GREY_ROW_TAPS = 16,
    GREY_SIDE_TAPS = 8
};

typedef struct {
    _Alignas(32) int32_t near[GREY_MAX_WINDOW];  /* values */
    _Alignas(32) int32_t shape[GREY_MAX_WINDOW]; /* less the base, over the contrast */
    _Alignas(32) int32_t along[GREY_ROW_TAPS];   /* the example for the row's fit */
    _Alignas(32) int32_t side[GREY_SIDE_TAPS];   /* the example for the side fit */
    int32_t base;
    grey_unit contrast, error;
    int32_t predictions[GREY_MAX_FITS];
    int32_t local;  /* the mean of the predictions */
    int32_t linear; /* that, and what the row's fit adds */
    int32_t centre; /* that, and what the side inputs add */
    int32_t twin;   /* the value above, or the mate's where that has been a copy */
} grey_pixel;

RDZ_INLINE grey_unit grey_make_unit(const grey_curves *curves, int32_t size)
{
    return (grey_unit){size, (1 << GREY_INVERSE_BITS) / size, grey_log(curves, size)};
}

/* A difference of values in a unit, up to 8 either way. */
RDZ_INLINE int32_t grey_over(int32_t difference, grey_unit unit)
{
    return rdz_clamp(difference, -8 * unit.size, 8 * unit.size) * unit.inverse >>
           (GREY_INVERSE_BITS - GREY_UNIT_BITS);
}

RDZ_INLINE int32_t grey_times(int32_t ratio, grey_unit unit)
{
    return (int32_t)(((int64_t)ratio * unit.size + GREY_ONE / 2) >> GREY_UNIT_BITS);
}

/* Fills `shape` from `near`, and gives the contrast. */
RDZ_INLINE grey_unit grey_normalize(const grey_curves *curves, const int32_t *restrict near,
                                    int32_t base, unsigned count, int32_t *restrict shape)
{
    int32_t sum = 0;
    for (unsigned i = 0; i < GREY_NEAR; i++)
        sum += abs(near[i] - base);
    grey_unit contrast = grey_make_unit(curves, sum / GREY_NEAR + GREY_LEAST_CONTRAST);
    for (unsigned i = 0; i < count; i++)
        shape[i] = grey_over(near[i] - base, contrast);
    return contrast;
}

RDZ_INLINE int32_t grey_correct_along_row(grey_walk *walk, uint32_t x, grey_pixel *restrict pixel,
                                          const int32_t *restrict errors)
{
    const unsigned half = GREY_ROW_TAPS / 2;
    static const uint8_t chosen[GREY_ROW_TAPS / 2] = {GREY_W,  GREY_W,  GREY_N,  GREY_NW,
                                                      GREY_NE, GREY_WW, GREY_NN, GREY_NNN};
    RDZ_UNROLLED
    for (unsigned i = 0; i < half; i++)
        pixel->along[i] = grey_over((pixel->near[chosen[i]] - pixel->local) >> 1, pixel->error);
    for (unsigned i = 0; i < half; i++)
        pixel->along[half + i] = grey_over(errors[i], pixel->error);
    grey_row_fit_move(&walk->row_fit, grey_row_fit, x);
    return grey_times(grey_fit_predict(&walk->row_fit, grey_row_fit, pixel->along), pixel->error);
}

/* The neighbours, their errors, and the linear predictions. */
RDZ_INLINE void grey_own_inputs(grey_walk *walk, const grey_design *design, uint32_t x,
                                grey_pixel *restrict pixel, int16_t *restrict features)
{
    _Alignas(32) int32_t errors[GREY_MAX_WINDOW];
    const int32_t *value = walk->values + x, *error = walk->errors + x;
    RDZ_UNROLLED
    for (unsigned i = 0; i < design->window; i++)
        pixel->near[i] = value[grey_neighbour(i, walk->stride)];
    RDZ_UNROLLED
    for (unsigned i = 0; i < design->errors; i++)
        errors[i] = error[grey_neighbour(i, walk->stride)];
    pixel->base = (pixel->near[GREY_W] + pixel->near[GREY_N]) / 2;
    pixel->contrast =
        grey_normalize(&walk->curves, pixel->near, pixel->base, design->window, pixel->shape);
    static const int32_t nearness[8] = {4, 4, 2, 2, 1, 1, 1, 1};
    int32_t sum = pixel->contrast.size;
    RDZ_UNROLLED
    for (unsigned i = 0; i < RDZ_COUNT(nearness); i++)
        sum += nearness[i] * abs(errors[i]);
    pixel->error = grey_make_unit(&walk->curves, (sum >> 4) + GREY_LEAST_ERROR);
    for (unsigned i = 0; i < design->window; i++)
        features[i] = (int16_t)(pixel->shape[i] >> 1);
    for (unsigned i = 0; i < design->errors; i++)
        features[design->window + i] = (int16_t)(grey_over(errors[i], pixel->error) >> 1);
    int32_t total = 0;
    RDZ_UNROLLED
    for (unsigned f = 0; f < design->fits; f++) {
        grey_fit_move(&walk->fits[f], design->fit[f], x);
        total += pixel->predictions[f] = grey_times(
            grey_fit_predict(&walk->fits[f], design->fit[f], pixel->shape), pixel->contrast);
    }
    pixel->linear = pixel->local = pixel->base + total / (int32_t)design->fits;
    if (design->row_fit)
        pixel->linear += grey_correct_along_row(walk, x, pixel, errors);
    pixel->centre = pixel->linear;
    pixel->twin = pixel->near[GREY_N];
}

/* The pattern at the pixel, and at the neighbours through which it entered the prediction. */
RDZ_INLINE void grey_pattern_inputs(const grey_walk *walk, uint32_t x, grey_pixel *pixel,
                                    int16_t *features)
{
    const ptrdiff_t up = walk->sides.pattern_stride;
    const grey_mark *mark = walk->sides.pattern + (ptrdiff_t)walk->y * up + x;
    const int16_t marks[] = {mark->bias,         mark[-1].bias, mark[-up].bias, mark[-up - 1].bias,
                             mark[-up + 1].bias, mark->spread,  mark[-1].spread};
    memcpy(features + 1, marks, sizeof marks);
    for (unsigned i = 0; i < 3; i++)
        pixel->side[1 + i] = grey_over(grey_times(marks[i], pixel->error), pixel->contrast);
}

/* The mate all around the pixel, and how far the first fit would miss it there. */
RDZ_INLINE void grey_mate_inputs(const grey_walk *walk, const grey_design *design, uint32_t x,
                                 grey_pixel *pixel, int16_t *features)
{
    enum {
        AHEAD = 6 /* neighbours whose mirror images are used */
    };
    _Alignas(32) int32_t near[GREY_MAX_TAPS], shape[GREY_MAX_TAPS];
    const unsigned count = (unsigned)rdz_max((int32_t)design->fit[0].taps, GREY_NEAR);
    const uint16_t *mate = walk->sides.mate + (ptrdiff_t)walk->y * walk->sides.mate_stride + x;
    for (unsigned i = 0; i < count; i++)
        near[i] = mate[grey_neighbour(i, walk->sides.mate_stride)] << GREY_VALUE_BITS;
    int32_t base = (near[GREY_W] + near[GREY_N]) / 2, ahead[AHEAD];
    grey_unit contrast = grey_normalize(&walk->curves, near, base, count, shape);
    int32_t here = grey_over((*mate << GREY_VALUE_BITS) - base, contrast), mismatch = 0;
    int32_t surprise = rdz_clamp(here - grey_fit_predict(&walk->fits[0], design->fit[0], shape),
                                 -8 * GREY_ONE, 8 * GREY_ONE);
    for (unsigned i = 0; i < AHEAD; i++) {
        ahead[i] =
            grey_over((mate[-grey_neighbour(i, walk->sides.mate_stride)] << GREY_VALUE_BITS) - base,
                      contrast);
        features[i] = (int16_t)(ahead[i] >> 1);
    }
    for (unsigned i = GREY_N; i <= GREY_NN; i++)
        features[AHEAD + i - GREY_N] = (int16_t)(shape[i] >> 1);
    for (unsigned i = 0; i < GREY_NEAR; i++)
        mismatch += abs(shape[i] - pixel->shape[i]);
    bool copy = contrast.size > GREY_LEAST_CONTRAST &&
                memcmp(near, pixel->near, GREY_NEAR * sizeof *near) == 0;
    if (copy)
        pixel->twin = *mate << GREY_VALUE_BITS;
    features[11] = (int16_t)(here >> 1);
    features[12] = (int16_t)surprise;
    features[13] = (int16_t)(copy ? -2 * GREY_ONE : mismatch >> 4);
    features[14] = (int16_t)((contrast.log - pixel->contrast.log) >> 2);
    features[15] = (int16_t)(grey_over(grey_times(surprise, pixel->contrast), pixel->error) >> 1);
    pixel->side[4] = surprise;
    pixel->side[5] = here;
    pixel->side[6] = ahead[GREY_W];
    pixel->side[7] = ahead[GREY_N];
}

RDZ_INLINE void grey_side_inputs(grey_walk *walk, const grey_design *design, uint32_t x,
                                 grey_pixel *pixel, int16_t *features)
{
    memset(pixel->side, 0, sizeof pixel->side);
    if (walk->sides.pattern)
        grey_pattern_inputs(walk, x, pixel, features);
    if (walk->sides.mate)
        grey_mate_inputs(walk, design, x, pixel, features + GREY_PATTERN_FEATURES);
    grey_fit_move(&walk->side_fit, grey_side_fit, x);
    int32_t addition =
        grey_times(grey_fit_predict(&walk->side_fit, grey_side_fit, pixel->side), pixel->contrast);
    pixel->centre += addition;
    features[0] = (int16_t)grey_over(addition, pixel->error);
}

/* How a size compares with the errors, as half a logarithm. */
RDZ_INLINE int32_t grey_compare(const grey_walk *walk, const grey_pixel *pixel, int32_t size)
{
    return (grey_log(&walk->curves, size + GREY_LEAST_ERROR) - pixel->error.log) >> 1;
}

/* The same for the differences within two pairs of neighbours. It is lowest where a sensor repeats
 * rows or columns. */
RDZ_INLINE int32_t grey_compare_pairs(const grey_walk *walk, const grey_pixel *pixel, unsigned a,
                                      unsigned b, unsigned c, unsigned d)
{
    const int32_t *near = pixel->near;
    return grey_compare(walk, pixel, (abs(near[a] - near[b]) + abs(near[c] - near[d])) >> 1);
}

RDZ_INLINE int32_t grey_from_centre(const grey_pixel *pixel, int32_t value)
{
    return grey_over((value - pixel->centre) >> 1, pixel->error);
}

/* 1 for the highest level, -1 for the lowest, and 0 between. */
RDZ_INLINE int32_t grey_clipping(int32_t value, int32_t top)
{
    return ((value == top) - (value == 0)) * GREY_ONE;
}

/* Single numbers that the network could not work out from the window, or only with effort. */
RDZ_INLINE void grey_hints(const grey_walk *walk, const grey_design *design, uint32_t x,
                           const grey_pixel *pixel, grey_unit range, bool flat_missed,
                           int16_t *restrict features)
{
    const grey_trend *column = walk->columns + x;
    const int32_t *near = pixel->near, *predictions = pixel->predictions;
    const unsigned last_fit = design->fits - 1;
    const int32_t hints[] = {
        GREY_ONE,
        (pixel->contrast.log - pixel->error.log) >> 1,
        rdz_min(pixel->error.log - 5 * GREY_LN_2, 2 * GREY_ONE) >> 1,
        ((pixel->error.log - range.log) >> 1) + 2 * GREY_ONE,
        grey_over(2 * pixel->centre - range.size, range),
        rdz_max(2 * GREY_ONE - grey_from_centre(pixel, range.size), 0) >> 1,
        rdz_max(2 * GREY_ONE + grey_from_centre(pixel, 0), 0) >> 1,
        grey_over(pixel->centre - pixel->base, pixel->contrast),
        grey_from_centre(pixel, near[GREY_W]) >> 1,
        grey_from_centre(pixel, near[GREY_N]) >> 1,
        grey_compare_pairs(walk, pixel, GREY_W, GREY_NW, GREY_WW, GREY_NWW),
        grey_compare_pairs(walk, pixel, GREY_N, GREY_NW, GREY_NN, GREY_NNW),
        grey_compare(walk, pixel, (column[-1].error + column[1].error) >> 1),
        column->bias,
        walk->row.bias,
        flat_missed ? GREY_ONE : 0,

        column->spread,
        walk->row.spread,
        grey_compare(walk, pixel, walk->row.error >> 6),
        grey_compare_pairs(walk, pixel, GREY_N, GREY_NN, GREY_NE, GREY_NNE),
        grey_compare_pairs(walk, pixel, GREY_W, GREY_WW, GREY_NW, GREY_NWW),
        grey_compare_pairs(walk, pixel, GREY_N, GREY_NE, GREY_NN, GREY_NNE),
        grey_from_centre(pixel, near[GREY_NE]) >> 1,
        grey_over(pixel->linear - pixel->local, pixel->error),
        grey_clipping(near[GREY_W], range.size),
        grey_clipping(near[GREY_N], range.size),
        x % 2 ? GREY_ONE / 2 : -GREY_ONE / 2,
        walk->y % 2 ? GREY_ONE / 2 : -GREY_ONE / 2,
        x % 8 ? 0 : GREY_ONE,
        walk->y % 8 ? 0 : GREY_ONE,
        grey_over(predictions[0] - predictions[last_fit / 2], pixel->error),
        grey_over(predictions[0] - predictions[last_fit], pixel->error),
    };
    RDZ_UNROLLED
    for (unsigned i = 0; i < design->hints; i++)
        features[i] = (int16_t)hints[i];
}

/* NOLINTEND(clang-analyzer-core.*) */

#endif
