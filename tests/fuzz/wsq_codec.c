/* Fuzzes the recompression of WSQ. The first byte of the input has the choices below. The rest is
 * a file that must come back, or else two bytes of a file's size and the list of its images. */
#include "tests/fuzz/targets.h"

#include "codec/wsq/wsq.h"
#include "tests/support/wsq.h"

#include <stdlib.h>
#include <string.h>

enum {
    IS_LIST = 1,
    AT_DEFAULT_LEVEL = 2, /* for a file */
    MAX_GROWTH = 64
};

static ridgez_options options_for(unsigned choices)
{
    const ridgez_level level =
        choices & AT_DEFAULT_LEVEL ? RIDGEZ_LEVEL_DEFAULT : RIDGEZ_LEVEL_FAST;
    return (ridgez_options){.max_pixels = FUZZ_MAX_PIXELS, .level = level};
}

/* A file in which nothing is recompressed counts as unsupported. */
static ridgez_status round_trip(const uint8_t *file, size_t size, const ridgez_options *options)
{
    if (ridgez_format_detect(file, size) != RIDGEZ_FORMAT_WSQ)
        return RIDGEZ_ERROR_DAMAGED;
    ridgez_buffer stream, back;
    ridgez_info info;
    REQUIRE(!ridgez_compress_file(file, size, options, &stream));
    REQUIRE(stream.size <= size + MAX_GROWTH && !ridgez_inspect(stream.data, stream.size, &info));
    REQUIRE(!ridgez_decompress_file(stream.data, stream.size, options, &back));
    REQUIRE(back.size == size && memcmp(back.data, file, size) == 0);
    ridgez_buffer_free(&stream);
    ridgez_buffer_free(&back);
    return info.wsq_images ? RIDGEZ_OK : RIDGEZ_ERROR_UNSUPPORTED;
}

/* The rest of the file is zeros. */
static ridgez_status join(rdz_reader in)
{
    const uint32_t file_size = (uint32_t)rdz_get_uint(&in, 2);
    rdz_wsq_list list;
    ridgez_status status = rdz_wsq_list_read(&in, file_size, &list);
    if (status)
        return status;
    if (list.totals.pixels > FUZZ_MAX_PIXELS)
        return RIDGEZ_ERROR_LIMIT;
    ridgez_buffer rest = {calloc(rdz_wsq_rest_size(&list) + 1, 1), rdz_wsq_rest_size(&list)};
    ridgez_buffer file;
    REQUIRE(rest.data);
    status = rdz_wsq_join(&list, &rest, &(ridgez_options){0}, &file);
    REQUIRE(status ? status == RIDGEZ_ERROR_DAMAGED : file.size == file_size);
    ridgez_buffer_free(&rest);
    ridgez_buffer_free(&file);
    return status;
}

static ridgez_status run(const uint8_t *data, size_t size)
{
    if (!size)
        return RIDGEZ_ERROR_DAMAGED;
    if (data[0] & IS_LIST)
        return join((rdz_reader){.data = data + 1, .size = size - 1});
    const ridgez_options options = options_for(data[0]);
    return round_trip(data + 1, size - 1, &options);
}

/* Takes an input that holds a file, and then one with the list that it gives. Frees the first. */
static void take_file_and_list(rdz_writer *input, fuzz_seed_taker *take, void *context)
{
    take(input->data, input->size, context);
    const ridgez_options options = options_for(input->data[0]);
    const size_t file_size = input->size - 1;
    ridgez_buffer list;
    rdz_cuts cuts;
    REQUIRE(!rdz_wsq_cut(input->data + 1, file_size, &options, FUZZ_MAX_PIXELS, &list, &cuts));
    input->size = 0;
    rdz_put_uint(input, IS_LIST, 1);
    rdz_put_uint(input, file_size, 2);
    rdz_put_bytes(input, list.data, list.size);
    take(input->data, input->size, context);
    rdz_writer_free(input);
    ridgez_buffer_free(&list);
    free(cuts.items);
}

static void seed(fuzz_seed_taker *take, void *context)
{
    rdz_writer input = {0};
    for (size_t i = 0; i < WSQ_QUIRKS; i++) {
        sample_wsq shape = wsq_quirks[i].shape;
        shape.width = 18;
        shape.height = 13;
        rdz_put_uint(&input, i ? 0 : AT_DEFAULT_LEVEL, 1);
        put_sample_wsq(&input, shape);
        take_file_and_list(&input, take, context);
    }
    rdz_put_uint(&input, 0, 1);
    put_blank_wsq(&input, 9, 9, NULL);
    put_blank_wsq(&input, 9, 9, NULL);
    rdz_put_bytes(&input, "gap", 3);
    put_sample_wsq(&input, (sample_wsq){7, 8, .restart = 5});
    take_file_and_list(&input, take, context);
}

const fuzz_target fuzz_wsq_codec = {"wsq_codec", run, seed};
