/* Grey pages with alpha or tints: from files, through streams, and back. */
#include "codec/stream/content.h"
#include "lib/base/image.h"
#include "lib/base/integer.h"
#include "lib/base/random.h"
#include "tests/codec/stream/streams.h"

#include <math.h>
#include <stdlib.h>

enum {
    SIDE = 72,
    PIXELS = SIDE * SIDE,
    BORDER = 4
};

static const ridgez_format with_alpha[] = {RIDGEZ_FORMAT_PAM, RIDGEZ_FORMAT_PNG,
#if HAVE_TIFF
                                           RIDGEZ_FORMAT_TIFF,
#endif
                                           RIDGEZ_FORMAT_BMP};

static const ridgez_options fast = {.level = RIDGEZ_LEVEL_FAST};

/* From 0 to `top`. */
static uint16_t ring_at(size_t pixel, unsigned top)
{
    size_t x = pixel % SIDE, y = pixel / SIDE;
    return (uint16_t)lround(top * (0.5 + 0.5 * sin(0.7 * hypot((double)x + 9, (double)y + 5))));
}

static bool in_border(size_t pixel)
{
    return pixel % SIDE < BORDER || pixel / SIDE < BORDER;
}

/* Grey rings up to `white`, in a transparent border that has random colours under it. */
static ridgez_image colour_page(uint16_t maxval, uint16_t white)
{
    static uint16_t samples[RDZ_CHANNELS * PIXELS];
    rdz_random random = {5};
    for (size_t i = 0; i < PIXELS; i++) {
        uint16_t *pixel = samples + RDZ_CHANNELS * i;
        for (unsigned c = RDZ_RED; c <= RDZ_BLUE; c++)
            pixel[c] = in_border(i)
                           ? (uint16_t)rdz_random_below(&random, c == RDZ_BLUE ? maxval : white)
                           : ring_at(i, white);
        pixel[RDZ_ALPHA] = in_border(i) ? 0 : maxval;
    }
    return (ridgez_image){.kind = RIDGEZ_KIND_COLOUR, .raster = {SIDE, SIDE, maxval, samples}};
}

static ridgez_buffer written(const ridgez_image *image, ridgez_format format)
{
    ridgez_buffer file;
    cr_assert_eq(ridgez_image_write(image, format, NULL, &file), RIDGEZ_OK);
    return file;
}

static ridgez_image through_a_file(const ridgez_image *image, ridgez_format format)
{
    ridgez_buffer file = written(image, format);
    ridgez_image read;
    cr_assert_eq(ridgez_image_read(file.data, file.size, NULL, &read), RIDGEZ_OK);
    ridgez_buffer_free(&file);
    return read;
}

/* Asserts that the file comes back from a stream of its pixels. Returns the size of its recipe. */
static size_t recipe_size(const ridgez_image *image, ridgez_format format)
{
    ridgez_buffer file = written(image, format), stream, back;
    const ridgez_options options = {.level = RIDGEZ_LEVEL_FAST};
    rdz_content content;
    cr_assert(!rdz_content_from_file(file.data, file.size, &options, &content));
    cr_assert(!rdz_content_encode_pixels(&content, &options, &stream));
    rdz_content_free(&content);
    cr_assert_eq(ridgez_decompress_file(stream.data, stream.size, NULL, &back), RIDGEZ_OK);
    cr_assert(back.size == file.size && memcmp(back.data, file.data, file.size) == 0);
    ridgez_image decoded;
    ridgez_cost cost;
    cr_assert_eq(ridgez_measure(stream.data, stream.size, NULL, &decoded, &cost), RIDGEZ_OK);
    cr_assert_gt(cost.recipe_bytes, 0, "%s is kept as bytes", ridgez_format_name(format));
    ridgez_image_free(&decoded);
    ridgez_buffer_free(&file);
    ridgez_buffer_free(&stream);
    ridgez_buffer_free(&back);
    return cost.recipe_bytes;
}

