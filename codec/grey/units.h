/* The three scales on which the grey codec measures a pixel.
 *
 * - A RANK is a whole number from 0 to `top` (ranks.h). It is what gets coded.
 * - A VALUE is a rank with GREY_VALUE_BITS fraction bits. Predictions and errors are values.
 * - A RATIO is a difference of values over a local unit, with LEARN_ONE_BITS fraction bits. The
 *   fits and the network see ratios, so the same weights serve any gain and any bit depth.
 *
 * Each pixel has two local units (predict.h): the contrast among its neighbours, and the size of
 * the errors that were made on them. */
#ifndef RDZ_GREY_UNITS_H
#define RDZ_GREY_UNITS_H

#include "lib/learn/curves.h"

#include <stdlib.h>

enum {
    GREY_VALUE_BITS = 4,
    GREY_ONE_RANK = 1 << GREY_VALUE_BITS, /* as a value */
    GREY_RATIO_REACH = 8,                 /* a larger difference is clamped to so many units */
    GREY_MAX_RATIO = GREY_RATIO_REACH * LEARN_ONE,
    GREY_INVERSE_BITS = 27
};

typedef struct {
    int32_t size;    /* a positive value */
    int32_t inverse; /* 2^GREY_INVERSE_BITS / size, which saves a division for each ratio */
    int32_t log;     /* learn_log(size) */
} grey_unit;

RDZ_INLINE int32_t grey_value_of(int32_t rank)
{
    return rank << GREY_VALUE_BITS;
}

RDZ_INLINE int32_t grey_rank_of(int32_t value)
{
    return value >> GREY_VALUE_BITS;
}

RDZ_INLINE grey_unit grey_make_unit(const learn_curves *curves, int32_t size)
{
    return (grey_unit){
        .size = size, .inverse = (1 << GREY_INVERSE_BITS) / size, .log = learn_log(curves, size)};
}

/* Turns a difference of values into a ratio. */
RDZ_INLINE int32_t grey_over(int32_t difference, grey_unit unit)
{
    int32_t limited = learn_limit(difference, GREY_RATIO_REACH * unit.size);
    return limited * unit.inverse >> (GREY_INVERSE_BITS - LEARN_ONE_BITS);
}

/* Turns a ratio back into a difference of values. */
RDZ_INLINE int32_t grey_times(int32_t ratio, grey_unit unit)
{
    return (int32_t)learn_round_wide((int64_t)ratio * unit.size, LEARN_ONE_BITS);
}

/* Turns a ratio in one unit into a ratio in another. */
RDZ_INLINE int32_t grey_change_unit(int32_t ratio, grey_unit from, grey_unit to)
{
    return grey_over(grey_times(ratio, from), to);
}

#endif
