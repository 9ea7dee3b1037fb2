/* Numbers and sizes at their limits, and deflate streams that lie. */
#include "lib/base/bytes.h"

#include <criterion/criterion.h>

Test(bytes, a_varint_has_64_bits_at_most)
{
    rdz_writer writer = {0};
    rdz_put_varint(&writer, UINT64_MAX);
    rdz_reader reader = {.data = writer.data, .size = writer.size};
    cr_assert(writer.size == 10 && rdz_get_varint(&reader) == UINT64_MAX && !reader.failed);
    writer.data[9] = 2;
    reader.position = 0;
    cr_assert(rdz_get_varint(&reader) == 0 && reader.failed);
    rdz_writer_free(&writer);
}

/* With 32 bits, the first of these is a mere 1.4 GB. */
Test(bytes, a_writer_fails_before_its_size_wraps_around)
{
    const size_t counts[] = {SIZE_MAX / 3 + 1, SIZE_MAX / 2, SIZE_MAX};
    for (int i = 0; i < 3; i++) {
        rdz_writer writer = {0};
        rdz_put_uint(&writer, 0, 1);
        rdz_put_bytes(&writer, "", counts[i]);
        cr_assert(writer.failed && writer.size == 1);
        rdz_writer_free(&writer);
    }
}

Test(bytes, inflating_gives_just_the_stated_size)
{
    static const uint8_t zeros[1 << 16];
    ridgez_buffer packed, data;
    cr_assert_eq(rdz_deflate(zeros, sizeof zeros, &packed), RIDGEZ_OK);
    const size_t lies[] = {0, 10, sizeof zeros - 1, sizeof zeros + 1, INT32_MAX};
    for (int i = 0; i < 5; i++)
        cr_assert_eq(rdz_inflate(packed.data, packed.size, lies[i], &data), RIDGEZ_ERROR_DAMAGED);
    cr_assert_eq(rdz_inflate(packed.data, packed.size - 1, sizeof zeros, &data),
                 RIDGEZ_ERROR_DAMAGED);
    cr_assert_eq(rdz_inflate(packed.data, packed.size, sizeof zeros, &data), RIDGEZ_OK);
    cr_assert_arr_eq(data.data, zeros, sizeof zeros);
    ridgez_buffer_free(&data);
    ridgez_buffer_free(&packed);
}

Test(bytes, a_position_beyond_the_end_reads_nothing)
{
    const uint8_t data[] = {1, 2, 3, 4};
    rdz_reader reader = {.data = data, .size = 2, .position = 3};
    cr_assert_null(rdz_get_bytes(&reader, 1));
    cr_assert(reader.failed);
}
