/* The features: what the network is told about a pixel. They come in four groups, in this order:
 *
 *     window    the shape of the neighbours
 *     errors    the errors that were made on the nearest of them
 *     scalars   single numbers that the network could not work out from those, or only with effort
 *     sides     what the side information tells (sides.h)
 *
 * The design says how many there are of the first three. All have LEARN_ONE_BITS fraction bits.
 * Many are halved or offset, which only brings their usual range near -1..1, where the network
 * learns best. The weights were trained on just these formulas, so none can change. */
#ifndef RDZ_GREY_FEATURES_H
#define RDZ_GREY_FEATURES_H

#include "codec/grey/predict.h"

/* The scalars. A design takes the first so many. */
enum {
    FEATURE_CONSTANT,       /* 1, which gives the first layer its biases */
    FEATURE_CONTRAST,       /* against the errors */
    FEATURE_ERROR_IN_RANKS, /* tells when the errors are as small as a rank is wide */
    FEATURE_ERROR_IN_RANGE, /* against the page's whole range */
    FEATURE_BRIGHTNESS,     /* of the prediction, from -1 to 1 over that range */
    FEATURE_NEAR_TOP,       /* positive where the pixel may well be clipped at the highest rank */
    FEATURE_NEAR_BOTTOM,    /* or at the lowest */
    FEATURE_CENTRE,         /* where the prediction lies in the neighbours' shape */
    FEATURE_W,              /* where a neighbour lies from the prediction */
    FEATURE_N,
    FEATURE_ROW_CHANGE,    /* from the row above to this one, left of the pixel */
    FEATURE_COLUMN_CHANGE, /* from the column on the left to this one, above the pixel */
    FEATURE_COLUMN_ERROR,  /* this and the next two are running means (walk.h) */
    FEATURE_COLUMN_BIAS,
    FEATURE_ROW_BIAS,
    FEATURE_DIFFERS_FROM_FLAT, /* the flag said that the pixel differs from its equal neighbours */

    /* The small design stops here. */
    FEATURE_COLUMN_SPREAD,
    FEATURE_ROW_SPREAD,
    FEATURE_RECENT_ERROR,
    FEATURE_LAST_ROW_CHANGE,    /* between the two rows above */
    FEATURE_LAST_COLUMN_CHANGE, /* between the two columns on the left */
    FEATURE_NEXT_COLUMN_CHANGE, /* from this column to the one on the right */
    FEATURE_NE,
    FEATURE_ROW_FIT, /* what it added to the prediction */
    FEATURE_W_CLIPPED,
    FEATURE_N_CLIPPED,
    FEATURE_ODD_COLUMN, /* a sensor may read odd and even lines differently */
    FEATURE_ODD_ROW,
    FEATURE_BLOCK_COLUMN, /* the first of a block, if the page was once a JPEG */
    FEATURE_BLOCK_ROW,
    FEATURE_MIDDLE_FIT, /* how far the first fit differs from this one */
    FEATURE_LAST_FIT,
    SCALAR_FEATURES
};

enum {
    GREY_JPEG_BLOCK = 8,
    GREY_LOG_OF_TWO_RANKS = (LEARN_VALUE_BITS + 1) * LEARN_LN_2
};

/* NOLINTBEGIN(clang-analyzer-core.*): it takes the sizes of a design to be possibly 0 */

/* Half the logarithm of a size over the pixel's unit of error. */
RDZ_INLINE int32_t grey_against_error(const grey_walk *walk, const grey_pixel *pixel, int32_t size)
{
    return (learn_log(&walk->curves, size + GREY_LEAST_ERROR) - pixel->error.log) >> 1;
}

/* The same for the mean change from neighbour a to b, and from c to d. It is lowest where a sensor
 * repeats rows or columns. */
RDZ_INLINE int32_t grey_change(const grey_walk *walk, const grey_pixel *pixel, unsigned a,
                               unsigned b, unsigned c, unsigned d)
{
    const int32_t *values = pixel->neighbours;
    int32_t sum = abs(values[a] - values[b]) + abs(values[c] - values[d]);
    return grey_against_error(walk, pixel, sum >> 1);
}

/* Half of how far a value lies above the prediction, over the unit of error. */
RDZ_INLINE int32_t grey_from_centre(const grey_pixel *pixel, int32_t value)
{
    return learn_over((value - pixel->centre) >> 1, pixel->error);
}

/* For such a distance: 1 if it is 0, and falling to 0 at four units of error. */
RDZ_INLINE int32_t grey_nearness(int32_t distance)
{
    return rdz_max(2 * LEARN_ONE - distance, 0) >> 1;
}

/* 1 for the highest value, -1 for the lowest, and 0 between. */
RDZ_INLINE int32_t grey_clipped(int32_t value, learn_unit range)
{
    return ((value == range.size) - (value == 0)) * LEARN_ONE;
}

RDZ_INLINE int32_t grey_parity(uint32_t position)
{
    return position % 2 ? LEARN_ONE / 2 : -LEARN_ONE / 2;
}

RDZ_INLINE int32_t grey_one_if(bool condition)
{
    return condition ? LEARN_ONE : 0;
}

/* Writes the third group. The pixel's prediction must be complete. The compiler drops the scalars
 * that the design does not take. */
