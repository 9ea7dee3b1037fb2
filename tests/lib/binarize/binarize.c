/* Binarizing pictures whose true ridges are known. */
#include "lib/binarize/binarize.h"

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

static ridgez_image binarize(const scene *view, rdz_binarize_method method, uint32_t ppi,
                             rdz_remark *remark)
{
    uint32_t side = SIDE * view->zoom;
    uint8_t *file = malloc(2 * side * side + 32);
    cr_assert(file);
    size_t size = (size_t)sprintf((char *)file, "P5 %u %u 65535\n", side, side);
    rdz_random random = {1};
    for (uint32_t y = 0; y < side; y++)
        for (uint32_t x = 0; x < side; x++) {
            float radius = radius_at(view, x, y), grey = 200 - 30.0F * y / side;
            grey += rdz_random_between(&random, -view->noise, view->noise);
            grey += radius < FINGER_RADIUS ? view->depth * (wave(radius) - 1) : 0;
            unsigned sample = (unsigned)((x < FRAME * view->zoom ? 255 : grey) * view->gain);
            file[size++] = (uint8_t)(sample >> 8);
            file[size++] = (uint8_t)sample;
        }
    ridgez_resolution resolution = {RIDGEZ_UNIT_INCH, {ppi, 1}, {ppi, 1}};
    ridgez_image image;
    cr_assert_eq(rdz_image_read_binarized(file, size, 0, method, &resolution, &image, remark),
                 RIDGEZ_OK);
    free(file);
    return image;
}

/* The share of the finger's pixels that are wrong. The background must be paper. */
static float error_rate(const scene *view, rdz_binarize_method method, uint32_t ppi)
{
    rdz_remark remark;
    ridgez_image image = binarize(view, method, ppi, &remark);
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
    for (rdz_binarize_method method = RDZ_BINARIZE_LOCAL; method <= RDZ_BINARIZE_OTSU; method++)
        cr_assert_lt(error_rate(&plain, method, 500), 0.07F, "method %d", method);
}

Test(binarize, ten_bits_in_sixteen_are_enough)
{
    cr_assert_lt(error_rate(&(scene){1, 40, 6, 4}, RDZ_BINARIZE_LOCAL, 500), 0.05F);
}

Test(binarize, filters_grow_with_the_resolution)
{
    const scene fine = {3, 40, 20, 257};
    cr_assert_lt(error_rate(&fine, RDZ_BINARIZE_LOCAL, 1500), 0.05F);
}

Test(binarize, a_default_tag_counts_as_500_ppi)
{
    rdz_remark remark;
    ridgez_image true_tag = binarize(&plain, RDZ_BINARIZE_RIDGE, 500, &remark);
    ridgez_image false_tag = binarize(&plain, RDZ_BINARIZE_RIDGE, 72, &remark);
    cr_assert(rdz_bitmap_equal(&true_tag.bitmap, &false_tag.bitmap));
    ridgez_image_free(&true_tag);
    ridgez_image_free(&false_tag);
}

Test(binarize, an_empty_sensor_gives_a_blank_page_and_says_so)
{
    rdz_remark remark;
    ridgez_image image = binarize(&(scene){1, 0, 6, 257}, RDZ_BINARIZE_LOCAL, 500, &remark);
    cr_assert_eq(ridgez_bitmap_count_ink(&image.bitmap), 0);
    cr_assert_str_eq(remark.text, "no finger was found, so the binarized page is blank");
    ridgez_image_free(&image);
}
