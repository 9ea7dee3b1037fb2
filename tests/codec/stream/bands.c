/* Pages in bands: when and where they are cut, what threads may change, and damage. */
#include "codec/stream/content.h"
#include "codec/stream/header.h"
#include "lib/base/image.h"
#include "lib/base/integer.h"
#include "tests/codec/stream/streams.h"

#include <math.h>
#include <string.h>

static const unsigned thread_counts[] = {1, 2, 5};

/* Blank above `top`, and busy from there on. */
static ridgez_image striped_page(ridgez_kind kind, uint32_t width, uint32_t height, uint32_t top)
{
    ridgez_image page = {.kind = kind};
    if (kind == RIDGEZ_KIND_BILEVEL)
        page.bitmap = (ridgez_bitmap){width, height, NULL};
    else
        page.raster = (ridgez_raster){width, height, UINT8_MAX, NULL};
    cr_assert_not(rdz_page_allocate(&page));
    for (uint32_t y = top; y < height; y++) {
        for (uint32_t x = 0; x < width; x++) {
            const uint32_t phase = (x + y) % 8;
            if (kind == RIDGEZ_KIND_BILEVEL)
                rdz_bitmap_set(&page.bitmap, x, y, phase < 4);
            else
                page.raster.samples[(size_t)y * width + x] = (uint16_t)(30 * phase + x * y % 3);
        }
    }
    return page;
}

static rdz_bands plan_of(ridgez_kind kind, uint32_t width, uint32_t height, uint32_t top)
{
    ridgez_image page = striped_page(kind, width, height, top);
    rdz_bands bands;
    cr_assert_not(rdz_bands_plan(&page, 0, &bands));
    ridgez_image_free(&page);
    return bands;
}

Test(bands, only_a_large_and_busy_page_is_cut)
{
    for (ridgez_kind kind = RIDGEZ_KIND_BILEVEL; kind <= RIDGEZ_KIND_GREY; kind++) {
        cr_expect_eq(plan_of(kind, 2048, 1024, 0).count, 1);
        cr_expect_eq(plan_of(kind, 2048, 1025, 0).count, 2);
        cr_expect_eq(plan_of(kind, 2048, 1025, 900).count, 1, "nearly blank");
        cr_expect_eq(plan_of(kind, 30000, 100, 0).count, 1, "too few rows");
        cr_expect_eq(plan_of(kind, 1100, 8200, 0).count, 4);
    }
    cr_expect_eq(plan_of(RIDGEZ_KIND_BILEVEL, 4096, 4096, 0).count, 2);
}

Test(bands, they_share_the_busy_rows_evenly)
{
    for (ridgez_kind kind = RIDGEZ_KIND_BILEVEL; kind <= RIDGEZ_KIND_GREY; kind++) {
        const rdz_bands bands = plan_of(kind, 1500, 2000, 1200);
        cr_assert(bands.count == 2 && bands.at[1].top == bands.at[0].rows);
        cr_assert_eq(bands.at[0].rows + bands.at[1].rows, 2000);
        cr_assert(bands.at[1].rows >= 400 && bands.at[1].rows <= 430, "%u", bands.at[1].rows);
    }
}

static ridgez_buffer in_bands(const ridgez_image *image, const ridgez_options *options,
                              const rdz_warp *warp, unsigned count)
{
    ridgez_buffer stream;
    cr_assert_not(
        rdz_encode_in_bands(&(rdz_content){.image = *image}, options, warp, count, &stream));
    return stream;
}

static rdz_header first_header(ridgez_buffer stream)
{
    rdz_header header;
    cr_assert_not(
        rdz_header_read(&(rdz_reader){.data = stream.data, .size = stream.size}, &header));
    return header;
}

static unsigned count_bands(ridgez_buffer stream)
{
    const rdz_header header = first_header(stream);
    rdz_bands bands;
    cr_assert(rdz_header_bands(&header, &bands));
    return bands.count;
}

/* Returns the size of the stream, which is the same on any number of threads. */
static size_t size_in_bands(const ridgez_image *image, ridgez_options options, const rdz_warp *warp,
                            unsigned count)
{
    ridgez_buffer expected = in_bands(image, &options, warp, count);
    cr_assert(count ? count_bands(expected) == count : count_bands(expected) > 1);
    for (size_t i = 0; i < RDZ_COUNT(thread_counts); i++) {
        options.threads = thread_counts[i];
        ridgez_buffer stream = in_bands(image, &options, warp, count);
        cr_assert(stream.size == expected.size && !memcmp(stream.data, expected.data, stream.size));
        cr_assert_eq(decoding(stream, &options, image), RIDGEZ_OK);
        ridgez_buffer_free(&stream);
    }
    const size_t size = expected.size;
    ridgez_buffer_free(&expected);
    return size;
}

