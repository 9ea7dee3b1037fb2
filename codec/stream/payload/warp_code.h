/* The warp of the reference, as the payload of a conditional page codes it. */
#ifndef RDZ_WARP_CODE_H
#define RDZ_WARP_CODE_H

#include "codec/coder/symbols.h"
#include "lib/align/warp.h"

#include <stdlib.h>

/* A decoder passes a zeroed warp. False if the warp is not valid. */
bool rdz_code_warp(rdz_coder *coder, rdz_warp *warp);

/* The same in the syntax of format version 1, which is longer and has no negated warp. */
bool rdz_code_warp_1(rdz_coder *coder, rdz_warp *warp);

/* The two syntaxes share the rest. */

/* Codes a value by its difference from the usual one. The scale is that of rdz_code_signed. */
static inline int32_t rdz_code_around(rdz_coder *coder, int32_t value, int32_t usual,
                                      unsigned scale)
{
    return usual + rdz_code_signed(coder, value - usual, scale);
}

/* The context of a weight of the elastic field: the sum of the magnitudes at the next lower
 * frequency in x and in y, or twice the only one. It is 0 for the three lowest frequencies. */
static inline int32_t rdz_lower_magnitudes(const rdz_warp *warp, int axis, int row, int column)
{
    const int16_t(*weights)[RDZ_WARP_MAX_ORDER] = warp->weights[axis];
    if (row + column < 2)
        return 0;
    if (row == 0)
        return 2 * abs(weights[row][column - 1]);
    if (column == 0)
        return 2 * abs(weights[row - 1][column]);
    return abs(weights[row][column - 1]) + abs(weights[row - 1][column]);
}

#endif
