/* Recipes give files back exactly, cost little for the common writers, and notice damage. */
#include "codec/recipe/recipe.h"

#include "codec/recipe/correct.h"
#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "lib/base/random.h"
#include "tests/support/patterns.h"
#include "tests/support/records.h"
#include "tools/common/input.h"
#include <ridgez_image.h>

#include <criterion/criterion.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    USUAL_CODE = 40 /* the most bytes of corrections that a predicted writer may need */
};

/* Makes a recipe, and checks that it gives the file back. */
static ridgez_buffer recipe_of(ridgez_buffer file, const ridgez_image *image)
{
    ridgez_buffer recipe, again;
    cr_assert_eq(rdz_recipe_make(file.data, file.size, NULL, image, &recipe), RIDGEZ_OK);
    cr_assert_eq(rdz_recipe_run(recipe.data, recipe.size, image, file.size, &again), RIDGEZ_OK);
    cr_assert(again.size == file.size && memcmp(again.data, file.data, file.size) == 0);
    ridgez_buffer_free(&again);
    return recipe;
}

/* The size of the arithmetic code in a file's recipe. That of the skeleton depends on zlib. */
static uint64_t code_size(ridgez_buffer file)
{
    ridgez_image image;
    cr_assert_eq(ridgez_image_read(file.data, file.size, NULL, &image), RIDGEZ_OK);
    ridgez_buffer recipe = recipe_of(file, &image);
    uint64_t size = rdz_get_varint(&(rdz_reader){.data = recipe.data, .size = recipe.size});
    ridgez_buffer_free(&recipe);
    ridgez_image_free(&image);
    return size;
}

