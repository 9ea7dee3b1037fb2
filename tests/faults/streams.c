/* Streams and models when memory runs out. */
#include "codec/stream/content.h"
#include "lib/base/bitmap.h"
#include "tests/faults/attempts.h"
#include "tools/common/input.h"

#include <glob.h>

static ridgez_image image;
static ridgez_buffer bytes;
static ridgez_options options;

static ridgez_status try_compress(void)
{
    ridgez_buffer found;
    return check_bytes(ridgez_compress(&image, &options, &found), &found, &bytes);
}

static ridgez_status try_decompress(void)
{
    ridgez_image found;
    return check_image(ridgez_decompress(bytes.data, bytes.size, &options, &found), &found, &image);
}

static ridgez_info sweep_streams(void)
{
    ridgez_info info;
    cr_assert(!ridgez_compress(&image, &options, &bytes) &&
              !ridgez_inspect(bytes.data, bytes.size, &info));
    sweep("compress", try_compress);
    sweep("decompress", try_decompress);
    ridgez_buffer_free(&bytes);
    return info;
}

Test(no_memory, for_streams_of_each_level)
{
    ridgez_image noise = {.bitmap = {16, 1, (uint8_t[]){0x59, 0xd3}}};
    image = (ridgez_image){
        .bitmap = ridge_bitmap(32, 24, 1), .text = TEXT_OF(SAMPLE_TEXT), .next = &noise};
    options.omap = RIDGEZ_OMAP_CODED;
    for (; options.level <= RIDGEZ_LEVEL_BEST; options.level++)
        cr_assert_str_neq(sweep_streams().model, "stored");
    ridgez_bitmap_free(&image.bitmap);
}

Test(no_memory, for_a_stream_given_a_print)
{
    ridgez_image mates[2];
    make_mates(mates);
    image = mates[0];
    options = (ridgez_options){.given = &mates[1].bitmap, .omap = RIDGEZ_OMAP_NONE};
    cr_assert(sweep_streams().conditional);
    ridgez_image_free(&mates[0]);
    ridgez_image_free(&mates[1]);
}

static ridgez_status encode_in_bands(ridgez_buffer *stream)
{
    return rdz_encode_in_bands(&(rdz_content){.image = image}, &options, NULL, 3, stream);
}

static ridgez_status try_bands(void)
{
    ridgez_buffer found;
    return check_bytes(encode_in_bands(&found), &found, &bytes);
}

static ridgez_status try_measure(void)
{
    ridgez_image found;
    ridgez_cost cost;
    ridgez_status status = ridgez_measure(bytes.data, bytes.size, &options, &found, &cost);
    return check_image(status, &found, &image);
}

Test(no_memory, for_bands)
{
    image = (ridgez_image){.bitmap = ridge_bitmap(64, 48, 1)};
    options.level = RIDGEZ_LEVEL_FAST;
    cr_assert(!encode_in_bands(&bytes) && bytes.data[2] == 3);
    sweep("bands", try_bands);
    sweep("measure", try_measure);
    ridgez_buffer_free(&bytes);
    ridgez_image_free(&image);
}

static ridgez_image map;

static ridgez_status try_map(void)
{
    ridgez_image found;
    return check_image(ridgez_omap_make(&image.bitmap, &found), &found, &map);
}

Test(no_memory, for_a_stream_given_a_map)
{
    image = (ridgez_image){.bitmap = ridge_bitmap(48, 40, 1)};
    cr_assert(!ridgez_omap_make(&image.bitmap, &map));
    sweep("map", try_map);
    options = (ridgez_options){.given_map = &map};
    cr_assert(sweep_streams().needs_map);
    ridgez_image_free(&map);
    ridgez_image_free(&image);
}

static ridgez_status try_model(void)
{
    ridgez_model *model;
    ridgez_status status = ridgez_model_load(bytes.data, bytes.size, &model);
    bool right = !model == (status != RIDGEZ_OK);
    ridgez_model_free(model);
    return right ? status : WRONG;
}

Test(no_memory, for_models)
{
    glob_t models;
    cr_assert_eq(glob(SOURCE_DIR "/codec/bilevel/weights/*.rdzm", 0, NULL, &models), 0);
    for (char **path = models.gl_pathv; *path; path++) {
        input_file file;
        cr_assert(input_read(*path, UINT64_MAX, &file));
        bytes = file.bytes;
        sweep(*path, try_model);
        input_free(&file);
    }
    globfree(&models);
}
