/* The walk's contexts against the picture itself. */
#include "codec/bilevel/context/walk.h"
#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "tests/support/patterns.h"

#include <criterion/criterion.h>

static const rdz_omap no_map;

/* Paper above the picture; its edge pixels to the sides. */
static bool pixel(const ridgez_bitmap *bitmap, int32_t x, int32_t y)
{
    return y >= 0 && ridgez_bitmap_get(bitmap, rdz_clamp(x, 0, (int32_t)bitmap->width - 1), y);
}

static bool step_is_right(const rdz_walk *walk, rdz_walk_cursor at, const ridgez_bitmap *bitmap)
{
    const rdz_shape *shape = &walk->shape;
    int32_t x = (int32_t)at.x, y = (int32_t)walk->y, radius = (int32_t)shape->radius;
    uint32_t lines[RDZ_MAX_LINES] = {0};
    unsigned ink = 0;
    for (int32_t column = x - radius; column < x; column++)
        lines[0] = lines[0] << 1 | pixel(bitmap, column, column < 0 ? y - 1 : y);
    for (int32_t row = 1; row <= (int32_t)shape->rows; row++)
        for (int32_t column = x - radius; column < x + (int32_t)shape->step + radius; column++)
            lines[row] = lines[row] << 1 | pixel(bitmap, column, y - row);
    for (unsigned row = 0; row <= shape->rows; row++)
        ink += __builtin_popcount(lines[row]);
    uint32_t found[RDZ_MAX_LINES];
    rdz_walk_lines(walk, shape, at, found);
    found[0] %= 1U << RDZ_PHASE_BIT;
    bool uniform = ink == 0 || ink == shape->rows * rdz_shape_line_bits(shape) + shape->radius;
    return memcmp(lines, found, rdz_shape_lines(shape) * sizeof *lines) == 0 &&
           uniform == (rdz_walk_blank(walk, shape, at) != RDZ_NOT_BLANK);
}

/* Moves on by a step, and into the next row after the last. */
static void take_step(rdz_walk *walk, rdz_walk_cursor *at, const ridgez_bitmap *bitmap)
{
    unsigned count = rdz_walk_count(walk, &walk->shape, at->x);
    uint32_t pixels = rdz_read_pixels(rdz_bitmap_row(bitmap, walk->y), at->x, count);
    rdz_walk_advance(walk, &walk->shape, at, pixels, count);
    if (at->x == bitmap->width) {
        rdz_walk_next_row(walk);
        *at = rdz_walk_row_start(walk);
    }
}

Test(walk, gives_the_causal_context)
{
    static const rdz_shape shapes[] = {{4, 10, 10}, {1, 1, 1}, {2, 15, 11}, {1, 4, 4}};
    static const float inks[] = {0.5F, 0.002F, 0.998F};
    for (size_t s = 0; s < RDZ_COUNT(shapes); s++)
        for (uint32_t width = 1; width < 90; width += 1 + width / 6) {
            ridgez_bitmap bitmap = noise_bitmap(width, 30, inks[width % 3], width);
            rdz_walk walk;
            cr_assert(!rdz_walk_start(&walk, shapes + s, &(rdz_scene){width, 30, &no_map}));
            rdz_walk_cursor at = rdz_walk_row_start(&walk);
            while (walk.y < bitmap.height && step_is_right(&walk, at, &bitmap))
                take_step(&walk, &at, &bitmap);
            cr_assert_eq(walk.y, bitmap.height, "shape %zu, width %u, x %u", s, width, at.x);
            rdz_walk_free(&walk);
            ridgez_bitmap_free(&bitmap);
        }
}

