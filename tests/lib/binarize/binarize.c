/* Binarizing pictures whose true ridges are known. */
#include <ridgez_binarize.h>

#include "lib/base/bitmap.h"
#include "lib/base/random.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>

enum {
    SIDE = 200, /* like all lengths here, in pixels at 500 ppi */
    FINGER_RADIUS = 60,
    RIM = 14,
    FRAME = 12,
    PERIOD = 9
};

/* A round finger of rings, on a noisy and shaded sensor with a white frame at the left. */
typedef struct {
    int zoom;
    float depth, noise; /* in 8-bit greys */
    float gain;         /* turns those into the samples of a 16-bit file */
    uint32_t tag;       /* the resolution that the file states, or 0 */
    int distance;       /* to a second finger on its right, if there is one */
    float second_depth;
    bool dotted; /* the second shows only specks of ink, as a dry joint does */
} scene;

static const scene plain = {1, 40, 6, 257};

/* Gives the distance from the centre of the nearer finger, and tells which finger that is. */
static float radius_at(const scene *view, uint32_t x, uint32_t y, bool *second)
{
    float across = (float)x / view->zoom - SIDE / 2.0F;
    *second = view->distance && across > view->distance / 2.0F;
    return hypotf(across - *second * view->distance, (float)y / view->zoom - SIDE / 2.0F);
}

/* The wave runs from -1 on a ridge to 1 in a valley. */
static float wave_at(const scene *view, uint32_t x, uint32_t y)
{
    bool second;
    float radius = radius_at(view, x, y, &second);
    float turn = 2 * (float)M_PI / PERIOD;
    if (second && view->dotted)
        return sinf(turn * x) + sinf(turn * y) < -1 ? -1 : 1;
    return sinf(turn * radius);
}

static ridgez_image draw(const scene *view)
{
    uint32_t width = (SIDE + view->distance) * view->zoom;
    uint32_t height = SIDE * view->zoom;
    uint16_t *sample = calloc(width * height, sizeof *sample);
    cr_assert(sample);
    ridgez_image page = {
        .kind = RIDGEZ_KIND_GREY,
        .raster = {width, height, 65535, sample},
        .resolution = {view->tag ? RIDGEZ_UNIT_INCH : 0, {view->tag, 1}, {view->tag, 1}}};
    rdz_random random = {1};
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < width; x++) {
            bool second;
            float grey =
                220 - 8.0F * y / height + rdz_random_between(&random, -view->noise, view->noise);
            if (radius_at(view, x, y, &second) < FINGER_RADIUS)
                grey += (second ? view->second_depth : view->depth) * (wave_at(view, x, y) - 1);
            *sample++ = (uint16_t)((x < FRAME * view->zoom ? 255 : grey) * view->gain);
        }
    return page;
}

static ridgez_status binarize(const scene *view, ridgez_binarize_options options,
                              ridgez_image *print)
{
    ridgez_image page = draw(view);
    ridgez_status status = ridgez_binarize(&page, &options, print);
    ridgez_image_free(&page);
    return status;
}

/* The share of pixels that are wrong, in the worse finger. The background must be paper. */
static float error_rate(const scene *view, ridgez_binarize_method method)
{
    ridgez_image print;
    cr_assert_eq(binarize(view, (ridgez_binarize_options){.method = method}, &print), RIDGEZ_OK);
    float wrong[2] = {0}, count[2] = {0}, stray = 0;
    for (uint32_t y = 0; y < print.bitmap.height; y++)
        for (uint32_t x = 0; x < print.bitmap.width; x++) {
            bool second;
            bool ink = ridgez_bitmap_get(&print.bitmap, x, y);
            float radius = radius_at(view, x, y, &second);
            bool between = abs((int)x - SIDE / 2 - view->distance / 2) < view->distance / 3;
            stray += ink && radius > FINGER_RADIUS + RIM && !between;
            if (radius < FINGER_RADIUS - 4) {
                count[second]++;
                wrong[second] += ink != (wave_at(view, x, y) < 0);
            }
        }
    cr_assert_eq(stray, 0);
    ridgez_image_free(&print);
    return fmaxf(wrong[0] / count[0], wrong[1] / fmaxf(count[1], 1));
}

#define EXPECT_ERRORS_UNDER(limit, view, method)                                                   \
    do {                                                                                           \
        float rate = error_rate(view, method);                                                     \
        cr_expect_lt(rate, limit, "method %d: %.3f", method, rate);                                \
    } while (0)

