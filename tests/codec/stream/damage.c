/* Headers, limits, and streams or model files that are damaged or wrong. */
#include "codec/bilevel/bilevel.h"
#include "codec/bilevel/model/builtin.h"
#include "codec/stream/header.h"
#include "tests/codec/stream/streams.h"

#include <zlib.h>

static const uint8_t weights[] = {
#include "codec/bilevel/weights/fast_plain.inc"
};

/* Two pages with every optional part. */
static ridgez_image full_image(void)
{
    static const uint8_t text[] = "Subject\0seventeen";
    ridgez_image image = {.bitmap = ridge_bitmap(40, 24, 1),
                          .palette = {1000, {900, 800, 700, 1000}, {1, 2, 3, 4}},
                          .resolution = {RIDGEZ_UNIT_INCH, {569, 1}, {UINT32_MAX, 7}},
                          .format = RIDGEZ_FORMAT_TIFF,
                          .text = {calloc(sizeof text, sizeof *text), sizeof text},
                          .next = calloc(1, sizeof image)};
    cr_assert(image.text.data && image.next);
    memcpy(image.text.data, text, sizeof text);
    image.next->bitmap = noise_bitmap(9, 9, 0.5F, 1);
    return image;
}

Test(damage, never_gives_a_wrong_image)
{
    ridgez_image image = full_image();
    ridgez_buffer stream = compressed(&image, NULL);
    cr_assert_eq(decoding(stream, NULL, &image), RIDGEZ_OK);
    for (size_t size = 0; size < stream.size; size++)
        cr_assert_eq(decoding((ridgez_buffer){stream.data, size}, NULL, &image),
                     size ? RIDGEZ_ERROR_DAMAGED : RIDGEZ_ERROR_FORMAT, "%zu bytes", size);
    for (size_t bit = 0; bit < 8 * stream.size; bit++) {
        stream.data[bit / 8] ^= 1 << bit % 8;
        ridgez_status status = decoding(stream, NULL, &image);
        cr_assert(status == RIDGEZ_OK || status == RIDGEZ_ERROR_DAMAGED, "bit %zu", bit);
        stream.data[bit / 8] ^= 1 << bit % 8;
    }
    ridgez_buffer_free(&stream);
    ridgez_image_free(&image);
}

Test(damage, inspecting_covers_all_pages)
{
    ridgez_image image = full_image();
    ridgez_buffer stream = compressed(&image, NULL);
    ridgez_info info;
    cr_assert_eq(ridgez_inspect(stream.data, stream.size, &info), RIDGEZ_OK);
    cr_assert(info.width == 40 && info.pages == 2 && info.pixels == 40 * 24 + 81);
    cr_assert(info.resolution.x.numerator == 569 && info.text_bytes > 0);
    ridgez_options tight = {.max_pixels = info.pixels - 1};
    cr_assert_eq(decoding(stream, &tight, &image), RIDGEZ_ERROR_LIMIT);
    ridgez_buffer_free(&stream);
    cr_assert_eq(ridgez_compress(&image, &tight, &stream), RIDGEZ_ERROR_LIMIT);
    ridgez_image_free(&image);
}

Test(damage, a_missing_input_leaves_the_outputs_empty)
{
    ridgez_image image = {.bitmap.width = 1};
    ridgez_cost cost = {.header_bytes = 1};
    ridgez_info info = {.pages = 1};
    ridgez_model *model = &(ridgez_model){0};
    cr_assert_eq(ridgez_measure(NULL, 1, NULL, &image, &cost), RIDGEZ_ERROR_ARGUMENT);
    cr_assert_eq(ridgez_inspect(NULL, 1, &info), RIDGEZ_ERROR_ARGUMENT);
    cr_assert_eq(ridgez_model_load(NULL, 1, &model), RIDGEZ_ERROR_ARGUMENT);
    cr_assert(!image.bitmap.width && !cost.header_bytes && !info.pages && !model);
}

static ridgez_status forged(uint32_t side, unsigned model, size_t changed_byte, uint8_t change)
{
    static const uint8_t payload[80] = {0x80};
    rdz_writer writer = {0};
    rdz_header_write(&writer,
                     &(rdz_header){.coding.codec = &rdz_bilevel_codec,
                                   .page.bitmap = {side, side},
                                   .coding.model = model,
                                   .coding.payload = payload,
                                   .coding.payload_size = sizeof payload},
                     2);
    writer.data[changed_byte] ^= change;
    ridgez_status status = decoding((ridgez_buffer){writer.data, writer.size}, NULL, NULL);
    rdz_writer_free(&writer);
    return status;
}