/* The share of steps, away from the edges, whose window is centred on their own pixel. */
static double share_tracked(unsigned match_radius, int32_t deform)
{
    const rdz_shape shape = {1, 4, 4, 4, 4, 4, match_radius, 0};
    ridgez_bitmap bitmap = noise_bitmap(60, 60, 0.5F, 3);
    rdz_warped reference;
    cr_assert(!rdz_warped_create(&reference, 60, 60));
    for (int32_t y = 0; y < 60; y++)
        for (int32_t x = 0; x < 60; x++)
            reference.grey[y * reference.stride + x] =
                pixel(&bitmap, x + 2, rdz_min(y + 1, 59)) * 127;
    rdz_warped_fill_columns(&reference);
    rdz_walk walk;
    cr_assert(!rdz_walk_start(
        &walk, &shape, &(rdz_scene){60, 60, &no_map, .reference = &reference, .deform = deform}));
    const size_t window_centre = rdz_shape_plain_features(&shape) + RDZ_MATCH_FEATURES + 9 * 9 / 2;
    int steps = 0, right = 0;
    for (rdz_walk_cursor at = rdz_walk_row_start(&walk); walk.y < 50;
         take_step(&walk, &at, &bitmap))
        if (walk.y > 12 && at.x > 12 && at.x < 48) {
            uint8_t features[RDZ_MAX_FEATURES];
            rdz_walk_features(&walk, at.x, features);
            steps++;
            right += features[window_centre] == ridgez_bitmap_get(&bitmap, at.x, walk.y) * 127;
        }
    rdz_walk_free(&walk);
    rdz_warped_free(&reference);
    ridgez_bitmap_free(&bitmap);
    return (double)right / steps;
}

Test(walk, the_search_finds_a_shift_within_its_radius)
{
    for (unsigned match_radius = 0; match_radius <= 7; match_radius += 7) {
        cr_assert_eq(share_tracked(match_radius, 2), 1);
        cr_assert_lt(share_tracked(match_radius, 1), 0.6);
        cr_assert_lt(share_tracked(match_radius, 0), 0.6);
    }
}

/* The page's features and then the local ones, at the foot of stripes that run in one direction. */
static void texture_of_stripes(int across, int down, uint8_t *found)
{
    const rdz_shape shape = {4, 2, 4, .flags = RDZ_SHAPE_LOCAL};
    ridgez_bitmap bitmap = blank_bitmap(100, 64);
    for (int32_t y = 0; y < 64; y++)
        for (int32_t x = 0; x < 100; x++)
            rdz_bitmap_set(&bitmap, x, y, (across * x + down * y + 100) % 10 < 5);
    rdz_walk walk;
    cr_assert(!rdz_walk_start(&walk, &shape, &(rdz_scene){100, 64, &no_map}));
    for (rdz_walk_cursor at = rdz_walk_row_start(&walk); walk.y < 63;)
        take_step(&walk, &at, &bitmap);
    uint8_t features[RDZ_MAX_FEATURES];
    rdz_walk_features(&walk, 48, features);
    memcpy(found, features + RDZ_MAP_FEATURES, RDZ_PAGE_FEATURES + RDZ_LOCAL_FEATURES);
    rdz_walk_free(&walk);
    ridgez_bitmap_free(&bitmap);
}

Test(walk, the_texture_tells_the_direction)
{
    enum {
        UPRIGHT = RDZ_PAGE_FEATURES + RDZ_LOCAL_COSINE,
        SLANT = RDZ_PAGE_FEATURES + RDZ_LOCAL_SINE,
        COUNT = RDZ_PAGE_FEATURES + RDZ_LOCAL_FEATURES
    };
    uint8_t upright[COUNT], level[COUNT], rising[COUNT], falling[COUNT];
    texture_of_stripes(1, 0, upright);
    texture_of_stripes(0, 1, level);
    texture_of_stripes(1, 1, rising);
    texture_of_stripes(-1, 1, falling);
    cr_assert(upright[RDZ_PAGE_UPRIGHT] > 120 && level[RDZ_PAGE_UPRIGHT] < 8);
    cr_assert(upright[UPRIGHT] > 120 && level[UPRIGHT] < 8);
    cr_assert(rising[SLANT] > 120 && falling[SLANT] < 8);
    cr_assert_float_eq(upright[SLANT], RDZ_MID_INPUT, 2);
    cr_assert_float_eq(rising[UPRIGHT], RDZ_MID_INPUT, 2);
}