Test(binarize, every_method_finds_the_ridges_and_clears_the_background)
{
    for (int method = 0; method <= RIDGEZ_BINARIZE_OTSU; method++)
        EXPECT_ERRORS_UNDER(0.07F, &plain, method);
}

Test(binarize, ten_bits_in_sixteen_are_enough)
{
    EXPECT_ERRORS_UNDER(0.05F, (&(scene){1, 40, 6, 4}), RIDGEZ_BINARIZE_LOCAL);
}

Test(binarize, a_faint_finger_survives_beside_a_dark_one)
{
    const scene apart = {1, 100, 2, 257, .distance = 200, .second_depth = 10};
    const scene touching = {1, 100, 2, 257, .distance = 120, .second_depth = 20};
    for (int method = 0; method <= RIDGEZ_BINARIZE_OTSU; method++) {
        EXPECT_ERRORS_UNDER(0.12F, &apart, method);
        EXPECT_ERRORS_UNDER(0.12F, &touching, method);
    }
}

Test(binarize, a_dotted_joint_survives_though_it_has_no_direction)
{
    const scene card = {1, 100, 2, 257, .distance = 200, .second_depth = 30, .dotted = true};
    ridgez_image print;
    cr_assert_eq(binarize(&card, (ridgez_binarize_options){0}, &print), RIDGEZ_OK);
    int missed = 0;
    for (uint32_t y = 0; y < print.bitmap.height; y++)
        for (uint32_t x = 0; x < print.bitmap.width; x++) {
            bool second;
            bool inside = radius_at(&card, x, y, &second) < FINGER_RADIUS - 8;
            missed += second && inside && wave_at(&card, x, y) < 0 &&
                      !ridgez_bitmap_get(&print.bitmap, x, y);
        }
    cr_expect_eq(missed, 0);
    ridgez_image_free(&print);
}

Test(binarize, the_ridges_give_the_scale_if_the_tag_does_not)
{
    const uint32_t tags[] = {2000, 0, 72, 500};
    for (int i = 0; i < 4; i++)
        EXPECT_ERRORS_UNDER(0.05F, (&(scene){4, 40, 20, 257, .tag = tags[i]}),
                            RIDGEZ_BINARIZE_LOCAL);
    EXPECT_ERRORS_UNDER(0.05F, (&(scene){1, 40, 6, 257, .tag = 2400}), RIDGEZ_BINARIZE_LOCAL);
}

static uint32_t checksum_with(uint32_t tag, uint32_t ppi)
{
    ridgez_binarize_options options = {
        .resolution = {ppi ? RIDGEZ_UNIT_INCH : 0, {ppi, 1}, {ppi, 1}}};
    ridgez_image print;
    cr_assert_eq(binarize(&(scene){1, 40, 6, 257, .tag = tag}, options, &print), RIDGEZ_OK);
    uint32_t checksum = rdz_bitmap_checksum(&print.bitmap);
    ridgez_image_free(&print);
    return checksum;
}

Test(binarize, a_likely_tag_is_followed_and_a_stated_resolution_always)
{
    cr_expect_eq(checksum_with(72, 0), checksum_with(0, 500));
    cr_expect_eq(checksum_with(569, 0), checksum_with(0, 569));
    cr_expect_neq(checksum_with(569, 0), checksum_with(0, 500));
    cr_expect_neq(checksum_with(0, 1000), checksum_with(1000, 0));
}

Test(binarize, an_empty_sensor_is_an_error_however_noisy)
{
    ridgez_image print;
    for (int method = 0; method <= RIDGEZ_BINARIZE_OTSU; method++)
        for (int noise = 0; noise <= 30; noise += 10) {
            cr_expect_eq(binarize(&(scene){1, 0, (float)noise, 257},
                                  (ridgez_binarize_options){.method = method}, &print),
                         RIDGEZ_ERROR_NO_FINGER);
            cr_expect_null(print.bitmap.bits);
        }
}

static void keep_message(void *context, ridgez_status status, const char *text)
{
    sprintf(context, "%d %s", status == RIDGEZ_ERROR_NO_FINGER, text);
}

Test(binarize, the_error_names_the_page)
{
    char said[80] = "";
    ridgez_image first = draw(&plain);
    ridgez_image second = draw(&(scene){1, 0, 6, 257});
    ridgez_image print;
    ridgez_binarize_options options = {
        .monitor = &(ridgez_monitor){.message = keep_message, .context = said}};
    first.next = &second;
    cr_expect_eq(ridgez_binarize(&first, &options, &print), RIDGEZ_ERROR_NO_FINGER);
    cr_expect_str_eq(said, "1 no finger was found on page 2");
    first.next = NULL;
    ridgez_image_free(&first);
    ridgez_image_free(&second);
}

