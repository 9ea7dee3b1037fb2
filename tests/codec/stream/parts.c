/* The parts of format version 3: when they are written, and how unknown and bad ones read. */
#include "codec/stream/header.h"
#include "tests/codec/stream/streams.h"

#include <zlib.h>

enum {
    EXTENSION = 15, /* where it starts, after a header with no optional fields */
    GREY_WITH_PARTS = 4 + 16
};

/* The status of a stream of one grey pixel, with these bytes as its parts. */
static ridgez_status with_parts(unsigned version, const char *parts, size_t size)
{
    uint16_t sample = 1;
    const ridgez_image page = {.kind = RIDGEZ_KIND_GREY, .raster = {1, 1, 1, &sample}};
    ridgez_buffer plain = compressed(&page, NULL);
    rdz_writer out = {0};
    rdz_put_bytes(&out, plain.data, EXTENSION);
    out.data[2] = (uint8_t)version;
    unsigned check = (plain.data[EXTENSION - 2] << 8 | plain.data[EXTENSION - 1]) + version - 2;
    out.size -= 2;
    rdz_put_uint(&out, (uint16_t)check, 2);
    rdz_put_bytes(&out, (uint8_t[]){GREY_WITH_PARTS, 0, 0, 1}, 4);
    rdz_put_bytes(&out, parts, size);
    rdz_put_uint(&out, (uint16_t)crc32_z(0, out.data + EXTENSION, out.size - EXTENSION), 2);
    rdz_put_uint(&out, plain.data[plain.size - 1], 1);
    ridgez_info info;
    ridgez_status status = ridgez_inspect(out.data, out.size, &info);
    rdz_writer_free(&out);
    ridgez_buffer_free(&plain);
    return status;
}

#define WITH_PARTS(version, bytes) with_parts(version, bytes, sizeof(bytes) - 1)
#define ALPHA "\2\0\6\0abcd\x80"
#define TINTS "\3\0\3\0\xff\x80"

Test(parts, an_unknown_one_is_newer)
{
    cr_assert_eq(WITH_PARTS(3, "\1" ALPHA), RIDGEZ_OK);
    cr_assert_eq(WITH_PARTS(3, "\1" TINTS), RIDGEZ_OK);
    cr_expect_eq(WITH_PARTS(3, "\2\x63\0\3xyz" ALPHA), RIDGEZ_ERROR_UNSUPPORTED, "type");
    cr_expect_eq(WITH_PARTS(3, "\1\2\7\0"), RIDGEZ_ERROR_UNSUPPORTED, "codec");
    cr_expect_eq(WITH_PARTS(3, "\1\2\0\6\x63wxyz\x80"), RIDGEZ_ERROR_UNSUPPORTED, "model");
}

Test(parts, a_bad_one_is_damage)
{
    cr_expect_eq(WITH_PARTS(2, "\1" ALPHA), RIDGEZ_ERROR_DAMAGED, "in version 2");
    cr_expect_eq(WITH_PARTS(3, "\0"), RIDGEZ_ERROR_DAMAGED, "none");
    cr_expect_eq(WITH_PARTS(3, "\2" ALPHA ALPHA), RIDGEZ_ERROR_DAMAGED, "twice");
    cr_expect_eq(WITH_PARTS(3, "\2" ALPHA TINTS), RIDGEZ_ERROR_DAMAGED, "both");
    cr_expect_eq(WITH_PARTS(3, "\1\1\0\3\0\0\x40"), RIDGEZ_ERROR_DAMAGED, "on a grey page");
    cr_expect_eq(WITH_PARTS(3, "\1\x63\0\x7f"), RIDGEZ_ERROR_DAMAGED, "too long");
}

static unsigned version_of(const ridgez_image *image)
{
    ridgez_buffer stream = compressed(image, NULL);
    unsigned version = stream.data[2];
    cr_assert_eq(decoding(stream, NULL, image), RIDGEZ_OK);
    ridgez_buffer_free(&stream);
    return version;
}

/* Release 0.2.0 calls a stream newer only if its first header says so. */
Test(parts, any_page_that_has_one_makes_the_first_header_version_3)
{
    uint16_t samples[] = {1, 2, 3}, alpha[] = {0, 9, 9};
    ridgez_image second = {.kind = RIDGEZ_KIND_GREY, .raster = {3, 1, 9, samples}};
    ridgez_image first = second;
    first.next = &second;
    cr_assert_eq(version_of(&first), 2);
    second.appearance.alpha = alpha;
    cr_assert_eq(version_of(&first), 3);
}

Test(parts, every_wrong_bit_is_found)
{
    uint16_t samples[] = {0, 1, 2}, alpha[] = {0, 1, 2};
    uint16_t tints[] = {0, 0, 9, 99, 40, 50, 60, 99, 90, 95, 99, 99};
    ridgez_image second = {.kind = RIDGEZ_KIND_GREY, .raster = {3, 1, 2, samples}};
    ridgez_image first = second;
    first.appearance.alpha = alpha;
    first.next = &second;
    second.appearance = (ridgez_appearance){.tints = tints, .tint_maxval = 99};
    ridgez_buffer stream = compressed(&first, NULL);
    for (size_t bit = 0; bit < 8 * stream.size; bit++) {
        stream.data[bit / 8] ^= 1U << bit % 8;
        cr_assert_neq(decoding(stream, NULL, &first), RIDGEZ_OK, "bit %zu", bit);
        stream.data[bit / 8] ^= 1U << bit % 8;
    }
    ridgez_buffer_free(&stream);
}