Test(appearance, colours_under_transparent_pixels_leave_a_page_grey)
{
    ridgez_image colours = colour_page(255, 255);
    for (size_t f = 0; f < RDZ_COUNT(with_alpha); f++) {
        ridgez_image page = through_a_file(&colours, with_alpha[f]);
        cr_assert_eq(page.kind, RIDGEZ_KIND_GREY);
        for (size_t i = 0; i < PIXELS; i++) {
            cr_assert_eq(page.appearance.alpha[i], in_border(i) ? 0 : 255);
            cr_assert(in_border(i) || page.raster.samples[i] == ring_at(i, 255));
        }
        round_trip(&page, &fast);
        recipe_size(&colours, with_alpha[f]);
        ridgez_image_free(&page);
    }
}

Test(appearance, one_visible_colour_makes_a_colour_page_that_keeps_all)
{
    ridgez_image colours = colour_page(255, 255);
    colours.raster.samples[RDZ_CHANNELS * (PIXELS - SIDE) + RDZ_ALPHA] = 1;
    ridgez_image page = through_a_file(&colours, RIDGEZ_FORMAT_PNG), none;
    cr_assert(ridgez_same_pixels(&page, &colours));
    ridgez_buffer file = written(&colours, RIDGEZ_FORMAT_PNG);
    cr_assert_eq(
        ridgez_image_read(file.data, file.size, &(ridgez_read_options){.no_colour = true}, &none),
        RIDGEZ_ERROR_NOT_BILEVEL);
    ridgez_buffer_free(&file);
    ridgez_image_free(&page);
}

/* Released streams were coded by the print of the colour page. With 10 bits in use of 16, the
 * hidden colours decide what the binarizer takes for white. */
Test(appearance, the_binarizer_draws_the_print_that_it_drew_from_the_colours)
{
    ridgez_image colours = colour_page(65535, 1023), from_colours, from_greys;
    ridgez_image greys = through_a_file(&colours, RIDGEZ_FORMAT_PAM);
    const ridgez_binarize_options options = {.no_mask = true};
    cr_assert_eq(greys.kind, RIDGEZ_KIND_GREY);
    cr_assert_eq(ridgez_binarize(&colours, &options, &from_colours), RIDGEZ_OK);
    cr_assert_eq(ridgez_binarize(&greys, &options, &from_greys), RIDGEZ_OK);
    cr_assert(ridgez_same_pixels(&from_colours, &from_greys));
    ridgez_image_free(&greys);
    ridgez_image_free(&from_colours);
    ridgez_image_free(&from_greys);
}

/* Rings whose alpha fades to the left. */
static ridgez_image fading_page(uint16_t maxval)
{
    static uint16_t samples[PIXELS], alpha[PIXELS];
    for (size_t i = 0; i < PIXELS; i++) {
        samples[i] = ring_at(i, maxval);
        alpha[i] = (uint16_t)(i % SIDE * maxval / (SIDE - 1));
    }
    return (ridgez_image){.kind = RIDGEZ_KIND_GREY,
                          .raster = {SIDE, SIDE, maxval, samples},
                          .appearance.alpha = alpha};
}

Test(appearance, partial_alpha_costs_a_recipe_next_to_nothing)
{
    for (size_t f = 0; f < RDZ_COUNT(with_alpha); f++)
        for (unsigned maxval = 255; maxval <= 65535; maxval *= 257) {
            if (maxval > 255 && with_alpha[f] == RIDGEZ_FORMAT_BMP)
                continue;
            ridgez_image page = fading_page((uint16_t)maxval);
            ridgez_image read = through_a_file(&page, with_alpha[f]);
            cr_assert(ridgez_same_pixels(&page, &read));
            cr_assert_lt(recipe_size(&page, with_alpha[f]), 200);
            ridgez_image_free(&read);
        }
}

Test(appearance, few_bits_with_alpha_can_be_written_and_coded)
{
    for (uint16_t maxval = 1; maxval <= 15; maxval = 2 * maxval + 1) {
        ridgez_image page = fading_page(maxval);
        round_trip(&page, &fast);
        ridgez_image read = through_a_file(&page, RIDGEZ_FORMAT_PNG);
        cr_assert_eq(read.appearance.alpha[PIXELS - 1], read.raster.maxval);
        ridgez_image_free(&read);
    }
}

