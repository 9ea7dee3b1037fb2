/* The side information, which is the orientation map and the warp, comes back as it went in. */
#include "codec/bilevel/payload.h"
#include "codec/stream/payload/warp_code.h"
#include "lib/base/random.h"

#include <criterion/criterion.h>

Test(side, maps)
{
    rdz_random random = {1};
    for (unsigned bits = RDZ_OMAP_FINEST; bits <= RDZ_OMAP_COARSEST; bits++) {
        rdz_omap map, decoded = {0};
        cr_assert_eq(rdz_omap_create(&map, 701, 500, bits), RIDGEZ_OK);
        size_t cells = (size_t)map.columns * map.rows;
        for (size_t i = 0; i < cells; i++)
            map.angles[i] = rdz_random_below(&random, RDZ_OMAP_ANGLES + 1);
        rdz_writer writer = {0};
        rdz_coder coder = rdz_encoder(&writer);
        cr_assert(!rdz_code_omap(&coder, &map, 701, 500) && rdz_coder_finish(&coder));
        coder = rdz_decoder(writer.data, writer.size);
        cr_assert(!rdz_code_omap(&coder, &decoded, 701, 500) && rdz_coder_finish(&coder));
        cr_assert_eq(decoded.cell_bits, bits);
        cr_assert_arr_eq(decoded.angles, map.angles, cells);
        rdz_omap_free(&map);
        rdz_omap_free(&decoded);
        rdz_writer_free(&writer);
    }
}

static int32_t within(rdz_random *random, int32_t limit)
{
    return (int32_t)rdz_random_below(random, 2 * limit + 1) - limit;
}

static rdz_warp random_warp(rdz_random *random, int32_t largest_weight)
{
    rdz_warp warp = {.step = 1 + (int32_t)rdz_random_below(random, RDZ_WARP_MAX_STEP)};
    warp.negated = (int32_t)rdz_random_below(random, 2);
    for (int i = 0; i < 4; i++)
        warp.linear[i] = within(random, RDZ_WARP_MAX_LINEAR);
    for (int axis = 0; axis < 2; axis++) {
        warp.shift[axis] = within(random, RDZ_WARP_MAX_SHIFT);
        warp.order[axis] = 1 + (int32_t)rdz_random_below(random, RDZ_WARP_MAX_ORDER);
        warp.box_start[axis] = (int32_t)rdz_random_below(random, 100);
        warp.box_size[axis] = 1 + (int32_t)rdz_random_below(random, 100);
    }
    for (int axis = 0; axis < 2; axis++)
        for (int row = 0; row < warp.order[1]; row++)
            for (int column = 0; column < warp.order[0]; column++)
                warp.weights[axis][row][column] = (int16_t)within(random, largest_weight);
    return warp;
}

Test(side, warps)
{
    for (uint64_t seed = 0; seed < 60; seed++) {
        rdz_random random = {seed};
        rdz_warp warp = random_warp(&random, seed % 2 ? 5 : RDZ_WARP_MAX_WEIGHT), copy = warp;
        rdz_warp decoded = {0};
        rdz_writer writer = {0};
        rdz_coder coder = rdz_encoder(&writer);
        cr_assert(rdz_code_warp(&coder, &copy) && rdz_coder_finish(&coder));
        coder = rdz_decoder(writer.data, writer.size);
        cr_assert(rdz_code_warp(&coder, &decoded) && rdz_coder_finish(&coder));
        cr_assert_arr_eq(&decoded, &warp, sizeof warp);
        rdz_writer_free(&writer);
    }
}

Test(side, a_warp_out_of_range_is_refused)
{
    static const uint8_t zeros[64];
    rdz_coder coder = rdz_decoder(zeros, sizeof zeros);
    cr_assert_not(rdz_code_warp(&coder, &(rdz_warp){0}));
}
