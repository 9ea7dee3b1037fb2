/* Fuzzes the readers of PNM and BMP, the index of a TIFF, Exif, and the survey of a JPEG 2000. What
 * a reader accepts must be written and read back unchanged. */
#include "tests/fuzz/targets.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "lib/image/bmp/bmp.h"
#include "lib/image/jpeg/jpeg.h"
#include "lib/image/jpeg2000/jpeg2000.h"
#include "lib/image/pnm/pnm.h"
#include "lib/image/tiff/tiff.h"
#include "tests/support/records.h"

#include <stdlib.h>
#include <string.h>

/* The colours under transparent pixels become greys, and so a page may be left with two values. */
static bool is_same_in_two_values(const ridgez_image *page, const ridgez_image *bilevel)
{
    if (!page->appearance.alpha || bilevel->kind != RIDGEZ_KIND_BILEVEL)
        return false;
    const ridgez_raster *raster = &page->raster;
    for (uint32_t i = 0; i < raster->width * raster->height; i++) {
        bool ink = ridgez_bitmap_get(&bilevel->bitmap, i % raster->width, i / raster->width);
        const uint16_t *colour = ink ? bilevel->palette.ink : bilevel->palette.paper;
        if (colour[RDZ_RED] != raster->samples[i] || colour[RDZ_ALPHA] != page->appearance.alpha[i])
            return false;
    }
    return true;
}

static void write_and_read_back(const ridgez_image *image)
{
    ridgez_buffer file;
    ridgez_image again;
    /* A file of another format may have been joined to the first. */
    if (!ridgez_format_writable(image->format) || image->format == RIDGEZ_FORMAT_TIFF ||
        image->format == RIDGEZ_FORMAT_PNG)
        return;
    /* BMP is read with fields of any width, and written with 8 bits, or 10 without alpha. */
    rdz_needs needs = rdz_page_needs(image);
    if (image->format == RIDGEZ_FORMAT_BMP && needs.maxval > 255 &&
        (needs.maxval != 1023 || needs.alpha))
        return;
    REQUIRE(!ridgez_image_write(image, image->format, NULL, &file));
    REQUIRE(!ridgez_image_read(file.data, file.size, NULL, &again));
    REQUIRE(ridgez_image_equal(image, &again) || is_same_in_two_values(image, &again));
    ridgez_image_free(&again);
    ridgez_buffer_free(&file);
}

static ridgez_status read_image(const uint8_t *data, size_t size)
{
    ridgez_image image;
    ridgez_status status = ridgez_image_read(
        data, size, &(ridgez_read_options){.max_pixels = FUZZ_MAX_PIXELS}, &image);
    REQUIRE(!status == (image.bitmap.bits || image.raster.samples));
    /* One by one, since the pages of a PNM file may be of different kinds. */
    for (const ridgez_image *page = &image; page && !status; page = page->next) {
        ridgez_image alone = *page;
        alone.next = NULL;
        write_and_read_back(&alone);
    }
    ridgez_image_free(&image);
    return status;
}

static ridgez_status index_tiff(const uint8_t *data, size_t size)
{
    rdz_tiff_index index;
    ridgez_status status = rdz_tiff_make_index(data, size, &index);
    REQUIRE(status || (index.count && index.end && index.end <= size));
    free(index.directories);
    return status;
}

static ridgez_status survey_jpeg2000(const uint8_t *data, size_t size)
{
    const rdz_sink sink = {.max_pixels = RIDGEZ_DEFAULT_MAX_PIXELS, .messages = &(rdz_messages){0}};
    rdz_jpeg2000_survey survey;
    ridgez_status status = rdz_survey_jpeg2000(data, size, &sink, &survey);
    REQUIRE(survey.end <= size && (status || survey.end));
    return status;
}

static ridgez_status read_exif(const uint8_t *data, size_t size)
{
    ridgez_resolution found = {0};
    ridgez_status status = rdz_exif_resolution(data, size, &found);
    REQUIRE(!found.unit ||
            (found.x.numerator && found.x.denominator && found.y.numerator && found.y.denominator));
    if (!status && !found.unit)
        return RIDGEZ_ERROR_DAMAGED;
    return status;
}

/* PNG, JPEG, and the rest of a TIFF or a JPEG 2000, are parsed by their libraries. */
static ridgez_status run(const uint8_t *data, size_t size)
{
    ridgez_format format = ridgez_format_detect(data, size);
    if (format == RIDGEZ_FORMAT_TIFF)
        return index_tiff(data, size);
    if (format == RIDGEZ_FORMAT_JPEG2000)
        return survey_jpeg2000(data, size);
    if (size && data[0] == 'E')
        return read_exif(data, size);
    bool ours = rdz_pnm_variant_of(format) || format == RIDGEZ_FORMAT_BMP;
    return ours ? read_image(data, size) : RIDGEZ_ERROR_FORMAT;
}

