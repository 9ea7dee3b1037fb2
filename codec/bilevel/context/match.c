/* The deformation search, which finds the local shift that a warp missed. */
#include "codec/bilevel/context/match.h"

#include <ridgez.h>

/* The cost of a shift counts pixels that differ. A shift along the ridges often matches by chance,
 * so outside the paper's models any shift costs SHIFT_TOLL pixels more, and SHIFT_PENALTY for each
 * unit of its squared length. The format fixes both. */
enum {
    SHIFT_TOLL = 8,
    SHIFT_PENALTY = 2,
    /* In the paper's models length only breaks ties: one pixel outweighs the longest shift. */
    PIXEL_COST = 2 * RIDGEZ_MAX_DEFORM * RIDGEZ_MAX_DEFORM + 1
};

/* The paper's causal context. */
static rdz_patch context_mask(unsigned radius)
{
    uint8_t columns[2 * RDZ_PATCH_SIDE] = {0};
    memset(columns + RDZ_PATCH_SIDE - radius, (1 << (radius + 1)) - 1, radius);
    memset(columns + RDZ_PATCH_SIDE, (1 << radius) - 1, radius + 1);
    return rdz_patch_at(columns + RDZ_PATCH_SIDE, 0, 0);
}

/* Of shifts that cost the same, none at all wins, and then the first in raster order. */
rdz_shift rdz_match_search(rdz_patch coded, const uint8_t *given, ptrdiff_t stride, int32_t deform,
                           unsigned match_radius)
{
    rdz_patch mask =
        match_radius ? context_mask(match_radius) : (rdz_patch){UINT64_MAX, UINT64_MAX};
    int32_t toll = match_radius ? 0 : SHIFT_TOLL * PIXEL_COST;
    int32_t penalty = match_radius ? 1 : SHIFT_PENALTY * PIXEL_COST;
    int32_t least = PIXEL_COST * rdz_misses_within(coded, rdz_patch_at(given, stride, 0), mask);
    rdz_shift best = {0, 0};
    for (int32_t y = -deform; y <= deform && least > toll; y++)
        for (int32_t x = -deform; x <= deform; x++) {
            int32_t cost = toll + penalty * (x * x + y * y);
            if (cost >= least)
                continue;
            cost += PIXEL_COST *
                    rdz_misses_within(coded, rdz_patch_at(given + y * stride + x, stride, 0), mask);
            if (cost < least) {
                least = cost;
                best = (rdz_shift){x, y};
            }
        }
    return best;
}
