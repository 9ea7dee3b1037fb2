/* Fuzzes the readers of PNM and BMP. What one accepts must be written and read back unchanged. */
#include "tests/fuzz/targets.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "lib/image/bmp.h"
#include "lib/ridgez_types.h"

#include <string.h>

static ridgez_status check_greys(rdz_plane *grey, ridgez_image *page, void *context)
{
    (void)context;
    REQUIRE(rdz_plane_count(grey) == rdz_bitmap_pixels(&page->bitmap));
    for (size_t i = 0; i < rdz_plane_count(grey); i++)
        REQUIRE(grey->values[i] >= 0 && grey->values[i] < 255.01F);
    return RIDGEZ_OK;
}

static void write_and_read_back(const ridgez_image *image)
{
    ridgez_buffer file;
    ridgez_image again;
    rdz_remark remark;
    REQUIRE(!rdz_image_write(image, image->format, &file, &remark));
    REQUIRE(!rdz_image_read(file.data, file.size, 0, &again, &remark));
    REQUIRE(ridgez_image_equal(image, &again));
    ridgez_image_free(&again);
    ridgez_buffer_free(&file);
}

static ridgez_status read_image(const uint8_t *data, size_t size)
{
    ridgez_image image;
    rdz_remark remark;
    ridgez_status status =
        rdz_image_read_grey(data, size, FUZZ_MAX_PIXELS, check_greys, NULL, &image, &remark);
    REQUIRE(status ? *remark.text && !image.bitmap.bits : !!image.bitmap.bits);
    /* One by one, since the pages of a PNM file may be of different kinds. */
    for (const ridgez_image *page = &image; page && !status; page = page->next) {
        ridgez_image alone = *page;
        alone.next = NULL;
        write_and_read_back(&alone);
    }
    ridgez_image_free(&image);
    return status;
}

/* PNG and TIFF are parsed by their libraries. */
static ridgez_status run(const uint8_t *data, size_t size)
{
    bool ours = rdz_is_pnm(data, size) || (size > 2 && !memcmp(data, "BM", 2));
    return ours ? read_image(data, size) : RIDGEZ_ERROR_FORMAT;
}

#ifdef HAVE_BMP
static void seed_bmp(fuzz_seed_taker *take, void *context)
{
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
        rdz_bmp_put_header(&file, &(rdz_layout){.width = 2, .height = 2}, kinds[i].depth,
                           &(ridgez_resolution){0}, RDZ_BMP_HEADER, 2);
        rdz_put_bytes(&file, "\xff\xff\xff\0\0\0\0", 8);
        rdz_put_bytes(&file, kinds[i].raster, sizeof kinds[i].raster);
        REQUIRE(!file.failed);
        file.data[RDZ_BMP_FILE_HEADER + 16] = kinds[i].compression;
        take(file.data, file.size, context);
        rdz_writer_free(&file);
    }
    ridgez_image clear = {.bitmap = fuzz_print(5, 2, 0), .palette = {255, {0}, {1, 2, 3, 255}}};
    ridgez_buffer file;
    REQUIRE(!rdz_image_write(&clear, RIDGEZ_FORMAT_BMP, &file, &(rdz_remark){0}));
    take(file.data, file.size, context);
    ridgez_buffer_free(&file);
    ridgez_image_free(&clear);
}
#endif

static void seed(fuzz_seed_taker *take, void *context)
{
    static const char *const files[] = {
        "P1\n# note\n3 2\n010\n1 0 1\n",       "\xef\xbb\xbfP2 3 1 9 0 4 9\x1a",
        "P3 1 2 65535 1 2 3 65535 9 0",        "P4\r\n9 2\r\nabcd",
        "P5 2 2 255# note\nabbaP4 8 1\n \n",   "P5 2 1 65000\nabcd",
        "P6 3 1 200 \nabcdefghi\n# the end\n",
    };
    for (size_t i = 0; i < RDZ_COUNT(files); i++)
        take((const uint8_t *)files[i], strlen(files[i]), context);
#ifdef HAVE_BMP
    seed_bmp(take, context);
#endif
}

const fuzz_target fuzz_image = {"image", run, seed};
