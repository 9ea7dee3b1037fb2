/* Binarizing pictures whose true ridges are known. */
#include "lib/ridgez_binarize.h"

#include "lib/base/bitmap.h"
#include "lib/base/random.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>

enum {
    SIDE = 200, /* like all lengths here, in pixels at 500 ppi */
    FINGER_RADIUS = 60,
    RIM = 14,
    FRAME = 12
};

/* A round finger of rings, on a noisy and shaded sensor with a white frame at the left. */
typedef struct {
    int zoom;
    float depth, noise, gain; /* in grey levels, and what multiplies them in a 16-bit file */
} scene;

static const scene plain = {1, 40, 6, 257};

static float radius_at(const scene *view, uint32_t x, uint32_t y)
{
    return hypotf((float)x / view->zoom - SIDE / 2.0F, (float)y / view->zoom - SIDE / 2.0F);
}

static float wave(float radius)
{
    return sinf(2 * (float)M_PI * radius / 9);
}

static ridgez_image binarize(const scene *view, ridgez_binarize_method method, uint32_t ppi)
{
    uint32_t side = SIDE * view->zoom;
    uint16_t *file = malloc(2 * side * side);
    cr_assert(file);
    size_t size = 0;
    rdz_random random = {1};
    for (uint32_t y = 0; y < side; y++)
        for (uint32_t x = 0; x < side; x++) {
            float radius = radius_at(view, x, y), grey = 200 - 30.0F * y / side;
            grey += rdz_random_between(&random, -view->noise, view->noise);
            grey += radius < FINGER_RADIUS ? view->depth * (wave(radius) - 1) : 0;
            unsigned sample = (unsigned)((x < FRAME * view->zoom ? 255 : grey) * view->gain);
            file[size++] = (uint16_t)sample;
        }
    ridgez_resolution resolution = {RIDGEZ_UNIT_INCH, {ppi, 1}, {ppi, 1}};
    ridgez_image image;
    ridgez_image page = {
        .kind = RIDGEZ_KIND_GREY, .raster = {side, side, 65535, file}, .resolution = resolution};
    cr_assert_eq(ridgez_binarize(&page, &(ridgez_binarize_options){.method = method}, &image),
                 RIDGEZ_OK);
    free(file);
    return image;
}

/* The share of the finger's pixels that are wrong. The background must be paper. */
static float error_rate(const scene *view, ridgez_binarize_method method, uint32_t ppi)
{
    ridgez_image image = binarize(view, method, ppi);
    int wrong = 0, count = 0, stray = 0;
    for (uint32_t y = 0; y < image.bitmap.height; y++)
        for (uint32_t x = 0; x < image.bitmap.width; x++) {
            float radius = radius_at(view, x, y);
            bool ink = ridgez_bitmap_get(&image.bitmap, x, y);
            stray += ink && radius > FINGER_RADIUS + RIM;
            count += radius < FINGER_RADIUS - 4;
            wrong += radius < FINGER_RADIUS - 4 && ink != (wave(radius) < 0);
        }
    cr_assert_eq(stray, 0);
    ridgez_image_free(&image);
    return (float)wrong / (float)count;
}

Test(binarize, every_method_finds_the_ridges_and_clears_the_background)
{
    for (ridgez_binarize_method method = RIDGEZ_BINARIZE_LOCAL; method <= RIDGEZ_BINARIZE_OTSU;
         method++)
        cr_assert_lt(error_rate(&plain, method, 500), 0.07F, "method %d", method);
}

Test(binarize, ten_bits_in_sixteen_are_enough)
{
    cr_assert_lt(error_rate(&(scene){1, 40, 6, 4}, RIDGEZ_BINARIZE_LOCAL, 500), 0.05F);
}

Test(binarize, filters_grow_with_the_resolution)
{
    const scene fine = {3, 40, 20, 257};
    cr_assert_lt(error_rate(&fine, RIDGEZ_BINARIZE_LOCAL, 1500), 0.05F);
}

Test(binarize, a_default_tag_counts_as_500_ppi)
{
    ridgez_image true_tag = binarize(&plain, RIDGEZ_BINARIZE_RIDGE, 500);
    ridgez_image false_tag = binarize(&plain, RIDGEZ_BINARIZE_RIDGE, 72);
    cr_assert(rdz_bitmap_equal(&true_tag.bitmap, &false_tag.bitmap));
    ridgez_image_free(&true_tag);
    ridgez_image_free(&false_tag);
}