Test(bands, threads_do_not_change_the_bytes)
{
    ridgez_image large = striped_page(RIDGEZ_KIND_BILEVEL, 1501, 1403, 500);
    size_in_bands(&large, (ridgez_options){.level = RIDGEZ_LEVEL_FAST}, NULL, 0);
    ridgez_image_free(&large);

    ridgez_image first = {.bitmap = ridge_bitmap(61, 70, 1)};
    ridgez_image second = striped_page(RIDGEZ_KIND_GREY, 33, 41, 9);
    first.next = &second;
    for (ridgez_level level = 0; level <= RIDGEZ_LEVEL_BEST; level++)
        size_in_bands(&first, (ridgez_options){.level = level}, NULL, 3);
    ridgez_bitmap_free(&first.bitmap);
    ridgez_image_free(&second);
}

Test(bands, a_page_gets_no_more_than_it_has_rows_for)
{
    for (uint32_t height = 1; height <= 3 * RDZ_BAND_UNIT; height++) {
        ridgez_image page = striped_page(RIDGEZ_KIND_GREY, 400, height, 0);
        ridgez_buffer stream = in_bands(&page, &(ridgez_options){0}, NULL, RDZ_MAX_BANDS);
        cr_assert_eq(count_bands(stream), (height - 1) / RDZ_BAND_UNIT + 1);
        cr_assert_eq(decoding(stream, NULL, &page), RIDGEZ_OK);
        ridgez_buffer_free(&stream);
        ridgez_image_free(&page);
    }
}

Test(bands, a_stored_page_has_none)
{
    ridgez_image noise = {.bitmap = noise_bitmap(64, 64, 0.5F, 1)};
    const ridgez_options options = {.given_page = &noise};
    const rdz_warp identity = RDZ_IDENTITY_WARP;
    for (int is_copy = 0; is_copy < 2; is_copy++) {
        ridgez_buffer stream = in_bands(&noise, &options, is_copy ? &identity : NULL, 2);
        cr_assert(first_header(stream).coding.model == RDZ_MODEL_STORED && stream.data[2] == 2);
        cr_assert_eq(decoding(stream, &options, &noise), RIDGEZ_OK);
        ridgez_buffer_free(&stream);
    }
    ridgez_image_free(&noise);
}

/* A band that looked at the wrong rows would still decode, but would save nothing. */
Test(bands, each_sees_its_own_rows_of_the_reference)
{
    ridgez_image page = {.bitmap = corpus_crop("101_1", 70, 100, 128, 160)};
    ridgez_image reference = {.bitmap = corpus_crop("101_1", 60, 80, 148, 200)};
    const ridgez_options options = {.given_page = &reference, .deform = RIDGEZ_DEFORM_NONE};
    const size_t alone = size_in_bands(&page, options, NULL, 3);
    cr_assert_lt(size_in_bands(&page, options, &RDZ_IDENTITY_WARP, 3), alone / 2);
    ridgez_image_free(&page);
    ridgez_image_free(&reference);
}

Test(bands, each_sees_its_own_rows_of_the_given_map)
{
    ridgez_image page = {.bitmap = corpus_crop("101_1", 40, 60, 200, 250)};
    ridgez_image map;
    cr_assert_not(ridgez_omap_make(&page.bitmap, &map));
    const size_t alone = size_in_bands(&page, (ridgez_options){0}, NULL, 3);
    cr_assert_lt(size_in_bands(&page, (ridgez_options){.given_map = &map}, NULL, 3), alone);
    ridgez_image_free(&page);
    ridgez_image_free(&map);
}

Test(bands, their_costs_add_up_to_the_stream)
{
    enum {
        WIDTH = 90,
        HEIGHT = 101
    };
    ridgez_image page = {.bitmap = ridge_bitmap(WIDTH, HEIGHT, 1)};
    ridgez_image reference = {.bitmap = ridge_bitmap(WIDTH, HEIGHT, 2)};
    ridgez_options options = {.given_page = &reference, .omap = RIDGEZ_OMAP_CODED, .threads = 3};
    ridgez_buffer stream = in_bands(&page, &options, &RDZ_IDENTITY_WARP, 3);
    static float costs[WIDTH * HEIGHT];
    for (size_t i = 0; i < RDZ_COUNT(costs); i++)
        costs[i] = NAN;
    rdz_content content;
    ridgez_cost cost;
    cr_assert_not(rdz_content_decode(stream.data, stream.size, &options, &content, &cost, costs));

    const size_t payload = cost.warp_bytes + cost.map_bytes + cost.pixel_bytes;
    cr_assert_eq(cost.header_bytes + payload, stream.size);
    cr_assert(cost.warp_bits > 0 && cost.map_bits > 0 && cost.map_block > 0);
    const double ideal_bytes = (cost.warp_bits + cost.map_bits + cost.pixel_bits) / 8;
    cr_assert_float_eq(ideal_bytes, (double)payload, 4);
    double sum = 0;
    for (size_t i = 0; i < RDZ_COUNT(costs); i++)
        sum += costs[i];
    cr_assert_float_eq(sum, cost.pixel_bits, 10);
    rdz_content_free(&content);
    ridgez_buffer_free(&stream);
    ridgez_image_free(&page);
    ridgez_image_free(&reference);
}

