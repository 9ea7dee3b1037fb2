/* Codes the alpha or the tints of a grey page.
 *
 * Alpha is coded as a page of its own. It is usually a mask, which the bi-level codec takes in a
 * few bytes. Tints are a smooth ramp, so each is predicted from the two before it. */
#include "codec/stream/parts.h"

#include "codec/coder/symbols.h"
#include "codec/stream/codecs.h"
#include "lib/base/bitmap.h"
#include "lib/base/bytes.h"
#include "lib/base/image.h"

#include <stdlib.h>

enum {
    MAX_TINTS_A_BYTE = 8 /* every number takes at least one bit of the code */
};

/* Alpha is coded alone, by a built-in model. */
static ridgez_options alpha_options(const ridgez_options *options)
{
    return (ridgez_options){
        .level = options->level, .cache = options->cache, .monitor = options->monitor};
}

static bool alpha_is_mask(const ridgez_image *page)
{
    const uint16_t *alpha = page->appearance.alpha;
    for (size_t i = 0; i < rdz_raster_pixels(&page->raster); i++)
        if (alpha[i] != 0 && alpha[i] != page->raster.maxval)
            return false;
    return true;
}

/* The mask has ink where the page is transparent. */
static ridgez_status make_mask(const ridgez_image *page, ridgez_bitmap *mask)
{
    const uint16_t *alpha = page->appearance.alpha;
    ridgez_status status = rdz_bitmap_create(mask, page->raster.width, page->raster.height);
    for (uint32_t y = 0; !status && y < mask->height; y++)
        for (uint32_t x = 0; x < mask->width; x++)
            rdz_bitmap_set(mask, x, y, *alpha++ == 0);
    return status;
}

static ridgez_status apply_mask(const ridgez_bitmap *mask, ridgez_image *page)
{
    uint16_t *alpha = calloc(rdz_raster_pixels(&page->raster), sizeof *alpha);
    if (!alpha)
        return RIDGEZ_ERROR_MEMORY;
    page->appearance.alpha = alpha;
    for (uint32_t y = 0; y < mask->height; y++)
        for (uint32_t x = 0; x < mask->width; x++)
            *alpha++ = ridgez_bitmap_get(mask, x, y) ? 0 : page->raster.maxval;
    return RIDGEZ_OK;
}

static ridgez_status encode_alpha(const ridgez_image *page, const ridgez_options *options,
                                  rdz_alpha_part *part, ridgez_buffer *code)
{
    ridgez_image plane = {.kind = RIDGEZ_KIND_GREY, .raster = page->raster};
    plane.raster.samples = page->appearance.alpha;
    if (alpha_is_mask(page)) {
        plane = (ridgez_image){.kind = RIDGEZ_KIND_BILEVEL};
        if (make_mask(page, &plane.bitmap))
            return RIDGEZ_ERROR_MEMORY;
    }
    const ridgez_options alone = alpha_options(options);
    const rdz_page_job job = {.options = &alone};
    part->checksum = rdz_page_checksum(&plane);
    ridgez_status status =
        rdz_payload_encode(rdz_codec_for(&plane), &plane, &job, &part->coding, code);
    ridgez_bitmap_free(&plane.bitmap);
    return status;
}

/* Decodes the plane, and adds its bits to those that the account has for the samples. */
static ridgez_status decode_plane(const rdz_coding *coding, const ridgez_options *options,
                                  ridgez_image *plane, rdz_account *account)
{
    const ridgez_options alone = alpha_options(options);
    rdz_page_job job = {.options = &alone};
    if (!account)
        return rdz_payload_decode(coding, &job, plane);
    size_t pixels = (size_t)rdz_page_pixels(plane);
    rdz_account own = {0};
    if (account->costs) {
        own.costs = calloc(pixels, sizeof *own.costs);
        if (!own.costs)
            return RIDGEZ_ERROR_MEMORY;
    }
    job.account = &own;
    ridgez_status status = rdz_payload_decode(coding, &job, plane);
    account->pixel_bits += own.pixel_bits + own.map_bits;
    for (size_t i = 0; own.costs && account->costs && i < pixels; i++)
        account->costs[i] += own.costs[i];
    free(own.costs);
    return status;
}

