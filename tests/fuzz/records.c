/* Fuzzes the readers of WSQ, ANSI/NIST-ITL and ISO 19794-4. */
#include "tests/support/records.h"
#include "lib/base/integer.h"
#include "lib/image/record/record.h"
#include "tests/fuzz/targets.h"

#include <stdlib.h>

/* Whether the codec takes the page by its pixels. */
static bool is_coded(const ridgez_image *page)
{
    return !page->lossy && page->kind != RIDGEZ_KIND_COLOUR;
}

/* Every location lies in the file, and a raw one has the size of its page. */
static void check_locations(const uint8_t *data, size_t size, const ridgez_image *image)
{
    rdz_record_location *locations;
    size_t count;
    REQUIRE(!rdz_record_locate_images(data, size, FUZZ_MAX_PIXELS, &locations, &count));
    const ridgez_image *page = image;
    size_t index = 0; /* of the page, among the coded ones */
    for (size_t i = 0; i < count; i++) {
        const rdz_record_location *found = &locations[i];
        for (; page && (!is_coded(page) || index < found->page); page = page->next)
            index += is_coded(page);
        REQUIRE(page && found->offset <= size && found->size <= size - found->offset);
        size_t stride = ((size_t)ridgez_image_width(page) * found->depth + 7) / 8;
        REQUIRE(!found->raw || found->size == stride * ridgez_image_height(page));
    }
    free(locations);
}

/* The list has a failure if reading all or nothing failed, and otherwise the same pages. */
static void check_list(const uint8_t *data, size_t size, ridgez_status whole,
                       const ridgez_image *page)
{
    ridgez_image_list list;
    ridgez_status status = ridgez_image_read_list(
        data, size, &(ridgez_read_options){.max_pixels = FUZZ_MAX_PIXELS}, &list);
    REQUIRE(!status == (list.count > 0));
    for (size_t i = 0; i < list.count; i++) {
        const ridgez_listed_image *listed = &list.images[i];
        REQUIRE(!listed->status == !listed->cause);
        REQUIRE(!listed->status == (ridgez_image_width(&listed->page) > 0));
        if (!status)
            status = listed->status;
        if (!whole) {
            REQUIRE(page && ridgez_same_pixels(page, &listed->page));
            page = page->next;
        }
    }
    REQUIRE(status == whole && (whole || !page));
    ridgez_image_list_free(&list);
}

static ridgez_status read_as(ridgez_format format, const uint8_t *data, size_t size)
{
    if (ridgez_format_detect(data, size) != format)
        return RIDGEZ_ERROR_FORMAT;
    ridgez_image image;
    ridgez_status status = ridgez_image_read(
        data, size, &(ridgez_read_options){.max_pixels = FUZZ_MAX_PIXELS}, &image);
    REQUIRE(!status == (image.bitmap.bits || image.raster.samples));
    check_list(data, size, status, &image);
    if (status)
        return status;
    ridgez_buffer file;
    REQUIRE(!ridgez_image_write(&image, RIDGEZ_FORMAT_PAM, NULL, &file));
    ridgez_buffer_free(&file);
    if (format != RIDGEZ_FORMAT_WSQ)
        check_locations(data, size, &image);
    ridgez_image_free(&image);
    return RIDGEZ_OK;
}

static ridgez_status run_wsq(const uint8_t *data, size_t size)
{
    return read_as(RIDGEZ_FORMAT_WSQ, data, size);
}

static ridgez_status run_ansi_nist(const uint8_t *data, size_t size)
{
    return read_as(RIDGEZ_FORMAT_ANSI_NIST, data, size);
}

static ridgez_status run_iso_19794(const uint8_t *data, size_t size)
{
    return read_as(RIDGEZ_FORMAT_ISO_19794, data, size);
}

static void hand_over(rdz_writer *file, fuzz_seed_taker *take, void *context)
{
    REQUIRE(!file->failed);
    take(file->data, file->size, context);
    rdz_writer_free(file);
}

static void seed_wsq(fuzz_seed_taker *take, void *context)
{
    for (int i = 0; i < (int)RDZ_COUNT(wavelet_pairs); i++) {
        rdz_writer file = {0};
        put_wsq(&file, 3 + 4 * i, 9 - 2 * i, wavelet_pairs[i], i % 2 ? 9 : 0);
        hand_over(&file, take, context);
    }
    rdz_writer joined = {0};
    put_blank_wsq(&joined, 3, 2, "NIST_COM 3\nSEX m\r\nPPI 500");
    put_blank_wsq(&joined, 1, 1, "a note");
    rdz_put_bytes(&joined, "P1 1 1 0", 8);
    hand_over(&joined, take, context);
}

/* Each image alone, and then three together. An edition past the last stands for ANSI/NIST-ITL. */
static void seed_records(int edition, fuzz_seed_taker *take, void *context)
{
    const uint8_t *bytes = (const uint8_t *)"\1\2\3\4\5\6\7\10\11\12\13\14";
    rdz_writer wsq = {0}, file = {0};
    put_wsq(&wsq, 3, 2, wavelet_pairs[1], 0);
    const sample_image images[] = {{3, 3, 2, 8, 1, false, bytes, 6},
                                   {14, 3, 2, 8, 2, true, wsq.data, wsq.size},
                                   {15, 2, 2, 24, 21, false, bytes, 12},
                                   {13, 3, 2, 12, 0, false, bytes, 9},
                                   {6, 3, 3, 1, 3, false, bytes, 2}};
    for (size_t i = 0; i <= RDZ_COUNT(images); i++) {
        bool alone = i < RDZ_COUNT(images);
        size_t first = alone ? i : 0;
        size_t count = alone ? 1 : 3;
        if (edition > ISO_2011)
            put_ansi_nist(&file, images + first, count);
        else
            put_iso_19794(&file, (iso_edition)edition, images + first, count);
        hand_over(&file, take, context);
    }
    rdz_writer_free(&wsq);
}

static void seed_ansi_nist(fuzz_seed_taker *take, void *context)
{
    seed_records(ISO_2011 + 1, take, context);
    const uint8_t *pgm = (const uint8_t *)"P5 3 1 9 \1\2\3";
    rdz_writer own = {0}, file = {0};
    rdz_put_bytes(&own, "own\0\x10\0\x10\0", 8);
    put_raw_greys(&own, 16, 16);
    const sample_image images[] = {{7, 3, 2, 8, 1, false, pgm, 6},
                                   {7, .data = own.data, own.size, true},
                                   {7, .data = pgm, 4, true},
                                   {16, 3, 1, 8, 0, true, pgm, 12},
                                   {19, 3, 2, 8, 61, false, pgm, 6}};
    put_ansi_nist(&file, images, RDZ_COUNT(images));
    hand_over(&file, take, context);
    rdz_writer_free(&own);
}

static void seed_iso_19794(fuzz_seed_taker *take, void *context)
{
    for (int edition = ISO_2005; edition <= ISO_2011; edition++)
        seed_records(edition, take, context);
}

const fuzz_target fuzz_wsq = {"wsq", run_wsq, seed_wsq};
const fuzz_target fuzz_ansi_nist = {"ansi_nist", run_ansi_nist, seed_ansi_nist};
const fuzz_target fuzz_iso_19794 = {"iso_19794", run_iso_19794, seed_iso_19794};
