/* The warp of the given print as format version 1 codes it. */
#include "codec/stream/payload/warp_code.h"

#include "codec/coder/symbols.h"
#include "lib/base/integer.h"

#include <stdlib.h>

enum {
    ONE = 1 << RDZ_WARP_LINEAR_BITS,
    SMALL = RDZ_WARP_LINEAR_BITS - 5, /* the scale of a usual departure from a pure turn */
    SPREADS = 6,
    UNARY = 3 /* magnitudes from here on take a Golomb code */
};

static void code_pose(rdz_coder *coder, rdz_warp *warp)
{
    int32_t *m = warp->linear;
    m[0] = ONE + rdz_code_signed(coder, m[0] - ONE, SMALL);
    m[1] = rdz_code_signed(coder, m[1], SMALL + 2);
    m[2] = rdz_code_signed(coder, m[2] + m[1], SMALL) - m[1];
    m[3] = m[0] + rdz_code_signed(coder, m[3] - m[0], SMALL);
    for (int axis = 0; axis < 2; axis++)
        warp->shift[axis] = rdz_code_signed(coder, warp->shift[axis], RDZ_WARP_SHIFT_BITS + 5);
}

/* How large a weight is likely to be, from those of the next lower frequencies. */
static int spread_at(int16_t (*weights)[RDZ_WARP_MAX_ORDER], int row, int column)
{
    if (row + column < 2)
        return SPREADS - 2;
    int left = column ? abs(weights[row][column - 1]) : abs(weights[row - 1][column]);
    int sum = left + (row ? abs(weights[row - 1][column]) : left), spread = 0;
    while (sum >> spread && spread < SPREADS - 1)
        spread++;
    return spread;
}

static int32_t code_weight(rdz_coder *coder, rdz_flag *larger, int spread, int32_t weight)
{
    int32_t size = 0;
    while (size < UNARY && rdz_code_flag(coder, larger + size, abs(weight) > size))
        size++;
    if (size < UNARY)
        return size && rdz_code_bits(coder, weight < 0, 1) ? -size : size;
    /* UNARY and its negative both have an excess of zero, so a sign follows that. */
    int32_t excess = weight < 0 ? weight + UNARY : weight - UNARY;
    excess = rdz_code_signed(coder, excess, (unsigned)rdz_max(spread - 3, 0));
    return (excess ? excess < 0 : rdz_code_bits(coder, weight < 0, 1)) ? excess - UNARY
                                                                       : excess + UNARY;
}

static bool code_weights(rdz_coder *coder, rdz_warp *warp)
{
    rdz_flag larger[SPREADS][UNARY];
    for (uint32_t spread = 0; spread < SPREADS; spread++)
        for (uint32_t size = 0; size < UNARY; size++)
            larger[spread][size] = (rdz_flag){{5 - spread * 3 / 4, 1 + spread + (size ? 0 : 1)}};
    for (int axis = 0; axis < 2; axis++)
        for (int row = 0; row < warp->order[1]; row++)
            for (int column = 0; column < warp->order[0]; column++) {
                int16_t *weight = &warp->weights[axis][row][column];
                int spread = spread_at(warp->weights[axis], row, column);
                int32_t coded = code_weight(coder, larger[spread], spread, *weight);
                if (abs(coded) > RDZ_WARP_MAX_WEIGHT)
                    return false;
                *weight = (int16_t)coded;
            }
    return true;
}

static int32_t code_around(rdz_coder *coder, int32_t value, int32_t usual, unsigned scale)
{
    return usual + rdz_code_signed(coder, value - usual, scale);
}

bool rdz_code_warp_1(rdz_coder *coder, rdz_warp *warp)
{
    code_pose(coder, warp);
    if (!rdz_code_bits(coder, warp->order[0] && warp->order[1], 1))
        return rdz_warp_valid(warp);
    for (int axis = 0; axis < 2; axis++) {
        warp->order[axis] = (int32_t)rdz_code_bits(coder, (uint32_t)warp->order[axis], 4);
        warp->box_start[axis] = code_around(coder, warp->box_start[axis], 3, 1);
        warp->box_size[axis] = code_around(coder, warp->box_size[axis], 16, 2);
    }
    warp->step = (int32_t)rdz_code_bits(coder, (uint32_t)warp->step, 8);
    return rdz_warp_valid(warp) && code_weights(coder, warp);
}