static ridgez_status decode_alpha(const rdz_alpha_part *part, const ridgez_options *options,
                                  ridgez_image *page, rdz_account *account)
{
    const ridgez_raster *raster = &page->raster;
    ridgez_image plane = {.kind = part->coding.codec->kind,
                          .bitmap = {raster->width, raster->height, NULL},
                          .raster = {raster->width, raster->height, raster->maxval, NULL}};
    ridgez_status status = decode_plane(&part->coding, options, &plane, account);
    if (!status && !rdz_checksum_matches(rdz_page_checksum(&plane), part->checksum))
        status = RIDGEZ_ERROR_DAMAGED;
    if (!status && plane.kind == RIDGEZ_KIND_BILEVEL)
        status = apply_mask(&plane.bitmap, page);
    else
        page->appearance.alpha = plane.raster.samples; /* the page now owns them */
    ridgez_bitmap_free(&plane.bitmap);
    return status;
}

/* Each channel is expected to go on rising as it did. False if a decoded number is out of range. */
static bool code_tints(rdz_coder *coder, uint16_t *tints, size_t size, uint16_t maxval)
{
    int32_t last[RDZ_CHANNELS] = {0};
    int32_t rise[RDZ_CHANNELS] = {0};
    for (size_t i = 0; i < size; i++) {
        size_t channel = i % RDZ_CHANNELS;
        int32_t expected = last[channel] + rise[channel];
        int32_t value = expected + rdz_code_signed(coder, tints[i] - expected, 0);
        if (value < 0 || value > maxval)
            return false;
        if (!coder->writer)
            tints[i] = (uint16_t)value;
        if (i >= RDZ_CHANNELS)
            rise[channel] = value - last[channel];
        last[channel] = value;
    }
    return rdz_coder_finish(coder);
}

static ridgez_status encode_tints(const ridgez_image *page, rdz_tints_part *part,
                                  ridgez_buffer *code)
{
    rdz_writer writer = {0};
    rdz_coder coder = rdz_encoder(&writer);
    code_tints(&coder, page->appearance.tints, rdz_tints_size(page), page->appearance.tint_maxval);
    ridgez_status status = rdz_writer_finish(&writer, code);
    *part = (rdz_tints_part){page->appearance.tint_maxval, code->data, code->size};
    return status;
}

static ridgez_status decode_tints(const rdz_tints_part *part, ridgez_image *page)
{
    size_t size = rdz_tints_size(page);
    if (size / MAX_TINTS_A_BYTE > part->code_size)
        return RIDGEZ_ERROR_DAMAGED;
    uint16_t *tints = calloc(size, sizeof *tints);
    if (!tints)
        return RIDGEZ_ERROR_MEMORY;
    page->appearance.tints = tints;
    page->appearance.tint_maxval = part->maxval;
    rdz_coder coder = rdz_decoder(part->code, part->code_size);
    return code_tints(&coder, tints, size, part->maxval) ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
}

ridgez_status rdz_appearance_encode(const ridgez_image *page, const ridgez_options *options,
                                    rdz_parts *parts, ridgez_buffer *code)
{
    *code = (ridgez_buffer){0};
    if (page->appearance.alpha)
        return encode_alpha(page, options, &parts->alpha, code);
    if (page->appearance.tints)
        return encode_tints(page, &parts->tints, code);
    return RIDGEZ_OK;
}

ridgez_status rdz_appearance_decode(const rdz_parts *parts, const ridgez_options *options,
                                    ridgez_image *page, rdz_account *account)
{
    if (parts->alpha.coding.payload)
        return decode_alpha(&parts->alpha, options, page, account);
    if (parts->tints.maxval)
        return decode_tints(&parts->tints, page);
    return RIDGEZ_OK;
}
