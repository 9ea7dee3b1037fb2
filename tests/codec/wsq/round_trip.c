/* Takes a file through a stream and back. */
#include "tests/codec/wsq/round_trip.h"

rdz_writer file;
ridgez_buffer stream;
unsigned warnings;

void free_file_and_stream(void)
{
    rdz_writer_free(&file);
    ridgez_buffer_free(&stream);
}

static void count_warning(void *context, ridgez_status status, const char *text)
{
    (void)context;
    (void)text;
    warnings += !status;
}

ridgez_status decode_with(ridgez_options options)
{
    ridgez_buffer back;
    ridgez_status status = ridgez_decompress_file(stream.data, stream.size, &options, &back);
    cr_assert_eq(back.size, status ? 0 : file.size);
    if (!status)
        cr_assert_arr_eq(back.data, file.data, file.size);
    ridgez_buffer_free(&back);
    return status;
}

ridgez_info round_trip_with(ridgez_options options)
{
    const ridgez_monitor monitor = {.message = count_warning};
    options.monitor = &monitor;
    warnings = 0;
    ridgez_buffer_free(&stream);
    cr_assert_eq(ridgez_compress_file(file.data, file.size, &options, &stream), RIDGEZ_OK);
    cr_assert_leq(stream.size, file.size + MAX_GROWTH);
    cr_assert_eq(decode_with(options), RIDGEZ_OK);
    ridgez_info info;
    cr_assert_eq(ridgez_inspect(stream.data, stream.size, &info), RIDGEZ_OK);
    return info;
}

ridgez_info round_trip(void)
{
    return round_trip_with((ridgez_options){.level = RIDGEZ_LEVEL_FAST});
}