Test(damage, causes_are_told_apart)
{
    cr_assert_eq(forged(100, 99, 0, 0), RIDGEZ_ERROR_UNSUPPORTED);
    const unsigned model = rdz_builtin_by_level(RIDGEZ_LEVEL_DEFAULT, false)->number;
    cr_assert_eq(forged(65535, model, 0, 0), RIDGEZ_ERROR_LIMIT);
    cr_assert_eq(forged(65535, model, 6, 1), RIDGEZ_ERROR_DAMAGED);
    cr_assert_eq(forged(4000, model, 0, 0), RIDGEZ_ERROR_DAMAGED);
}

Test(damage, a_later_source_format_or_unit_is_no_damage)
{
    const ridgez_image pages[] = {{{1, 1}, .format = 200},
                                  {{1, 1}, .resolution = {9, {1, 1}, {1, 1}}}};
    for (int i = 0; i < 2; i++) {
        rdz_writer writer = {0};
        rdz_header_write(&writer,
                         &(rdz_header){.coding.codec = &rdz_bilevel_codec,
                                       .page = pages[i],
                                       .coding.payload = (uint8_t[]){0},
                                       .coding.payload_size = 1},
                         2);
        cr_assert_eq(decoding((ridgez_buffer){writer.data, writer.size}, NULL, NULL),
                     RIDGEZ_ERROR_UNSUPPORTED);
        rdz_writer_free(&writer);
    }
}

Test(damage, a_newer_stream_is_known_by_its_check)
{
    ridgez_image image = {.bitmap = noise_bitmap(9, 9, 0.5F, 1)};
    ridgez_buffer stream = compressed(&image, NULL);
    stream.data[2] = RDZ_STREAM_VERSION + 1;
    cr_assert_eq(decoding(stream, NULL, NULL), RIDGEZ_ERROR_DAMAGED);
    uLong check = crc32_z(0, stream.data, 13);
    stream.data[13] = (uint8_t)(check >> 8);
    stream.data[14] = (uint8_t)check;
    cr_assert_eq(decoding(stream, NULL, NULL), RIDGEZ_ERROR_UNSUPPORTED);
    stream.data[1] = 'P';
    cr_assert_eq(decoding(stream, NULL, NULL), RIDGEZ_ERROR_FORMAT);
    cr_assert_eq(decoding((ridgez_buffer){(uint8_t *)weights, sizeof weights}, NULL, NULL),
                 RIDGEZ_ERROR_FORMAT);
    ridgez_buffer_free(&stream);
    ridgez_image_free(&image);
}

/* The built-in weights with one byte changed, and the checksum mended or not. */
static ridgez_status load_changed(size_t at, uint8_t value, bool mend, ridgez_model **model)
{
    rdz_writer file = {0};
    rdz_put_bytes(&file, weights, sizeof weights - (mend ? 4 : 0));
    file.data[at] = value;
    if (mend)
        rdz_put_uint(&file, crc32_z(0, file.data, file.size), 4);
    ridgez_status status = ridgez_model_load(file.data, file.size, model);
    rdz_writer_free(&file);
    return status;
}

Test(damage, model_files_are_checked)
{
    ridgez_model *model;
    cr_assert_eq(load_changed(0, 0, true, &model), RIDGEZ_ERROR_FORMAT);
    cr_assert_eq(load_changed(0, 0, false, &model), RIDGEZ_ERROR_DAMAGED);
    cr_assert_eq(load_changed(4, 2, true, &model), RIDGEZ_ERROR_UNSUPPORTED);
    cr_assert_eq(load_changed(4, 3, false, &model), RIDGEZ_ERROR_DAMAGED);
    cr_assert_eq(load_changed(999, ~weights[999], false, &model), RIDGEZ_ERROR_DAMAGED);
    for (size_t at = 5; at <= 12; at++)
        cr_assert_eq(load_changed(at, 200, true, &model), RIDGEZ_ERROR_DAMAGED, "byte %zu", at);
    for (size_t size = 1; size < sizeof weights; size += 1 + size / 3)
        cr_assert_eq(ridgez_model_load(weights, size, &model), RIDGEZ_ERROR_DAMAGED);
    cr_assert_null(model);
}

Test(damage, a_stream_names_its_model_file)
{
    ridgez_model *right, *wrong;
    cr_assert(!load_changed(999, 1, true, &right) && !load_changed(999, 2, true, &wrong));
    ridgez_image image = {.bitmap = ridge_bitmap(64, 64, 1)};
    ridgez_buffer stream = compressed(&image, &(ridgez_options){.model = right});
    cr_assert_eq(decoding(stream, &(ridgez_options){.model = right}, &image), RIDGEZ_OK);
    cr_assert_eq(decoding(stream, &(ridgez_options){.model = wrong}, &image),
                 RIDGEZ_ERROR_WRONG_MODEL);
    cr_assert_eq(decoding(stream, NULL, &image), RIDGEZ_ERROR_NEED_MODEL);
    ridgez_model_free(right);
    ridgez_model_free(wrong);
    ridgez_buffer_free(&stream);
    ridgez_image_free(&image);
}