Test(appearance, the_bits_of_the_alpha_are_counted_with_the_pixels)
{
    static float costs[PIXELS];
    ridgez_image page = fading_page(255);
    ridgez_cost with, without;
    cr_assert_eq(ridgez_measure_entropy(&page, &fast, &with, costs), RIDGEZ_OK);
    cr_assert_eq(with.header_bytes + with.pixel_bytes, round_trip(&page, &fast));
    page.appearance.alpha = NULL;
    cr_assert_eq(ridgez_measure_entropy(&page, &fast, &without, NULL), RIDGEZ_OK);
    cr_assert_gt(with.pixel_bytes, without.pixel_bytes + 20);
    cr_assert_float_eq(with.pixel_bits / 8, (double)with.pixel_bytes, 4);
}

/* The sample at a pixel is ring_at(pixel, 3). */
static ridgez_image tinted_page(uint16_t tints[4 * RDZ_CHANNELS])
{
    static uint16_t samples[PIXELS];
    for (size_t i = 0; i < PIXELS; i++)
        samples[i] = ring_at(i, 3);
    return (ridgez_image){.kind = RIDGEZ_KIND_GREY,
                          .raster = {SIDE, SIDE, 3, samples},
                          .appearance = {.tints = tints, .tint_maxval = 255}};
}

Test(appearance, a_palette_is_ranked_by_lightness)
{
    uint16_t tints[] = {90, 80, 120, 255, 0, 0, 30, 255, 240, 240, 255, 255, 40, 50, 70, 255};
    const uint16_t ranks[] = {2, 0, 3, 1};
    ridgez_image shuffled = tinted_page(tints);
    for (size_t f = 1; f < RDZ_COUNT(with_alpha); f++) { /* PAM has no palette */
        ridgez_image page = through_a_file(&shuffled, with_alpha[f]);
        cr_assert(page.kind == RIDGEZ_KIND_GREY && page.raster.maxval == 3);
        for (size_t i = 0; i < PIXELS; i++) {
            cr_assert_eq(page.raster.samples[i], ranks[ring_at(i, 3)]);
            for (unsigned c = 0; c < RDZ_CHANNELS; c++)
                cr_assert_eq(rdz_pixel_channel(&page, i, c), rdz_pixel_channel(&shuffled, i, c));
        }
        round_trip(&page, &fast);
        recipe_size(&shuffled, with_alpha[f]);
        ridgez_image_free(&page);
    }
}

Test(appearance, a_palette_of_several_hues_is_colour)
{
    uint16_t hues[] = {255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 255};
    ridgez_image page = tinted_page(hues), read = through_a_file(&page, RIDGEZ_FORMAT_PNG);
    cr_assert_eq(read.kind, RIDGEZ_KIND_COLOUR);
    for (size_t i = 0; i < PIXELS; i++)
        cr_assert_eq(rdz_pixel_luma(&read, i), rdz_pixel_luma(&page, i));
    ridgez_image_free(&read);
}

Test(appearance, one_out_of_range_is_refused)
{
    uint16_t tints[4 * RDZ_CHANNELS] = {256};
    ridgez_image pages[] = {tinted_page(tints), fading_page(99), fading_page(99)};
    pages[1].appearance.alpha[7] = 100;
    pages[2].kind = RIDGEZ_KIND_BILEVEL;
    pages[2].bitmap = (ridgez_bitmap){1, 1, (uint8_t[]){0}};
    for (size_t i = 0; i < RDZ_COUNT(pages); i++) {
        ridgez_buffer out;
        cr_expect_eq(ridgez_compress(&pages[i], NULL, &out), RIDGEZ_ERROR_ARGUMENT);
        cr_expect_eq(ridgez_image_write(&pages[i], RIDGEZ_FORMAT_PNG, NULL, &out),
                     RIDGEZ_ERROR_ARGUMENT);
    }
}
