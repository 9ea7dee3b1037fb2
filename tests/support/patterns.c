/* Seeded pictures for tests. */
#include "tests/support/patterns.h"

#include "lib/base/bitmap.h"
#include "lib/base/random.h"

#include <criterion/criterion.h>
#include <math.h>

ridgez_bitmap blank_bitmap(uint32_t width, uint32_t height)
{
    ridgez_bitmap blank;
    cr_assert_eq(rdz_bitmap_create(&blank, width, height), RIDGEZ_OK);
    return blank;
}

ridgez_bitmap crop_of(const ridgez_bitmap *bitmap, uint32_t left, uint32_t top, uint32_t width,
                      uint32_t height)
{
    ridgez_bitmap crop = blank_bitmap(width, height);
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < width; x++)
            rdz_bitmap_set(&crop, x, y, ridgez_bitmap_get(bitmap, left + x, top + y));
    return crop;
}

ridgez_bitmap noise_bitmap(uint32_t width, uint32_t height, float ink, uint64_t seed)
{
    rdz_random random = {seed};
    ridgez_bitmap bitmap = blank_bitmap(width, height);
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < width; x++)
            rdz_bitmap_set(&bitmap, x, y, rdz_random_between(&random, 0, 1) < ink);
    return bitmap;
}

ridgez_bitmap ridge_bitmap(uint32_t width, uint32_t height, uint64_t seed)
{
    rdz_random random = {seed};
    double centre_x = rdz_random_between(&random, 0, (float)width);
    double centre_y = rdz_random_between(&random, 0, (float)height);
    double wave = rdz_random_between(&random, 15, 30);
    ridgez_bitmap bitmap = blank_bitmap(width, height);
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < width; x++) {
            double distance = hypot(x - centre_x, y - centre_y) + 4 * sin(x / wave) * cos(y / wave);
            rdz_bitmap_set(&bitmap, x, y,
                           sin(distance * 0.7) > rdz_random_between(&random, -0.25F, 0.25F));
        }
    return bitmap;
}
