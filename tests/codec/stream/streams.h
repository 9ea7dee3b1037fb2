/* Shared by the tests of streams. */
#ifndef TEST_STREAMS_H
#define TEST_STREAMS_H

#include "lib/base/bitmap.h"
#include "tests/support/patterns.h"
#include "tools/common/load.h"
#include <ridgez.h>
#include <ridgez_types.h>

#include <criterion/criterion.h>
#include <stdio.h>

static inline ridgez_bitmap corpus_crop(const char *name, uint32_t left, uint32_t top,
                                        uint32_t width, uint32_t height)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/corpus/prints/%s.png", SOURCE_DIR, name);
    ridgez_image image;
    cr_assert(load_print(path, &(image_settings){0}, &image));
    ridgez_bitmap crop = crop_of(&image.bitmap, left, top, width, height);
    ridgez_image_free(&image);
    return crop;
}

static inline ridgez_bitmap corpus_print(const char *name)
{
    return corpus_crop(name, 0, 0, 288, 384);
}

static inline ridgez_buffer compressed(const ridgez_image *image, const ridgez_options *options)
{
    ridgez_buffer stream;
    cr_assert_eq(ridgez_compress(image, options, &stream), RIDGEZ_OK);
    return stream;
}

/* Asserts that the stream gives the image or nothing at all. */
static inline ridgez_status decoding(ridgez_buffer stream, const ridgez_options *options,
                                     const ridgez_image *image)
{
    ridgez_image decoded;
    ridgez_status status = ridgez_decompress(stream.data, stream.size, options, &decoded);
    cr_assert(status ? !decoded.bitmap.bits : ridgez_image_equal(image, &decoded));
    ridgez_image_free(&decoded);
    return status;
}

/* Returns the stream's size. */
static inline size_t round_trip(const ridgez_image *image, const ridgez_options *options)
{
    ridgez_buffer stream = compressed(image, options);
    size_t size = stream.size;
    cr_assert_eq(decoding(stream, options, image), RIDGEZ_OK);
    ridgez_buffer_free(&stream);
    return size;
}

/* The same for a bare bitmap, which it frees. */
static inline size_t size_of(ridgez_bitmap bitmap, ridgez_omap omap)
{
    size_t size = round_trip(&(ridgez_image){.bitmap = bitmap}, &(ridgez_options){.omap = omap});
    ridgez_bitmap_free(&bitmap);
    return size;
}

#endif
