/* Fuzzes the readers of WSQ, ANSI/NIST-ITL and ISO 19794-4. */
#include "tests/support/records.h"
#include "lib/base/integer.h"
#include "lib/image/places.h"
#include "tests/fuzz/targets.h"

#include <stdlib.h>

/* Every place lies in the file, and a raw one has the size of its page. */
static void check_places(const uint8_t *data, size_t size, const ridgez_image *image)
{
    rdz_place *places;
    size_t count, index = 0;
    REQUIRE(!rdz_image_places(data, size, &places, &count));
    const ridgez_image *page = image;
    for (const rdz_place *place = places; place < places + count; place++) {
        for (; page && (page->lossy || index < place->page); page = page->next)
            index += !page->lossy;
        REQUIRE(page && place->offset <= size && place->size <= size - place->offset);
        size_t width = page->bitmap.width + page->raster.width,
               height = page->bitmap.height + page->raster.height;
        REQUIRE(!place->raw || place->size == (width * place->depth + 7) / 8 * height);
    }
    free(places);
}

static ridgez_status read_as(ridgez_format format, const uint8_t *data, size_t size)
{
    if (ridgez_format_detect(data, size) != format)
        return RIDGEZ_ERROR_FORMAT;
    ridgez_image image;
    ridgez_status status = ridgez_image_read(
        data, size, &(ridgez_read_options){.max_pixels = FUZZ_MAX_PIXELS}, &image);
    REQUIRE(!status == (image.bitmap.bits || image.raster.samples));
    if (status)
        return status;
    ridgez_buffer file;
    REQUIRE(!ridgez_image_write(&image, RIDGEZ_FORMAT_PAM, NULL, &file));
    ridgez_buffer_free(&file);
    if (format != RIDGEZ_FORMAT_WSQ)
        check_places(data, size, &image);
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
}

/* Each image alone, and then all. An edition past the last stands for ANSI/NIST-ITL. */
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
        size_t first = i % RDZ_COUNT(images), count = i < RDZ_COUNT(images) ? 1 : 3;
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
}

static void seed_iso_19794(fuzz_seed_taker *take, void *context)
{
    for (int edition = ISO_2005; edition <= ISO_2011; edition++)
        seed_records(edition, take, context);
}

const fuzz_target fuzz_wsq = {"wsq", run_wsq, seed_wsq};
const fuzz_target fuzz_ansi_nist = {"ansi_nist", run_ansi_nist, seed_ansi_nist};
const fuzz_target fuzz_iso_19794 = {"iso_19794", run_iso_19794, seed_iso_19794};
