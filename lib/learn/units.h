/* The three scales on which a codec measures a sample, such as a pixel.
 *
 * - A RANK is a whole number from 0 to `top`. It is what gets coded.
 * - A VALUE is a rank with LEARN_VALUE_BITS fraction bits. Predictions and errors are values.
 * - A RATIO is a difference of values over a local unit, with LEARN_ONE_BITS fraction bits. A
 *   network sees ratios, so the same weights serve any gain and any bit depth.
 *
 * A local unit is a size that is usual near the sample, such as that of its neighbours' errors. */
#ifndef RDZ_LEARN_UNITS_H
#define RDZ_LEARN_UNITS_H

#include "lib/learn/curves.h"
#include "lib/learn/vector.h"

#include <stdlib.h>

enum {
    LEARN_VALUE_BITS = 4,
    LEARN_ONE_RANK = 1 << LEARN_VALUE_BITS, /* as a value */
    LEARN_RATIO_REACH = 8,                  /* a larger difference is clamped to so many units */
    LEARN_MAX_RATIO = LEARN_RATIO_REACH * LEARN_ONE,
    LEARN_INVERSE_BITS = 27
};

typedef struct {
    int32_t size;    /* a positive value */
    int32_t inverse; /* 2^LEARN_INVERSE_BITS / size, which saves a division for each ratio */
    int32_t log;     /* learn_log(size) */
} learn_unit;

RDZ_INLINE int32_t learn_value_of(int32_t rank)
{
    return rank << LEARN_VALUE_BITS;
}

RDZ_INLINE int32_t learn_rank_of(int32_t value)
{
    return value >> LEARN_VALUE_BITS;
}

RDZ_INLINE learn_unit learn_make_unit(const learn_curves *curves, int32_t size)
{
    return (learn_unit){
        .size = size, .inverse = (1 << LEARN_INVERSE_BITS) / size, .log = learn_log(curves, size)};
}

/* Turns a difference of values into a ratio. */
RDZ_INLINE int32_t learn_over(int32_t difference, learn_unit unit)
{
    int32_t limited = learn_limit(difference, LEARN_RATIO_REACH * unit.size);
    return limited * unit.inverse >> (LEARN_INVERSE_BITS - LEARN_ONE_BITS);
}

RDZ_INLINE learn_vector learn_vector_over(learn_vector differences, learn_unit unit)
{
    learn_vector limited = learn_vector_limit(differences, LEARN_RATIO_REACH * unit.size);
    return limited * unit.inverse >> (LEARN_INVERSE_BITS - LEARN_ONE_BITS);
}

/* Turns a ratio back into a difference of values. */
RDZ_INLINE int32_t learn_times(int32_t ratio, learn_unit unit)
{
    return (int32_t)learn_round_wide((int64_t)ratio * unit.size, LEARN_ONE_BITS);
}

/* Turns a ratio in one unit into a ratio in another. */
RDZ_INLINE int32_t learn_change_unit(int32_t ratio, learn_unit from, learn_unit to)
{
    return learn_over(learn_times(ratio, from), to);
}

#endif