static void seed_bmp(fuzz_seed_taker *take, void *context)
{
    enum {
        HEADERS_SIZE = RDZ_BMP_FILE_HEADER + RDZ_BMP_HEADER,
        PALETTE_SIZE = 8,
        /* The offsets of fields. */
        RASTER_OFFSET = 10,
        INFO_SIZE = 14,
        WIDTH = 18,
        HEIGHT = 22,
        DEPTH = 28,
        COMPRESSION = 30
    };
    static const struct {
        uint8_t depth, compression;
        uint8_t raster[20];
    } kinds[] = {
        {1, 0, {0x80, 0, 0, 0, 0x40}},           {4, 2, {0, 3, 0x10, 0x10, 0, 0, 2, 1, 0, 1}},
        {8, 1, {2, 1, 0, 2, 0, 1, 1, 1, 0, 1}},  {16, 0, {0xff, 0x7f}},
        {24, 0, {0xff, 0xff, 0xff, 0x80, 9, 9}},
    };
    for (size_t i = 0; i < RDZ_COUNT(kinds); i++) {
        rdz_writer file = {0};
        uint8_t header[HEADERS_SIZE] = "BM";
        header[RASTER_OFFSET] = HEADERS_SIZE + PALETTE_SIZE;
        header[INFO_SIZE] = RDZ_BMP_HEADER;
        header[WIDTH] = 2;
        header[HEIGHT] = 2;
        header[DEPTH] = kinds[i].depth;
        header[COMPRESSION] = kinds[i].compression;
        rdz_put_bytes(&file, header, sizeof header);
        rdz_put_bytes(&file, "\xff\xff\xff\0\0\0\0", PALETTE_SIZE);
        rdz_put_bytes(&file, kinds[i].raster, sizeof kinds[i].raster);
        REQUIRE(!file.failed);
        take(file.data, file.size, context);
        rdz_writer_free(&file);
    }
    ridgez_image clear = {.bitmap = fuzz_print(5, 2, 0), .palette = {255, {0}, {1, 2, 3, 255}}};
    ridgez_buffer file;
    REQUIRE(!ridgez_image_write(&clear, RIDGEZ_FORMAT_BMP, NULL, &file));
    take(file.data, file.size, context);
    ridgez_buffer_free(&file);
    ridgez_image_free(&clear);
}

static void seed(fuzz_seed_taker *take, void *context)
{
    static const char *const files[] = {
        "P1\n# note\n3 2\n010\n1 0 1\n",
        "\xef\xbb\xbfP2 3 1 9 0 4 9\x1a",
        "P3 1 2 65535 1 2 3 65535 9 0",
        "P4\r\n9 2\r\nabcd",
        "P5 2 2 255# note\nabbaP4 8 1\n \n",
        "P5 2 1 65000\nabcd",
        "P6 3 1 200 \nabcdefghi\n# the end\n",
        "P7\nWIDTH 3\nHEIGHT 1\nDEPTH 2\nMAXVAL 200\nTUPLTYPE GRAYSCALE_ALPHA\nENDHDR\nabcdef",
        "P7\nWIDTH 3\nHEIGHT 1\nDEPTH 4\nMAXVAL 200\nTUPLTYPE RGB_ALPHA\nENDHDR\naaaabbbbcccc",
    };
    for (size_t i = 0; i < RDZ_COUNT(files); i++)
        take((const uint8_t *)files[i], strlen(files[i]), context);
    seed_bmp(take, context);
    /* A directory with a SubIFD, which has a width. */
    static const char tiff[] = "MM\0*\0\0\0\x08"
                               "\0\1\1\x4a\0\4\0\0\0\1\0\0\0\x1a\0\0\0\0"
                               "\0\1\1\0\0\3\0\0\0\1\0\2\0\0\0\0\0\0";
    take((const uint8_t *)tiff, sizeof tiff - 1, context);
    static const char exif[] = "Exif\0\0MM\0*\0\0\0\x08"
                               "\0\1\1\x1a\0\5\0\0\0\1\0\0\0\x1a\0\0\0\0\0\0\1\xf4\0\0\0\1";
    take((const uint8_t *)exif, sizeof exif - 1, context);
    for (int boxed = 0; boxed <= 1; boxed++) {
        rdz_writer file = {0};
        put_jpeg2000(&file, (sample_jpeg2000){8, 4, 1, .layers = 2, .boxed = boxed});
        REQUIRE(!file.failed);
        take(file.data, file.size, context);
        rdz_writer_free(&file);
    }
}

const fuzz_target fuzz_image = {"image", run, seed};
