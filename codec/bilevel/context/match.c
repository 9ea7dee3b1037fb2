/* The deformation search, which finds the local shift that a warp missed.
 *
 * It tries every shift within reach. A shift costs the pixels that still differ, plus a charge for
 * its length. The format fixes the costs. */
#include "codec/bilevel/context/match.h"

#include "lib/base/vectorized.h"
#include <ridgez.h>

enum {
    /* The cost of one pixel that differs. In the paper's models a shift costs only its squared
     * length, and one pixel outweighs the longest shift, so the length merely breaks ties. */
    PIXEL_COST = 2 * RIDGEZ_MAX_DEFORM * RIDGEZ_MAX_DEFORM + 1,
    /* A shift along the ridges often matches by chance. So other models charge for any shift, and
     * for each unit of its squared length. */
    ANY_SHIFT_COST = 8 * PIXEL_COST,
    LENGTH_COST = 2 * PIXEL_COST
};

/* The paper's models compare the coded pixels within `radius` of the step's first one. */
static rdz_patch area_mask(unsigned radius)
{
    uint8_t columns[2 * RDZ_PATCH_SIDE] = {0};
    uint8_t *centre = columns + RDZ_PATCH_SIDE;
    const int rows_above = (1 << radius) - 1;
    const int with_current_row = 2 * rows_above + 1;
    memset(centre - radius, with_current_row, radius);
    memset(centre, rows_above, radius + 1);
    return rdz_patch_at(centre, 0, 0);
}

/* Among shifts of equal cost, no shift wins, and then the first in raster order. */
RDZ_VECTORIZED rdz_shift rdz_match_search(rdz_patch coded, const uint8_t *reference,
                                          ptrdiff_t stride, int32_t deform, unsigned match_radius)
{
    const bool as_in_paper = match_radius > 0;
    const rdz_patch mask = as_in_paper ? area_mask(match_radius) : RDZ_WHOLE_PATCH;
    const int32_t any_shift_cost = as_in_paper ? 0 : ANY_SHIFT_COST;
    const int32_t length_cost = as_in_paper ? 1 : LENGTH_COST;

    rdz_shift best = {0, 0};
    int32_t least = PIXEL_COST * rdz_misses_within(coded, rdz_patch_at(reference, stride, 0), mask);
    for (int32_t y = -deform; y <= deform && least > any_shift_cost; y++) {
        for (int32_t x = -deform; x <= deform; x++) {
            int32_t cost = any_shift_cost + length_cost * (x * x + y * y);
            if (cost >= least)
                continue;
            const rdz_patch shifted = rdz_patch_at(reference + y * stride + x, stride, 0);
            cost += PIXEL_COST * rdz_misses_within(coded, shifted, mask);
            if (cost < least) {
                least = cost;
                best = (rdz_shift){x, y};
            }
        }
    }
    return best;
}
