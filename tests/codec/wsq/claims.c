/* A small stream cannot claim a huge image, or a huge file. */
#include "codec/wsq/image.h"
#include "codec/wsq/list.h"
#include "tests/codec/wsq/round_trip.h"

TestSuite(claims, .fini = free_file_and_stream);

Test(claims, a_blank_image_is_recompressed_unless_it_is_huge)
{
    put_blank_wsq(&file, 3200, 2000, NULL);
    cr_assert_eq(round_trip().wsq_images, 1);
    cr_assert_lt(stream.size, 100);
    put_blank_wsq(&file, 3200, 2001, NULL);
    cr_assert_eq(round_trip().wsq_images, 1, "the room is for all images together");
    file.size = 0;
    put_blank_wsq(&file, 10000, 10000, NULL);
    cr_assert_eq(round_trip().wsq_images, 0);
}

/* Codes the file as an encoder would that knows no limits. */
static ridgez_buffer code_of_file(void)
{
    rdz_wsq_file parsed;
    ridgez_buffer code;
    cr_assert(!rdz_wsq_parse(file.data, file.size, &parsed));
    cr_assert(
        !rdz_wsq_encode_image(&parsed, rdz_wsq_model_at_level(RIDGEZ_LEVEL_FAST), NULL, &code));
    rdz_wsq_file_free(&parsed);
    return code;
}

/* Reads a list that has the file, and then so many repeats, each of the claimed size. */
static ridgez_status read_list(uint32_t repeats, uint32_t size)
{
    ridgez_buffer code = code_of_file();
    rdz_writer entries = {0};
    rdz_wsq_put_entry(&entries, &(wsq_list_entry){0, size, code.data, code.size});
    for (uint32_t i = 0; i < repeats; i++)
        rdz_wsq_put_entry(&entries, &(wsq_list_entry){.size = size});
    const uint32_t file_size = (1 + repeats) * size;
    ridgez_buffer_free(&stream);
    cr_assert(!rdz_wsq_make_list(&entries, 1 + repeats, rdz_wsq_model_at_level(RIDGEZ_LEVEL_FAST),
                                 file_size, &stream));
    ridgez_buffer_free(&code);
    rdz_writer_free(&entries);
    rdz_wsq_list list;
    return rdz_wsq_list_read(&(rdz_reader){.data = stream.data, .size = stream.size}, file_size,
                             &list);
}

Test(claims, a_list_is_refused_for_its_pixels_before_any_decoding)
{
    put_blank_wsq(&file, 2000, 2000, NULL);
    cr_assert_eq(read_list(1, (uint32_t)file.size), RIDGEZ_OK);
    cr_assert_eq(read_list(2, (uint32_t)file.size), RIDGEZ_ERROR_DAMAGED);
    file.size = 0;
    put_blank_wsq(&file, 10000, 10000, NULL);
    cr_assert_eq(read_list(0, (uint32_t)file.size), RIDGEZ_ERROR_DAMAGED);
}

Test(claims, a_list_is_refused_for_the_size_of_its_file)
{
    put_blank_wsq(&file, 20, 20, NULL);
    cr_assert_eq(read_list(0, 1 << 16), RIDGEZ_OK);
    cr_assert_eq(read_list(0, 1 << 20), RIDGEZ_ERROR_DAMAGED);
}

Test(claims, an_outline_may_not_be_far_larger_than_its_code)
{
    put_sample_wsq(&file, (sample_wsq){4, 4, .fill = 5000});
    ridgez_buffer code = code_of_file();
    const wsq_model *model = rdz_wsq_model_at_level(RIDGEZ_LEVEL_FAST);
    const ridgez_buffer room = {file.data, file.size};
    cr_assert_eq(rdz_wsq_decode_image(code.data, code.size, model, NULL, &room),
                 RIDGEZ_ERROR_DAMAGED);
    ridgez_buffer_free(&code);
    cr_assert_eq(round_trip().wsq_images, 0, "the proof must keep the encoder from writing it");
}

Test(claims, an_unknown_model_is_newer)
{
    enum {
        LIST_START = 15 /* after the header of a stream of bytes */
    };
    put_blank_wsq(&file, 20, 20, NULL);
    round_trip();
    stream.data[LIST_START] |= 64;
    cr_assert_eq(decode_with((ridgez_options){0}), RIDGEZ_ERROR_UNSUPPORTED);
}
