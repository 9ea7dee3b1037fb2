/* Fuzzes the decoder of streams, which must agree with the inspector. */
#include "tests/fuzz/targets.h"

#include "codec/stream/content.h"
#include "lib/base/bitmap.h"
#include "lib/base/image.h"
#include "lib/base/integer.h"
#include "tests/support/records.h"
#include <ridgez_image.h>
#include <ridgez_types.h>

enum {
    SIDE = 28
};

/* Measuring takes another loop through the pixels than decoding does. */
static void check_against_others(const uint8_t *data, size_t size, const ridgez_options *options,
                                 const ridgez_image *image)
{
    ridgez_image measured;
    ridgez_cost cost;
    REQUIRE(!ridgez_measure(data, size, options, &measured, &cost));
    REQUIRE(ridgez_image_equal(image, &measured));
    ridgez_image_free(&measured);
    ridgez_info info;
    REQUIRE(!ridgez_inspect(data, size, &info));
    /* The image of a stream of bytes, or of a record, is read from the file. */
    if (!info.pages || !ridgez_format_writable(image->format))
        return;
    REQUIRE(info.width == ridgez_image_width(image) && info.height == ridgez_image_height(image));
    REQUIRE(info.pixels <= FUZZ_MAX_PIXELS && info.text_bytes == cost.text_bytes);
    for (const ridgez_image *page = image; page; page = page->next, info.pages--)
        info.pixels -= rdz_page_pixels(page);
    REQUIRE(info.pages == 0 && info.pixels == 0);
    size_t payload_bytes = cost.warp_bytes + cost.map_bytes + cost.pixel_bytes;
    REQUIRE(cost.header_bytes < size &&
            cost.header_bytes + cost.text_bytes + payload_bytes == size);
}

/* The print in greys, on a slope. Its samples last for good. */
static ridgez_image grey_page(const ridgez_bitmap *print)
{
    static uint16_t samples[SIDE * SIDE];
    for (uint32_t i = 0; i < SIDE * SIDE; i++)
        samples[i] =
            (uint16_t)(i % SIDE + (ridgez_bitmap_get(print, i % SIDE, i / SIDE) ? 0 : 200));
    return (ridgez_image){.kind = RIDGEZ_KIND_GREY, .raster = {SIDE, SIDE, 255, samples}};
}

/* A map of any degrees, for a page of that size. It is empty if the size is over the limit. */
static ridgez_image map_for(uint32_t width, uint32_t height)
{
    if (rdz_check_size(width, height, FUZZ_MAX_PIXELS))
        return (ridgez_image){0};
    ridgez_image map = {.kind = RIDGEZ_KIND_GREY,
                        .raster = {(width - 1) / RIDGEZ_OMAP_CELL + 1,
                                   (height - 1) / RIDGEZ_OMAP_CELL + 1, UINT8_MAX, NULL}};
    REQUIRE(!rdz_page_allocate(&map));
    for (size_t i = 0; i < rdz_raster_pixels(&map.raster); i++)
        map.raster.samples[i] = (uint16_t)(i % 11 == 0 ? RIDGEZ_OMAP_NO_DIRECTION : i * i % 181);
    return map;
}

static ridgez_status run(const uint8_t *data, size_t size)
{
    ridgez_bitmap given = fuzz_print(SIDE, SIDE, 0);
    const ridgez_image grey = grey_page(&given);
    ridgez_options options = {.given = &given, .max_pixels = FUZZ_MAX_PIXELS};
    /* A stream that holds a binarizer gets a page to run it on. */
    ridgez_info info;
    if (!ridgez_inspect(data, size, &info) && info.binarizer.scale)
        options.given_page = &grey;
    ridgez_image map = {0};
    if (info.needs_map) {
        map = map_for(info.width, info.height);
        options.given_map = &map;
    }
    ridgez_image image;
    ridgez_status status = ridgez_decompress(data, size, &options, &image);
    if (status) {
        REQUIRE(status != RIDGEZ_ERROR_MEMORY && !image.bitmap.bits && !image.next);
    } else {
        check_against_others(data, size, &options, &image);
        /* A stream can hold text, colours and resolutions that no image file does. */
        ridgez_buffer file;
        ridgez_image_write(&image, image.format, NULL, &file);
        ridgez_buffer_free(&file);
    }
    ridgez_buffer original;
    REQUIRE(ridgez_decompress_file(data, size, &options, &original) != RIDGEZ_ERROR_MEMORY);
    ridgez_buffer_free(&original);
    ridgez_image_free(&image);
    ridgez_image_free(&map);
    ridgez_bitmap_free(&given);
    return status;
}