RDZ_INLINE void grey_scalar_features(const grey_walk *walk, const grey_design *design, uint32_t x,
                                     const grey_pixel *pixel, bool differs_from_flat,
                                     int16_t *restrict features)
{
    const learn_unit range = walk->range;
    const learn_unit error = pixel->error;
    const grey_trend *column = walk->columns + x;
    const int32_t *column_error = walk->column_errors + x;
    const int32_t *neighbours = pixel->neighbours;
    const int32_t *fitted = pixel->fitted;
    const unsigned last_fit = design->fits - 1;
    const int32_t error_beside = (column_error[-1] + column_error[1]) >> 1;
    const int32_t recent_error = walk->recent_errors >> GREY_RECENT_BITS;

    const int32_t scalars[SCALAR_FEATURES] = {
        [FEATURE_CONSTANT] = LEARN_ONE,
        [FEATURE_CONTRAST] = (pixel->contrast.log - error.log) >> 1,
        [FEATURE_ERROR_IN_RANKS] = rdz_min(error.log - GREY_LOG_OF_TWO_RANKS, 2 * LEARN_ONE) >> 1,
        [FEATURE_ERROR_IN_RANGE] = ((error.log - range.log) >> 1) + 2 * LEARN_ONE,
        [FEATURE_BRIGHTNESS] = learn_over(2 * pixel->centre - range.size, range),
        [FEATURE_NEAR_TOP] = grey_nearness(grey_from_centre(pixel, range.size)),
        [FEATURE_NEAR_BOTTOM] = grey_nearness(-grey_from_centre(pixel, 0)),
        [FEATURE_CENTRE] = learn_over(pixel->centre - pixel->base, pixel->contrast),
        [FEATURE_W] = grey_from_centre(pixel, neighbours[GREY_W]) >> 1,
        [FEATURE_N] = grey_from_centre(pixel, neighbours[GREY_N]) >> 1,
        [FEATURE_ROW_CHANGE] = grey_change(walk, pixel, GREY_W, GREY_NW, GREY_WW, GREY_NWW),
        [FEATURE_COLUMN_CHANGE] = grey_change(walk, pixel, GREY_N, GREY_NW, GREY_NN, GREY_NNW),
        [FEATURE_COLUMN_ERROR] = grey_against_error(walk, pixel, error_beside),
        [FEATURE_COLUMN_BIAS] = column->bias,
        [FEATURE_ROW_BIAS] = walk->row.bias,
        [FEATURE_DIFFERS_FROM_FLAT] = grey_one_if(differs_from_flat),

        [FEATURE_COLUMN_SPREAD] = column->spread,
        [FEATURE_ROW_SPREAD] = walk->row.spread,
        [FEATURE_RECENT_ERROR] = grey_against_error(walk, pixel, recent_error),
        [FEATURE_LAST_ROW_CHANGE] = grey_change(walk, pixel, GREY_N, GREY_NN, GREY_NE, GREY_NNE),
        [FEATURE_LAST_COLUMN_CHANGE] = grey_change(walk, pixel, GREY_W, GREY_WW, GREY_NW, GREY_NWW),
        [FEATURE_NEXT_COLUMN_CHANGE] = grey_change(walk, pixel, GREY_N, GREY_NE, GREY_NN, GREY_NNE),
        [FEATURE_NE] = grey_from_centre(pixel, neighbours[GREY_NE]) >> 1,
        [FEATURE_ROW_FIT] = learn_over(pixel->linear - pixel->local, error),
        [FEATURE_W_CLIPPED] = grey_clipped(neighbours[GREY_W], range),
        [FEATURE_N_CLIPPED] = grey_clipped(neighbours[GREY_N], range),
        [FEATURE_ODD_COLUMN] = grey_parity(x),
        [FEATURE_ODD_ROW] = grey_parity(walk->y),
        [FEATURE_BLOCK_COLUMN] = grey_one_if(x % GREY_JPEG_BLOCK == 0),
        [FEATURE_BLOCK_ROW] = grey_one_if(walk->y % GREY_JPEG_BLOCK == 0),
        [FEATURE_MIDDLE_FIT] = learn_over(fitted[0] - fitted[last_fit / 2], error),
        [FEATURE_LAST_FIT] = learn_over(fitted[0] - fitted[last_fit], error),
    };
    RDZ_UNROLLED
    for (unsigned i = 0; i < design->scalars; i += 2)
        learn_store_pair(features + i, scalars[i], scalars[i + 1]);
}

/* Writes the first two groups, which do not depend on the pixel's prediction. */
RDZ_INLINE void grey_neighbour_features(const grey_design *design, const grey_pixel *pixel,
                                        int16_t *restrict features)
{
    /* A last vector that is not full reaches into the next group, which then overwrites it. */
    RDZ_UNROLLED
    for (unsigned v = 0; v < LEARN_VECTORS(design->window); v++)
        learn_store_narrow(features + v * LEARN_WIDTH, pixel->shape[v] >> 1);
    features += design->window;
    RDZ_UNROLLED
    for (unsigned v = 0; v < LEARN_VECTORS(design->errors); v++)
        learn_store_narrow(features + v * LEARN_WIDTH, pixel->errors[v] >> 1);
}

/* NOLINTEND(clang-analyzer-core.*) */

#endif
