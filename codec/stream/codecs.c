/* The table of the kinds of pixels. */
#include "codec/stream/codecs.h"

#include "codec/bilevel/bilevel.h"
#include "codec/bilevel/model/builtin.h"
#include "codec/grey/grey.h"
#include "lib/base/bitmap.h"
#include "lib/base/image.h"

#include <stdlib.h>
#include <zlib.h>

static ridgez_status bilevel_allocate(ridgez_image *page)
{
    return rdz_bitmap_create(&page->bitmap, page->bitmap.width, page->bitmap.height);
}

static uint32_t bilevel_checksum(const ridgez_image *page)
{
    return rdz_bitmap_checksum(&page->bitmap);
}

static ridgez_status bilevel_encode(const ridgez_image *page, const ridgez_options *options,
                                    const rdz_warp *warp, rdz_coding *coding,
                                    ridgez_buffer *payload)
{
    return rdz_bilevel_encode(&page->bitmap, options, warp, coding, payload);
}

static ridgez_status bilevel_decode(const rdz_coding *coding, const ridgez_options *options,
                                    ridgez_image *page, rdz_account *account)
{
    return rdz_bilevel_decode(coding, options, &page->bitmap, account);
}

static ridgez_status grey_allocate(ridgez_image *page)
{
    page->raster.samples = calloc((size_t)rdz_page_pixels(page), sizeof *page->raster.samples);
    return page->raster.samples ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

/* Takes each word high byte first. */
static uLong crc_of_words(uLong crc, const uint16_t *words, size_t count)
{
    enum {
        BATCH = 2048
    };
    uint8_t bytes[2 * BATCH];
    for (size_t done = 0; done < count; done += BATCH) {
        size_t batch = count - done < BATCH ? count - done : BATCH;
        for (size_t i = 0; i < batch; i++) {
            bytes[2 * i] = (uint8_t)(words[done + i] >> 8);
            bytes[2 * i + 1] = (uint8_t)words[done + i];
        }
        crc = crc32_z(crc, bytes, 2 * batch);
    }
    return crc;
}

uint32_t rdz_raster_checksum(const ridgez_raster *raster)
{
    const uint16_t shape[] = {(uint16_t)raster->width, (uint16_t)raster->height, raster->maxval};
    return (uint32_t)crc_of_words(crc_of_words(0, shape, 3), raster->samples,
                                  (size_t)raster->width * raster->height);
}

static uint32_t grey_checksum(const ridgez_image *page)
{
    return rdz_raster_checksum(&page->raster);
}

static ridgez_status grey_encode(const ridgez_image *page, const ridgez_options *options,
                                 const rdz_warp *warp, rdz_coding *coding, ridgez_buffer *payload)
{
    return rdz_grey_encode(&page->raster, options, warp, coding, payload);
}

static ridgez_status grey_decode(const rdz_coding *coding, const ridgez_options *options,
                                 ridgez_image *page, rdz_account *account)
{
    return rdz_grey_decode(coding, options, &page->raster, account);
}

static const rdz_kind kinds[] = {
    [RIDGEZ_KIND_BILEVEL] = {rdz_pixels_valid, bilevel_allocate, bilevel_checksum, rdz_model_name,
                             bilevel_encode, bilevel_decode},
    [RIDGEZ_KIND_GREY] = {rdz_pixels_valid, grey_allocate, grey_checksum, rdz_grey_model_name,
                          grey_encode, grey_decode},
};

const rdz_kind *rdz_kind_of(const ridgez_image *page)
{
    return (size_t)page->kind < sizeof kinds / sizeof *kinds ? &kinds[page->kind] : NULL;
}