static void take_coded(const ridgez_image *image, ridgez_options options, const rdz_warp *warp,
                       fuzz_seed_taker *take, void *context)
{
    ridgez_buffer stream;
    REQUIRE(!rdz_compress_warped(image, &options, warp, &stream));
    take(stream.data, stream.size, context);
    ridgez_buffer_free(&stream);
}

static void take_file(const ridgez_image *image, ridgez_format format, fuzz_seed_taker *take,
                      void *context)
{
    ridgez_buffer file, stream;
    const ridgez_options options = {.level = RIDGEZ_LEVEL_FAST};
    REQUIRE(!ridgez_image_write(image, format, NULL, &file));
    rdz_content content;
    REQUIRE(!rdz_content_from_file(file.data, file.size, &options, &content));
    REQUIRE(!rdz_content_encode_pixels(&content, &options, &stream));
    rdz_content_free(&content);
    take(stream.data, stream.size, context);
    ridgez_buffer_free(&stream);
    ridgez_buffer_free(&file);
}

static void take_in_bands(const ridgez_image *image, ridgez_options options, const rdz_warp *warp,
                          fuzz_seed_taker *take, void *context)
{
    ridgez_buffer stream;
    REQUIRE(!rdz_encode_in_bands(&(rdz_content){.image = *image}, &options, warp, 3, &stream));
    take(stream.data, stream.size, context);
    ridgez_buffer_free(&stream);
}

/* Bands of each codec, and bands by a reference and by a given map. */
static void seed_bands(const ridgez_image *print, const rdz_warp *warp, fuzz_seed_taker *take,
                       void *context)
{
    ridgez_image grey = grey_page(&print->bitmap);
    ridgez_image blank = {.bitmap = {64, 16, (uint8_t[8 * 16]){0}}};
    grey.next = &blank;
    const ridgez_options fast = {.level = RIDGEZ_LEVEL_FAST, .given = &print->bitmap};
    take_in_bands(&grey, fast, NULL, take, context);
    take_in_bands(print, fast, warp, take, context);
    ridgez_image map = map_for(blank.bitmap.width, blank.bitmap.height);
    take_in_bands(&blank, (ridgez_options){.given_map = &map}, NULL, take, context);
    ridgez_image_free(&map);
}

/* The other parts of format version 3, each with each of its codecs. */
static void seed_parts(const ridgez_image *print, fuzz_seed_taker *take, void *context)
{
    const ridgez_image grey = grey_page(&print->bitmap);
    ridgez_options options = {.level = RIDGEZ_LEVEL_FAST, .given_page = &grey};
    for (unsigned method = 0; method <= RIDGEZ_BINARIZE_OTSU; method++) {
        options.binarizer = (ridgez_binarizer){method, true, method == 1, (uint16_t)(40 << method)};
        take_coded(print, options, &RDZ_IDENTITY_WARP, take, context);
    }
    ridgez_image map = map_for(print->bitmap.width, print->bitmap.height);
    take_coded(print, (ridgez_options){.given_map = &map}, NULL, take, context);
    ridgez_image_free(&map);
    uint16_t samples[] = {0, 1, 2, 2, 1, 0}, mask[] = {0, 2, 2, 0, 2, 2};
    uint16_t tints[] = {0, 0, 9, 255, 40, 50, 60, 255, 90, 95, 99, 128};
    const ridgez_appearance appearances[] = {
        {.alpha = mask}, {.alpha = samples}, {.tints = tints, .tint_maxval = 255}};
    for (size_t i = 0; i < RDZ_COUNT(appearances); i++) {
        const ridgez_image page = {
            .kind = RIDGEZ_KIND_GREY, .raster = {3, 2, 2, samples}, .appearance = appearances[i]};
        take_coded(&page, options, NULL, take, context);
        take_file(&page, page.appearance.tints ? RIDGEZ_FORMAT_PNG : RIDGEZ_FORMAT_PAM, take,
                  context);
    }
}

