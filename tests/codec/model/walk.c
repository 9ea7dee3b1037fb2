/* The walk's contexts against the picture itself. */
#include "codec/model/walk.h"
#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "tests/support/patterns.h"

#include <criterion/criterion.h>

static const rdz_omap no_map;

/* Paper above the picture; its edge pixels to the sides. */
static bool pixel(const ridgez_bitmap *bitmap, int32_t x, int32_t y)
{
    return y >= 0 && rdz_bitmap_get(bitmap, rdz_clamp(x, 0, (int32_t)bitmap->width - 1), y);
}

static bool step_is_right(const rdz_walk *walk, const ridgez_bitmap *bitmap)
{
    const rdz_shape *shape = &walk->shape;
    int32_t x = (int32_t)walk->x, y = (int32_t)walk->y, radius = (int32_t)shape->radius;
    uint32_t lines[RDZ_MAX_LINES] = {0};
    unsigned ink = 0;
    for (int32_t column = x - radius; column < x; column++)
        lines[0] = lines[0] << 1 | pixel(bitmap, column, column < 0 ? y - 1 : y);
    for (int32_t row = 1; row <= (int32_t)shape->rows; row++)
        for (int32_t column = x - radius; column < x + (int32_t)shape->step + radius; column++)
            lines[row] = lines[row] << 1 | pixel(bitmap, column, y - row);
    for (unsigned row = 0; row <= shape->rows; row++)
        ink += __builtin_popcount(lines[row]);
    rdz_net_input input;
    rdz_walk_gather(walk, &input);
    input.lines[0] &= (1U << 15) - 1;
    bool uniform = ink == 0 || ink == rdz_shape_context_pixels(shape);
    return memcmp(lines, input.lines, rdz_shape_lines(shape) * sizeof *lines) == 0 &&
           uniform == (rdz_walk_blank(walk) != RDZ_NOT_BLANK);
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
            while (walk.y < bitmap.height && step_is_right(&walk, &bitmap))
                rdz_walk_advance(&walk, rdz_walk_read(&walk, &bitmap));
            cr_assert_eq(walk.y, bitmap.height, "shape %zu, width %u, x %u", s, width, walk.x);
            rdz_walk_free(&walk);
            rdz_bitmap_free(&bitmap);
        }
}

/* The share of steps, away from the edges, whose window is centred on their own pixel. */
static double share_tracked(unsigned match_radius, int32_t deform)
{
    const rdz_shape shape = {1, 4, 4, 4, 4, 4, match_radius, 0};
    ridgez_bitmap bitmap = noise_bitmap(60, 60, 0.5F, 3);
    rdz_reference reference;
    cr_assert(!rdz_reference_create(&reference, 60, 60));
    for (int32_t y = 0; y < 60; y++)
        for (int32_t x = 0; x < 60; x++)
            reference.grey[y * reference.stride + x] =
                pixel(&bitmap, x + 2, rdz_min(y + 1, 59)) * 127;
    rdz_reference_index(&reference);
    rdz_walk walk;
    cr_assert(!rdz_walk_start(&walk, &shape, &(rdz_scene){60, 60, &no_map, &reference, deform}));
    int steps = 0, right = 0;
    while (walk.y < 50) {
        rdz_net_input input;
        rdz_walk_gather(&walk, &input);
        unsigned value = rdz_walk_read(&walk, &bitmap);
        if (walk.y > 12 && walk.x > 12 && walk.x < 48) {
            steps++;
            right += input.levels[RDZ_MAP_LEVELS + RDZ_MATCH_LEVELS + 40] == value * 127;
        }
        rdz_walk_advance(&walk, value);
    }
    rdz_walk_free(&walk);
    rdz_reference_free(&reference);
    rdz_bitmap_free(&bitmap);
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
