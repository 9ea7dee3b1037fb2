/* Coding by a given orientation map: the map's image, what it saves, and what is refused. */
#include "codec/stream/header.h"
#include "lib/base/image.h"
#include "tests/codec/stream/streams.h"

#include <math.h>
#include <string.h>

static ridgez_image map_of(const ridgez_image *print)
{
    ridgez_image map;
    cr_assert_eq(ridgez_omap_make(&print->bitmap, &map), RIDGEZ_OK);
    return map;
}

/* A copy of the map with `repeats` pixels each way for a cell, and each value changed. */
static ridgez_image redrawn(const ridgez_image *map, uint32_t width, uint32_t height,
                            uint32_t repeats, uint16_t (*change)(uint16_t))
{
    ridgez_image copy = {.kind = RIDGEZ_KIND_GREY, .raster = {width, height, UINT16_MAX, NULL}};
    cr_assert(!rdz_page_allocate(&copy));
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < width; x++)
            copy.raster.samples[y * width + x] =
                change(map->raster.samples[y / repeats * map->raster.width + x / repeats]);
    return copy;
}

static uint16_t unchanged(uint16_t degrees)
{
    return degrees;
}
static uint16_t with_180_for_0(uint16_t degrees)
{
    return degrees ? degrees : 180;
}
static uint16_t widened(uint16_t degrees)
{
    return degrees * 257;
}
static uint16_t three_more(uint16_t degrees)
{
    return degrees + 3;
}
static uint16_t clockwise(uint16_t degrees)
{
    return 180 - degrees;
}
static uint16_t across(uint16_t degrees)
{
    return (degrees + 90) % 180;
}
static uint16_t in_radians(uint16_t degrees)
{
    return degrees / 57;
}
static uint16_t in_hundredths(uint16_t degrees)
{
    return degrees * 100;
}

static char last_message[512];

static void keep_message(void *context, ridgez_status status, const char *text)
{
    (void)context;
    (void)status;
    snprintf(last_message, sizeof last_message, "%s", text);
}

static const ridgez_monitor listener = {.message = keep_message};

static ridgez_status compressing(const ridgez_image *print, ridgez_options options)
{
    *last_message = 0;
    options.monitor = &listener;
    ridgez_buffer stream;
    ridgez_status status = ridgez_compress(print, &options, &stream);
    ridgez_buffer_free(&stream);
    return status;
}

Test(given_map, has_degrees_anticlockwise_along_the_ridges)
{
    for (int step = 0; step < 16; step++) {
        const double angle = step * M_PI / 16;
        ridgez_image print = {.bitmap = blank_bitmap(66, 61)};
        for (uint32_t y = 0; y < 61; y++)
            for (uint32_t x = 0; x < 66; x++)
                rdz_bitmap_set(&print.bitmap, x, y,
                               sin(0.6 * (y * cos(angle) + x * sin(angle))) > 0);
        ridgez_image map = map_of(&print);
        cr_assert(map.raster.width == 17 && map.raster.height == 16 && map.raster.maxval == 255);
        cr_expect_eq(map.raster.samples[8 * 17 + 8], lround(step * 11.25));
        ridgez_image_free(&map);
        ridgez_image_free(&print);
    }
}

Test(given_map, saves_bytes_and_one_model_serves_every_level)
{
    ridgez_image print = {.bitmap = corpus_print("106_1")};
    ridgez_image map = map_of(&print);
    const size_t size = round_trip(&print, &(ridgez_options){.given_map = &map});
    cr_expect_lt(size, round_trip(&print, NULL) * 98 / 100);
    const ridgez_options fast = {
        .given_map = &map, .omap = RIDGEZ_OMAP_GIVEN, .level = RIDGEZ_LEVEL_FAST};
    cr_expect_eq(round_trip(&print, &fast), size);
    ridgez_cost cost;
    cr_assert_eq(ridgez_measure_entropy(&print, &fast, &cost, NULL), RIDGEZ_OK);
    cr_expect_eq(cost.header_bytes + cost.pixel_bytes, size);
    ridgez_image_free(&map);
    ridgez_image_free(&print);
}

Test(given_map, suits_any_size_and_polarity)
{
    static const uint32_t sizes[][2] = {{1, 1},   {1, 90},  {90, 1},  {3, 5},
                                        {64, 64}, {61, 67}, {1030, 9}};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        ridgez_image print = {.bitmap = ridge_bitmap(sizes[i][0], sizes[i][1], i)};
        ridgez_image map = map_of(&print);
        round_trip(&print, &(ridgez_options){.given_map = &map});
        rdz_bitmap_invert(&print.bitmap);
        round_trip(&print, &(ridgez_options){.given_map = &map});
        ridgez_image_free(&map);
        ridgez_image_free(&print);
    }
}