static void take_compressed(const rdz_writer *file, fuzz_seed_taker *take, void *context)
{
    const ridgez_options options = {.level = RIDGEZ_LEVEL_FAST};
    ridgez_buffer stream;
    REQUIRE(!ridgez_compress_file(file->data, file->size, &options, &stream));
    take(stream.data, stream.size, context);
    ridgez_buffer_free(&stream);
}

/* A list of WSQ images as the payload of a stream of bytes, and as a part. */
static void seed_wsq(fuzz_seed_taker *take, void *context)
{
    rdz_writer wsq = {0}, raw = {0}, record = {0};
    put_sample_wsq(&wsq, (sample_wsq){.width = 9, .height = 7});
    put_raw_greys(&raw, 40, 40);
    const sample_image images[] = {
        {4, 9, 7, 8, 1, .compressed = true, .data = wsq.data, .size = wsq.size},
        {4, 40, 40, 8, 2, .data = raw.data, .size = raw.size}};
    put_ansi_nist(&record, images, RDZ_COUNT(images));
    take_compressed(&wsq, take, context);
    take_compressed(&record, take, context);
    rdz_writer_free(&wsq);
    rdz_writer_free(&raw);
    rdz_writer_free(&record);
}

static void seed(fuzz_seed_taker *take, void *context)
{
    ridgez_image y = {.bitmap = fuzz_print(SIDE, SIDE, 0)}, x = {.bitmap = fuzz_print(99, 6, 1)};
    rdz_warp elastic = RDZ_IDENTITY_WARP;
    for (int axis = 0; axis < 2; axis++) {
        elastic.order[axis] = elastic.box_size[axis] = 3;
        elastic.weights[axis][1][1] = 5;
    }
    elastic.step = 16;
    for (ridgez_level level = RIDGEZ_LEVEL_DEFAULT; level <= RIDGEZ_LEVEL_BEST; level++)
        for (ridgez_omap omap = RIDGEZ_OMAP_CODED; omap <= RIDGEZ_OMAP_NONE; omap++) {
            ridgez_options options = {.given = &y.bitmap, .level = level, .omap = omap};
            take_coded(&x, options, NULL, take, context);
            take_coded(&x, options, omap == RIDGEZ_OMAP_NONE ? &elastic : &RDZ_IDENTITY_WARP, take,
                       context);
        }
    take_coded(&y, (ridgez_options){.given = &y.bitmap}, &RDZ_IDENTITY_WARP, take, context);
    ridgez_image full = {.bitmap = {5, 2, (uint8_t[]){0x58, 0xa0}},
                         .palette = {1000, {900, 800, 700, 1000}, {1, 2, 3, 4}},
                         .resolution = {RIDGEZ_UNIT_INCH, {569, 1}, {1000, 2}},
                         .format = RIDGEZ_FORMAT_TIFF,
                         .text = {(uint8_t[]){"Note\0one one"}, sizeof "Note\0one one"},
                         .next = &x};
    take_coded(&full, (ridgez_options){0}, NULL, take, context);
    seed_bands(&y, &elastic, take, context);
    seed_parts(&y, take, context);
    seed_wsq(take, context);
    take_file(&y, RIDGEZ_FORMAT_PLAIN_PBM, take, context);
    ridgez_buffer file, stream;
    REQUIRE(!ridgez_image_write(&y, RIDGEZ_FORMAT_PLAIN_PBM, NULL, &file));
    REQUIRE(!rdz_encode_bytes(&(rdz_content){.bytes = file}, &stream));
    take(stream.data, stream.size, context);
    ridgez_buffer_free(&stream);
    ridgez_buffer_free(&file);
    ridgez_image_free(&x);
    ridgez_image_free(&y);
}

const fuzz_target fuzz_stream = {"stream", run, seed};
