/* Integer warps, against their definition in floating point. */
#include "lib/align/warp.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "tests/support/patterns.h"

#include <criterion/criterion.h>
#include <math.h>
#include <zlib.h>

enum {
    WIDTH = 93,
    HEIGHT = 70,
    STRIDE = 100,
    ONE = 1 << RDZ_WARP_LINEAR_BITS
};

static const rdz_warp stretched = {
    .linear = {1100, -230, 190, 950},
    .shift = {-37, 21},
    .box_start = {1, 0},
    .box_size = {4, 4},
    .order = {3, 3},
    .step = 90,
    .weights = {{{0, 6, -1}, {-4, 2}, {0, 0, 1}}, {{0, -3, 0}, {5, 0, -1}, {2}}}};

static double half_cosine(int axis, int frequency, int pixel)
{
    int size = stretched.box_size[axis] * RDZ_WARP_BOX_UNIT;
    int inside = rdz_clamp(pixel - stretched.box_start[axis] * RDZ_WARP_BOX_UNIT, 0, size - 1);
    return cos(M_PI * frequency * (inside + 0.5) / size);
}

static double place(int axis, int x, int y, uint32_t centre)
{
    const int32_t *linear = stretched.linear + 2 * axis;
    int turned = linear[0] * (x - WIDTH / 2) + linear[1] * (y - HEIGHT / 2);
    double sum = (double)turned / ONE + centre + stretched.shift[axis] / 8.0;
    for (int i = 0; i < stretched.order[1]; i++)
        for (int j = 0; j < stretched.order[0]; j++)
            sum += stretched.weights[axis][i][j] * stretched.step / 256.0 * half_cosine(0, j, x) *
                   half_cosine(1, i, y);
    return sum;
}

static double ink_near(const ridgez_bitmap *bitmap, double u, double v)
{
    double ink = 0;
    for (int corner = 0; corner < 4; corner++) {
        int x = (int)floor(u) + corner % 2, y = (int)floor(v) + corner / 2;
        if ((uint32_t)x < bitmap->width && (uint32_t)y < bitmap->height)
            ink += ridgez_bitmap_get(bitmap, (uint32_t)x, (uint32_t)y) * (1 - fabs(x - u)) *
                   (1 - fabs(y - v));
    }
    return ink;
}

Test(warp, follows_its_definition_and_never_changes)
{
    ridgez_bitmap y = noise_bitmap(81, 77, 0.5F, 3);
    uint8_t greys[HEIGHT][STRIDE] = {0};
    cr_assert(rdz_warp_valid(&stretched));
    cr_assert_not(rdz_warp_apply(&stretched, &y, WIDTH, HEIGHT, *greys, STRIDE));
    double worst = 0;
    for (int row = 0; row < HEIGHT; row++) {
        for (int x = 0; x < STRIDE; x++) {
            double ink = x < WIDTH ? ink_near(&y, place(0, x, row, y.width / 2),
                                              place(1, x, row, y.height / 2))
                                   : 0;
            worst = fmax(worst, fabs(ink * RDZ_WARP_INK - greys[row][x]));
        }
    }
    cr_expect_lt(worst, 6, "%g", worst);
    /* Streams depend on every bit. */
    cr_expect_eq(crc32(0, *greys, sizeof greys), 0xb637e784);
    ridgez_bitmap_free(&y);
}

Test(warp, the_greatest_values_lead_outside_and_do_not_wrap)
{
    ridgez_bitmap ink = blank_bitmap(64, 64);
    rdz_bitmap_invert(&ink);
    static uint8_t greys[RIDGEZ_MAX_SIDE], paper[RIDGEZ_MAX_SIDE];
    for (int sign = -1; sign <= 1; sign += 2) {
        rdz_warp warp = {.box_start = {4096, 4096},
                         .box_size = {4096, 1},
                         .order = {RDZ_WARP_MAX_ORDER, RDZ_WARP_MAX_ORDER},
                         .step = RDZ_WARP_MAX_STEP};
        for (int i = 0; i < 4; i++)
            warp.linear[i] = sign * RDZ_WARP_MAX_LINEAR;
        for (int i = 0; i < 2 * RDZ_WARP_MAX_ORDER; i++) {
            warp.shift[i % 2] = sign * RDZ_WARP_MAX_SHIFT;
            for (int j = 0; j < RDZ_WARP_MAX_ORDER; j++)
                warp.weights[i % 2][j][i / 2] = (int16_t)(sign * RDZ_WARP_MAX_WEIGHT);
        }
        cr_assert(rdz_warp_valid(&warp));
        cr_assert_not(rdz_warp_apply(&warp, &ink, RIDGEZ_MAX_SIDE, 1, greys, 0));
        cr_expect_arr_eq(greys, paper, sizeof greys);
        cr_assert_not(rdz_warp_apply(&warp, &ink, 1, RIDGEZ_MAX_SIDE, greys, 1));
        cr_expect_arr_eq(greys, paper, sizeof greys);
    }
    ridgez_bitmap_free(&ink);
}

Test(warp, values_past_their_limits_are_invalid)
{
    rdz_warp warp;
    const struct {
        int32_t *member, value;
    } faults[] = {{&warp.linear[3], RDZ_WARP_MAX_LINEAR + 1},
                  {&warp.shift[1], INT32_MIN},
                  {&warp.box_start[0], -1},
                  {&warp.box_size[1], 0},
                  {&warp.box_size[0], INT32_MAX},
                  {&warp.order[1], RDZ_WARP_MAX_ORDER + 1},
                  {&warp.order[0], -1},
                  {&warp.step, RDZ_WARP_MAX_STEP + 1}};
    for (size_t i = 0; i < RDZ_COUNT(faults); i++) {
        warp = stretched;
        *faults[i].member = faults[i].value;
        cr_expect_not(rdz_warp_valid(&warp), "%zu", i);
    }
    warp = stretched;
    warp.weights[1][2][0] = -RDZ_WARP_MAX_WEIGHT - 1;
    cr_expect_not(rdz_warp_valid(&warp));
}

Test(warp, the_overlap_is_in_both_areas)
{
    ridgez_bitmap x = noise_bitmap(41, 30, 0.7F, 1), y = noise_bitmap(41, 30, 0.7F, 2), overlap;
    rdz_warp shifted = {.linear = {ONE, 0, 0, ONE}, .shift = {5 << RDZ_WARP_SHIFT_BITS}};
    cr_assert_not(rdz_warp_overlap(&shifted, &x, &y, &overlap));
    for (uint32_t row = 0; row < x.height; row++)
        for (uint32_t i = 0; i < x.width; i++)
            cr_assert_eq(ridgez_bitmap_get(&overlap, i, row),
                         ridgez_bitmap_get(&x, i, row) && i + 5 < y.width &&
                             ridgez_bitmap_get(&y, i + 5, row));
    ridgez_bitmap_free(&x);
    ridgez_bitmap_free(&y);
    ridgez_bitmap_free(&overlap);
}