static void each_golden_file(void (*check)(const char *path, ridgez_buffer file))
{
    glob_t found;
    cr_assert_eq(glob(SOURCE_DIR "/tests/golden/images/files/*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
#if !HAVE_TIFF
        if (strstr(strrchr(found.gl_pathv[i], '/'), ".tif"))
            continue;
#endif
        input_file file;
        cr_assert(input_read(found.gl_pathv[i], UINT16_MAX, &file));
        check(strrchr(file.path, '/') + 1, file.bytes);
        input_free(&file);
    }
    globfree(&found);
}

static void is_predicted(const char *name, ridgez_buffer file)
{
    uint64_t size = code_size(file);
    uint64_t most = USUAL_CODE;
    if (strstr(name, "zopfli")) /* no model predicts this writer */
        most = file.size / 10;
    else if (strstr(name, "writers")) /* its writer changes from strip to strip */
        most = file.size / 40;
    cr_expect_leq(size, most, "%s takes %d bytes", name, (int)size);
}

Test(recipe, the_usual_writers_are_predicted)
{
    each_golden_file(is_predicted);
}

static void needs_exact_sizes(const char *name, ridgez_buffer file)
{
    ridgez_image image;
    ridgez_buffer out;
    cr_assert_eq(ridgez_image_read(file.data, file.size, NULL, &image), RIDGEZ_OK);
    ridgez_buffer recipe = recipe_of(file, &image);
    const struct {
        size_t recipe, file;
    } sizes[] = {{recipe.size - 1, file.size},
                 {recipe.size, file.size - 1},
                 {recipe.size, file.size + 1},
                 {recipe.size, 0}};
    for (size_t i = 0; i < RDZ_COUNT(sizes); i++)
        cr_expect_eq(rdz_recipe_run(recipe.data, sizes[i].recipe, &image, sizes[i].file, &out),
                     RIDGEZ_ERROR_DAMAGED, "%s, case %zu", name, i);
    ridgez_buffer_free(&recipe);
    ridgez_image_free(&image);
}

Test(recipe, a_cut_recipe_or_a_wrong_size_is_damaged)
{
    each_golden_file(needs_exact_sizes);
}

#define BYTES(text) ((ridgez_buffer){(uint8_t *)(text), sizeof(text) - 1})

Test(recipe, raw_netpbm_with_the_shortest_header_costs_nothing)
{
    cr_expect_eq(code_size(BYTES("P4\n3 2\n\xa0\x40")), 0);
    cr_expect_eq(code_size(BYTES("P5\n3 1\n9\n\1\2\3P4\n1 1\n\x80")), 0);
    cr_expect_eq(code_size(BYTES("P5\n3 1\n1000\n\1\2\0\4\3\0")), 0);
    cr_expect_gt(code_size(BYTES("P4\n3 2\n\xa1\x40")), 0);
}

Test(recipe, netpbm_as_people_type_it)
{
    const ridgez_buffer files[] = {
        BYTES("P4\r\n3 2\r\n\xa0\x40"), BYTES("P5 3 1 9 # by hand\n\1\2\3\n"),
        BYTES("\xef\xbb\xbfP1 # P4 9\n3 2 1 0\t1 # 7 P\r\n010\n\nP2 3 1 99  007 0 00042\x1a"),
        BYTES("P3 3 1 300  1 1 1  20 20 20  300 300 300"),
        BYTES("P7\nWIDTH 3\nHEIGHT 1\nDEPTH 2\nMAXVAL 9\nTUPLTYPE GRAYSCALE_ALPHA\nENDHDR\n"
              "\1\11\2\11\3\11")};
    for (size_t i = 0; i < RDZ_COUNT(files); i++)
        cr_expect_leq(code_size(files[i]), USUAL_CODE + 16, "file %zu", i);
}

Test(recipe, noise_in_padding_and_unused_channels_comes_back)
{
    rdz_random random = {1};
    ridgez_image image = {.bitmap = ridge_bitmap(37, 20, 1), .format = RIDGEZ_FORMAT_BMP};
    ridgez_buffer file;
    cr_assert_eq(ridgez_image_write(&image, RIDGEZ_FORMAT_BMP, NULL, &file), RIDGEZ_OK);
    for (size_t i = file.size - 20 * 8; i < file.size; i += 1 + rdz_random_below(&random, 9))
        file.data[i] = (uint8_t)rdz_random_below(&random, 256);
    ridgez_buffer recipe = recipe_of(file, &image);
    ridgez_buffer_free(&recipe);
    ridgez_buffer_free(&file);
    ridgez_image_free(&image);
}

Test(recipe, images_in_records_and_joined_files_go_through_their_pages)
{
    enum {
        SIDE = 64,
        MAX_OVERHEAD = 400 /* the most that all but the pixels may take */
    };
    enum {
        ANSI_NIST,
        ISO,
        JOINED,
        RAW,
        FILES
    };
    ridgez_image ridges = {.bitmap = ridge_bitmap(4 * SIDE, SIDE, 1)};
    ridgez_buffer png, bmp;
    cr_assert_eq(ridgez_image_write(&ridges, RIDGEZ_FORMAT_PNG, NULL, &png), RIDGEZ_OK);
    cr_assert_eq(ridgez_image_write(&ridges, RIDGEZ_FORMAT_BMP, NULL, &bmp), RIDGEZ_OK);
    rdz_writer greys = {0}, wsq = {0}, files[FILES] = {0};
    put_raw_greys(&greys, SIDE, SIDE);
    put_wsq(&wsq, SIDE, SIDE, wavelet_pairs[0], 0);
    const sample_image images[] = {
        {14, SIDE, SIDE, 8, 1, false, greys.data, greys.size},
        {14, 4 * SIDE, SIDE, 1, 2, true, png.data, png.size},
        {4, SIDE, SIDE, 8, 3, true, wsq.data, wsq.size},
        {6, 4 * SIDE, SIDE, 1, 4, false, ridges.bitmap.bits, rdz_bitmap_size(&ridges.bitmap)}};
    put_ansi_nist(&files[ANSI_NIST], images, RDZ_COUNT(images));
    put_iso_19794(&files[ISO], ISO_2011, images, 2);
    rdz_put_bytes(&files[JOINED], bmp.data, bmp.size);
    rdz_put_bytes(&files[JOINED], png.data, png.size);
    files[RAW] = greys;
    const ridgez_read_options options = {.skip_lossy = true, .raw_width = SIDE, .raw_height = SIDE};
    for (size_t i = 0; i < RDZ_COUNT(files); i++) {
        ridgez_image image;
        cr_assert_eq(ridgez_image_read(files[i].data, files[i].size, &options, &image), RIDGEZ_OK);
        ridgez_buffer recipe = recipe_of((ridgez_buffer){files[i].data, files[i].size}, &image);
        size_t skipped = i == ANSI_NIST ? wsq.size : 0;
        cr_expect_leq(recipe.size, MAX_OVERHEAD + skipped, "file %zu", i);
        ridgez_buffer_free(&recipe);
        ridgez_image_free(&image);
        rdz_writer_free(&files[i]);
    }
    rdz_writer_free(&wsq);
    ridgez_buffer_free(&png);
    ridgez_buffer_free(&bmp);
    ridgez_image_free(&ridges);
}

static void put_chunk(rdz_writer *png, const char *type, const void *data, size_t size)
{
    rdz_put_uint(png, size, 4);
    rdz_put_bytes(png, type, 4);
    rdz_put_bytes(png, data, size);
    rdz_put_uint(png, crc32_z(0, png->data + png->size - size - 4, size + 4), 4);
}

/* A PNG of 8-bit ridges, by zlib with random options and flushes. */
static ridgez_buffer random_png(rdz_random *random)
{
    enum {
        SIDE = 200
    };
    ridgez_bitmap ridges = ridge_bitmap(SIDE, SIDE, rdz_random_below(random, 1000));
    static uint8_t row[1 + SIDE], packed[4 * SIDE * SIDE];
    z_stream z = {.next_out = packed, .avail_out = sizeof packed};
    int effort = (int)rdz_random_below(random, 10);
    int window_bits = 9 + (int)rdz_random_below(random, 7);
    int memory = 1 + (int)rdz_random_below(random, 9);
    int strategy = (int)rdz_random_below(random, 5);
    cr_assert_eq(deflateInit2(&z, effort, Z_DEFLATED, window_bits, memory, strategy), Z_OK);
    for (uint32_t y = 0; y < SIDE; y++) {
        row[0] = (uint8_t)rdz_random_below(random, 5);
        for (uint32_t x = 0; x < SIDE; x++)
            row[1 + x] =
                (uint8_t)(ridgez_bitmap_get(&ridges, x, y) ? rdz_random_below(random, 4) : 0);
        z.next_in = row;
        z.avail_in = sizeof row;
        int flush = Z_NO_FLUSH;
        if (y == SIDE - 1)
            flush = Z_FINISH;
        else if (!rdz_random_below(random, 80))
            flush = Z_PARTIAL_FLUSH + (int)rdz_random_below(random, 3); /* or sync, or full */
        deflate(&z, flush);
    }
    deflateEnd(&z);
    ridgez_bitmap_free(&ridges);

    rdz_writer png = {0};
    rdz_put_bytes(&png, "\x89PNG\r\n\x1a\n", 8);
    put_chunk(&png, "IHDR", (const uint8_t[13]){[3] = SIDE, [7] = SIDE, [8] = 8}, 13);
    for (size_t at = 0, size; at < z.total_out; at += size) {
        size = (size_t)rdz_min((int32_t)(z.total_out - at),
                               700 * (int32_t)rdz_random_below(random, 4));
        put_chunk(&png, "IDAT", packed + at, size);
    }
    put_chunk(&png, "IEND", "", 0);
    return (ridgez_buffer){png.data, png.size};
}

Test(recipe, any_stream_of_zlib_comes_back)
{
    rdz_random random = {2};
    for (int i = 0; i < 24; i++) {
        ridgez_buffer png = random_png(&random);
        cr_expect_lt(code_size(png), png.size, "file %d", i);
        ridgez_buffer_free(&png);
    }
}

/* Writes a recipe by hand, and runs it on a page of one pixel. It has `count` raw pieces, each the
 * same square tile, with nothing between them. */
static ridgez_status run_tiles(uint32_t side, uint32_t count)
{
    rdz_writer code = {0}, recipe = {0};
    rdz_coder coder = rdz_encoder(&code);
    rdz_flag more = {0}, gap = {0}, layout = {0}, page = {0}, index = {0}, sample = {0};
    rdz_flag padding = {0}, row = {0};
    for (uint32_t i = 0; i < count; i++) {
        rdz_code_flag(&coder, &more, true);
        rdz_code_flag(&coder, &gap, true);
        rdz_code_flag(&coder, i ? &layout : &page, true);
        if (!i) {
            rdz_code_bits(&coder, 7 << 8, 18); /* a layout of all zeros, but for a depth of 8 */
            rdz_code_number(&coder, side);
            rdz_code_number(&coder, side);
        }
        rdz_correct_number(&coder, &index, 0, i > 0);
        if (!i)
            rdz_code_flag(&coder, &sample, true);
        for (uint32_t y = 0; y < side; y++) {
            for (uint32_t x = !y; x < side; x++)
                rdz_code_flag(&coder, &padding, true);
            rdz_code_flag(&coder, &row, true);
        }
    }
    rdz_code_flag(&coder, &more, false);
    rdz_coder_finish(&coder);
    rdz_put_varint(&recipe, code.size);
    rdz_put_bytes(&recipe, code.data, code.size);
    rdz_put_bytes(&recipe, "\3\0", 2); /* an empty skeleton, deflated */
    ridgez_buffer file;
    ridgez_status status =
        rdz_recipe_run(recipe.data, recipe.size, &(ridgez_image){.bitmap = {1, 1, (uint8_t[]){0}}},
                       (uint64_t)side * side * count, &file);
    ridgez_buffer_free(&file);
    rdz_writer_free(&code);
    rdz_writer_free(&recipe);
    return status;
}

Test(recipe, the_work_is_bounded_by_the_pages)
{
    cr_expect_eq(run_tiles(1024, 4), RIDGEZ_OK);
    cr_expect_eq(run_tiles(1024, 5), RIDGEZ_ERROR_DAMAGED);
}