Test(given_map, must_be_the_same_for_decoding_in_whatever_form)
{
    ridgez_image print = {.bitmap = corpus_crop("106_1", 60, 90, 150, 130)};
    ridgez_image map = map_of(&print);
    const uint32_t columns = map.raster.width, rows = map.raster.height;
    ridgez_buffer stream = compressed(&print, &(ridgez_options){.given_map = &map});
    ridgez_info info;
    cr_assert(!ridgez_inspect(stream.data, stream.size, &info));
    cr_expect(info.needs_map && !info.conditional && info.version == 3);
    cr_expect_eq(decoding(stream, NULL, &print), RIDGEZ_ERROR_NEED_REFERENCE);

    struct {
        ridgez_image map;
        ridgez_status status;
    } forms[] = {
        {redrawn(&map, 150, 130, 4, unchanged), RIDGEZ_OK},
        {redrawn(&map, 75, 65, 2, with_180_for_0), RIDGEZ_OK},
        {redrawn(&map, columns, rows, 1, widened), RIDGEZ_OK},
        {redrawn(&map, columns, rows, 1, three_more), RIDGEZ_OK},
        {redrawn(&map, columns, rows, 1, clockwise), RIDGEZ_ERROR_WRONG_REFERENCE},
        {redrawn(&map, columns, rows, 1, in_hundredths), RIDGEZ_ERROR_WRONG_REFERENCE},
        {redrawn(&map, columns - 2, rows, 1, unchanged), RIDGEZ_ERROR_WRONG_REFERENCE},
    };
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        const ridgez_options options = {.given_map = &forms[i].map};
        cr_expect_eq(decoding(stream, &options, &print), forms[i].status, "form %zu", i);
        ridgez_image_free(&forms[i].map);
    }
    map.raster.samples[0] = RIDGEZ_OMAP_NO_DIRECTION;
    cr_expect_eq(decoding(stream, &(ridgez_options){.given_map = &map}, &print),
                 RIDGEZ_ERROR_WRONG_REFERENCE);
    ridgez_buffer_free(&stream);
    ridgez_image_free(&map);
    ridgez_image_free(&print);
}

Test(given_map, in_another_convention_gets_a_warning_that_names_it)
{
    ridgez_image print = {.bitmap = corpus_print("106_1")};
    ridgez_image map = map_of(&print);
    static const struct {
        uint16_t (*change)(uint16_t);
        const char *words;
    } cases[] = {{unchanged, ""},
                 {clockwise, "run clockwise, and"},
                 {across, "seem to be a quarter turn off"},
                 {in_radians, "not in degrees"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ridgez_image other = redrawn(&map, map.raster.width, map.raster.height, 1, cases[i].change);
        cr_expect_eq(compressing(&print, (ridgez_options){.given_map = &other}), RIDGEZ_OK);
        cr_expect(*cases[i].words ? strstr(last_message, cases[i].words) != NULL : !*last_message,
                  "case %zu: %s", i, last_message);
        ridgez_image_free(&other);
    }
    ridgez_image_free(&map);
    ridgez_image_free(&print);
}

Test(given_map, is_refused_where_it_would_go_unused)
{
    ridgez_image print = {.bitmap = ridge_bitmap(40, 40, 1)};
    ridgez_image map = map_of(&print);
    const ridgez_options usual = {.given_map = &map};
    cr_expect_eq(compressing(&print, (ridgez_options){.omap = RIDGEZ_OMAP_GIVEN}),
                 RIDGEZ_ERROR_NEED_REFERENCE);
    cr_expect_eq(compressing(&print, (ridgez_options){.given_map = &map, .omap = RIDGEZ_OMAP_NONE}),
                 RIDGEZ_ERROR_ARGUMENT);
    cr_expect_eq(compressing(&print, (ridgez_options){.given_map = &map, .given = &print.bitmap}),
                 RIDGEZ_ERROR_ARGUMENT);
    cr_expect_eq(compressing(&map, usual), RIDGEZ_ERROR_NOT_BILEVEL);
    ridgez_image two_pages = print;
    two_pages.next = &print;
    cr_expect_eq(compressing(&two_pages, usual), RIDGEZ_ERROR_ARGUMENT);
    ridgez_buffer stream;
    cr_expect_eq(ridgez_compress_file((const uint8_t *)"text", 4, &usual, &stream),
                 RIDGEZ_ERROR_NOT_BILEVEL);
    map.lossy = true;
    cr_expect_eq(compressing(&print, usual), RIDGEZ_ERROR_ARGUMENT);
    ridgez_image_free(&map);
    ridgez_image_free(&print);
}

Test(given_map, is_not_needed_by_raw_pixels)
{
    ridgez_image noise = {.bitmap = noise_bitmap(40, 40, 0.5F, 1)};
    ridgez_image map = map_of(&noise);
    ridgez_buffer stream = compressed(&noise, &(ridgez_options){.given_map = &map});
    cr_expect_eq(decoding(stream, NULL, &noise), RIDGEZ_OK);
    ridgez_buffer_free(&stream);
    ridgez_image_free(&map);
    ridgez_image_free(&noise);
}

static ridgez_status decoding_header(const rdz_header *header, const ridgez_image *map,
                                     const ridgez_image *print)
{
    rdz_writer writer = {0};
    rdz_header_write(&writer, header, RDZ_STREAM_VERSION);
    ridgez_status status = decoding((ridgez_buffer){writer.data, writer.size},
                                    &(ridgez_options){.given_map = map}, print);
    rdz_writer_free(&writer);
    return status;
}

Test(given_map, and_its_model_come_together_or_the_stream_is_damaged)
{
    ridgez_image print = {.bitmap = ridge_bitmap(40, 40, 1)};
    ridgez_image map = map_of(&print);
    ridgez_buffer stream = compressed(&print, &(ridgez_options){.given_map = &map});
    rdz_header header;
    cr_assert(!rdz_header_read(&(rdz_reader){.data = stream.data, .size = stream.size}, &header));
    cr_assert_eq(decoding_header(&header, &map, &print), RIDGEZ_OK);
    rdz_header changed[] = {header, header, header, header};
    changed[0].parts.map.present = false;
    changed[1].coding.model = 5;
    changed[2].coding.model = RDZ_MODEL_STORED;
    changed[3].coding.conditional = true;
    for (size_t i = 0; i < sizeof changed / sizeof *changed; i++)
        cr_expect_eq(decoding_header(&changed[i], &map, &print), RIDGEZ_ERROR_DAMAGED, "change %zu",
                     i);
    ridgez_buffer_free(&stream);
    ridgez_image_free(&map);
    ridgez_image_free(&print);
}