static bool is_table(const char *table, size_t size)
{
    rdz_bands bands;
    return rdz_bands_read_table((const uint8_t *)table, size, 13, 5, &bands);
}

#define IS_TABLE(bytes) is_table(bytes, sizeof(bytes) - 1)

/* The page has 13 rows and a payload of 5 bytes. */
Test(bands, a_table_must_leave_each_a_row_and_a_byte)
{
    cr_expect(IS_TABLE("\3\4") && IS_TABLE("\1\1\1\1\1\2"));
    cr_expect(!IS_TABLE("\0\1") && !IS_TABLE("\1\0"), "an empty band");
    cr_expect(!IS_TABLE("\4\1") && !IS_TABLE("\2\1\2\1"), "too many rows");
    cr_expect(!IS_TABLE("\1\5") && !IS_TABLE("\1\3\1\2"), "too many bytes");
    cr_expect(!IS_TABLE("\1") && !IS_TABLE("\1\x81"), "cut short");
    cr_expect(!IS_TABLE("\x81\x80\x80\x80\x10\1"), "rows that wrap around");

    uint8_t ones[2 * RDZ_MAX_BANDS];
    memset(ones, 1, sizeof ones);
    rdz_bands bands;
    cr_expect(rdz_bands_read_table(ones, sizeof ones - 2, 9999, 9999, &bands));
    cr_expect_eq(bands.count, RDZ_MAX_BANDS);
    cr_expect_not(rdz_bands_read_table(ones, sizeof ones, 9999, 9999, &bands));
}

static ridgez_status inspect_rewritten(const rdz_header *header)
{
    rdz_writer out = {0};
    rdz_header_write(&out, header, RDZ_STREAM_VERSION);
    ridgez_info info;
    const ridgez_status status = ridgez_inspect(out.data, out.size, &info);
    rdz_writer_free(&out);
    return status;
}

Test(bands, a_header_is_refused_if_they_do_not_fit_it)
{
    ridgez_image page = {.bitmap = ridge_bitmap(64, 48, 1)};
    ridgez_buffer stream = in_bands(&page, &(ridgez_options){0}, NULL, 2);
    const rdz_header sound = first_header(stream);
    cr_assert_eq(inspect_rewritten(&sound), RIDGEZ_OK);
    rdz_header stored = sound, low = sound;
    stored.coding.model = RDZ_MODEL_STORED;
    low.page.bitmap.height = RDZ_BAND_UNIT;
    cr_expect_eq(inspect_rewritten(&stored), RIDGEZ_ERROR_DAMAGED);
    cr_expect_eq(inspect_rewritten(&low), RIDGEZ_ERROR_DAMAGED);
    ridgez_buffer_free(&stream);
    ridgez_image_free(&page);
}

Test(bands, every_wrong_bit_gives_one_status_on_any_threads)
{
    ridgez_image first = {.bitmap = ridge_bitmap(48, 24, 1)};
    ridgez_image second = striped_page(RIDGEZ_KIND_GREY, 9, 9, 0);
    first.next = &second;
    ridgez_options options = {.level = RIDGEZ_LEVEL_FAST};
    cr_assert_not(ridgez_cache_create(&options.cache));
    ridgez_buffer stream = in_bands(&first, &options, NULL, 2);
    cr_assert_eq(count_bands(stream), 2);
    for (size_t bit = 0; bit < 8 * stream.size; bit++) {
        stream.data[bit / 8] ^= 1U << bit % 8;
        options.threads = 1;
        const ridgez_status status = decoding(stream, &options, &first);
        options.threads = 5;
        cr_assert_eq(decoding(stream, &options, &first), status, "bit %zu", bit);
        stream.data[bit / 8] ^= 1U << bit % 8;
    }
    ridgez_cache_free(options.cache);
    ridgez_buffer_free(&stream);
    ridgez_bitmap_free(&first.bitmap);
    ridgez_image_free(&second);
}