static bool count_down(void *context, const char *stage, uint64_t done, uint64_t total)
{
    (void)stage, (void)done, (void)total;
    return --*(int *)context != 0;
}

/* A wrong checksum takes the search through every binarizer. */
Test(binarize, it_can_be_cancelled_at_every_step)
{
    ridgez_image page = draw(&plain);
    ridgez_bitmap print;
    ridgez_status status = RIDGEZ_ERROR_CANCELLED;
    int steps = 0;
    while (status == RIDGEZ_ERROR_CANCELLED) {
        int left = ++steps;
        ridgez_binarize_options options = {
            .monitor = &(ridgez_monitor){.progress = count_down, .context = &left}};
        status = ridgez_binarize_reference(&page, &options, 0, &print);
        cr_assert_eq(status, left ? RIDGEZ_ERROR_WRONG_REFERENCE : RIDGEZ_ERROR_CANCELLED);
        cr_assert_null(print.bits);
    }
    cr_expect_gt(steps, 8);
    ridgez_image_free(&page);
}

Test(binarize, bad_arguments_are_refused)
{
    uint16_t samples[] = {0, 1, 2};
    ridgez_image page = {.kind = RIDGEZ_KIND_GREY, .raster = {3, 1, 2, samples}};
    ridgez_image print;
    cr_expect_eq(ridgez_binarize(&page, NULL, &print), RIDGEZ_ERROR_NO_FINGER);
    cr_expect_eq(ridgez_binarize(NULL, NULL, &print), RIDGEZ_ERROR_ARGUMENT);
    cr_expect_eq(ridgez_binarize(&page, NULL, NULL), RIDGEZ_ERROR_ARGUMENT);
    cr_expect_eq(ridgez_binarize(&page, NULL, &page), RIDGEZ_ERROR_ARGUMENT);
    cr_expect_eq(ridgez_binarize(&page, &(ridgez_binarize_options){.method = 3}, &print),
                 RIDGEZ_ERROR_ARGUMENT);
    cr_expect_eq(ridgez_binarize_reference(NULL, NULL, 0, &print.bitmap), RIDGEZ_ERROR_ARGUMENT);
    cr_expect_eq(ridgez_binarize_reference(&page, NULL, 0, NULL), RIDGEZ_ERROR_ARGUMENT);
    page.raster.maxval = 0;
    cr_expect_eq(ridgez_binarize(&page, NULL, &print), RIDGEZ_ERROR_ARGUMENT);
}

/* Mostly for the sanitizers: black and white noise has the steepest slopes that there are. */
Test(binarize, any_small_page_at_any_scale_gives_a_print_that_is_found_again)
{
    rdz_random random = {2};
    uint16_t samples[4 * 20 * 20];
    int drawn = 0;
    for (int i = 0; i < 150; i++) {
        for (size_t k = 0; k < sizeof samples / sizeof *samples; k++)
            samples[k] = rdz_random_between(&random, 0, 1) < 0.5F ? 0 : 65535;
        uint32_t root = (uint32_t)rdz_random_between(&random, 14, 65);
        uint32_t ppi = root * root; /* from 196 to 4096 */
        ridgez_image page = {.kind = i % 2 ? RIDGEZ_KIND_GREY : RIDGEZ_KIND_COLOUR,
                             .raster = {1 + i % 20, 1 + i % 17, 65535, samples}};
        ridgez_image print;
        ridgez_binarize_options options = {.method = i % 3,
                                           .no_mask = true,
                                           .invert = i % 5 == 0,
                                           .resolution = {RIDGEZ_UNIT_INCH, {ppi, 1}, {ppi, 1}}};
        ridgez_status status = ridgez_binarize(&page, &options, &print);
        ridgez_bitmap found;
        uint32_t checksum = status ? 0 : rdz_bitmap_checksum(&print.bitmap);
        cr_assert_eq(ridgez_binarize_reference(&page, &options, checksum, &found),
                     status == RIDGEZ_ERROR_NO_FINGER ? RIDGEZ_ERROR_WRONG_REFERENCE : RIDGEZ_OK);
        drawn += !status && rdz_bitmap_equal(&found, &print.bitmap);
        ridgez_bitmap_free(&found);
        ridgez_image_free(&print);
    }
    cr_expect_gt(drawn, 100);
}
