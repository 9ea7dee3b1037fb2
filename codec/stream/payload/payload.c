/* The two payloads that need no model, and the choice among all three. */
#include "codec/stream/payload/payload.h"

#include "codec/stream/payload/bands.h"
#include "lib/base/bitmap.h"
#include "lib/base/bytes.h"
#include "lib/base/image.h"

#include <string.h>

enum {
    COPY_PAYLOAD = 0 /* the one byte of a copy, since no payload may be empty */
};

bool rdz_model_is_known(const rdz_coding *coding)
{
    if (coding->model == RDZ_MODEL_STORED)
        return true;
    if (coding->model == RDZ_MODEL_FILE)
        return coding->codec->takes_model_files;
    ridgez_level level;
    return coding->codec->level_of(coding->model, &level);
}

/* Raw samples are packed in raster order, high bit first, with no padding between rows. */

static unsigned raw_depth(const ridgez_image *page)
{
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        return 1;
    unsigned depth = 0;
    while (page->raster.maxval >> depth)
        depth++;
    return depth;
}

static uint64_t raw_size(const ridgez_image *page)
{
    return (rdz_page_pixels(page) * raw_depth(page) + 7) / 8;
}

static uint32_t get_sample(const ridgez_image *page, uint32_t x, uint32_t y)
{
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        return ridgez_bitmap_get(&page->bitmap, x, y);
    return page->raster.samples[(size_t)y * page->raster.width + x];
}

/* False if the sample is over the page's maxval. */
static bool set_sample(ridgez_image *page, uint32_t x, uint32_t y, uint32_t sample)
{
    if (page->kind == RIDGEZ_KIND_BILEVEL) {
        rdz_bitmap_set(&page->bitmap, x, y, sample);
        return true;
    }
    page->raster.samples[(size_t)y * page->raster.width + x] = (uint16_t)sample;
    return sample <= page->raster.maxval;
}

static ridgez_status encode_raw(const ridgez_image *page, ridgez_buffer *payload)
{
    const unsigned depth = raw_depth(page);
    rdz_writer writer = {0};
    uint32_t pending = 0; /* its low bits are not written yet */
    unsigned pending_bits = 0;
    for (uint32_t y = 0; y < ridgez_image_height(page); y++) {
        for (uint32_t x = 0; x < ridgez_image_width(page); x++) {
            pending = pending << depth | get_sample(page, x, y);
            pending_bits += depth;
            while (pending_bits >= 8) {
                pending_bits -= 8;
                rdz_put_uint(&writer, (uint8_t)(pending >> pending_bits), 1);
            }
        }
    }
    if (pending_bits)
        rdz_put_uint(&writer, (uint8_t)(pending << (8 - pending_bits)), 1);
    return rdz_writer_finish(&writer, payload);
}

static ridgez_status decode_raw(const rdz_coding *coding, ridgez_image *page)
{
    if (coding->payload_size != raw_size(page))
        return RIDGEZ_ERROR_DAMAGED;
    const unsigned depth = raw_depth(page);
    const uint8_t *next = coding->payload;
    uint32_t pending = 0; /* the bits that are read and not used yet */
    unsigned pending_bits = 0;
    for (uint32_t y = 0; y < ridgez_image_height(page); y++) {
        for (uint32_t x = 0; x < ridgez_image_width(page); x++) {
            for (; pending_bits < depth; pending_bits += 8)
                pending = pending << 8 | *next++;
            pending_bits -= depth;
            if (!set_sample(page, x, y, pending >> pending_bits))
                return RIDGEZ_ERROR_DAMAGED;
            pending &= (1U << pending_bits) - 1;
        }
    }
    /* The format ignores a bi-level page's spare bits, and wants a grey page's to be 0. */
    if (pending && page->kind != RIDGEZ_KIND_BILEVEL)
        return RIDGEZ_ERROR_DAMAGED;
    return RIDGEZ_OK;
}

/* On a tie, a grey page is stored raw and a bi-level one is not. Either would decode, but a change
 * would change the bytes that an image gives. */
static bool raw_wins(const ridgez_image *page, size_t coded_size)
{
    if (coded_size == raw_size(page))
        return page->kind != RIDGEZ_KIND_BILEVEL;
    return coded_size > raw_size(page);
}

/* A payload holds a page's samples, and not its alpha or tints. */
static ridgez_image samples_of(const ridgez_image *page)
{
    return (ridgez_image){.kind = page->kind, .bitmap = page->bitmap, .raster = page->raster};
}

/* A model file is always run, since a caller who names one wants its figures. */
static bool is_copy(const ridgez_image *page, const rdz_page_job *job, const rdz_coding *coding)
{
    if (!job->warp || coding->model == RDZ_MODEL_FILE)
        return false;
    if (memcmp(job->warp, &RDZ_IDENTITY_WARP, sizeof *job->warp) != 0)
        return false;
    const ridgez_image own = samples_of(page);
    const ridgez_image reference = samples_of(job->reference);
    return ridgez_same_pixels(&own, &reference);
}

static ridgez_status decode_copy(const rdz_coding *coding, const ridgez_image *reference,
                                 ridgez_image *page)
{
    if (coding->payload_size != 1 || *coding->payload != COPY_PAYLOAD)
        return RIDGEZ_ERROR_DAMAGED;
    if (ridgez_image_width(page) != ridgez_image_width(reference) ||
        ridgez_image_height(page) != ridgez_image_height(reference))
        return RIDGEZ_ERROR_DAMAGED;
    if (page->kind == RIDGEZ_KIND_GREY && page->raster.maxval != reference->raster.maxval)
        return RIDGEZ_ERROR_DAMAGED;
    const ridgez_image samples = samples_of(reference);
    return rdz_copy_pixels(page, &samples);
}

static bool is_in_bands(const rdz_page_job *job)
{
    return job->bands && job->bands->count > 1;
}

static ridgez_status choose_and_encode(const ridgez_image *page, const rdz_page_job *job,
                                       rdz_coding *coding, ridgez_buffer *payload)
{
    if (is_copy(page, job, coding)) {
        coding->model = RDZ_MODEL_STORED;
        return rdz_buffer_copy(payload, &(uint8_t){COPY_PAYLOAD}, 1);
    }
    ridgez_status status = is_in_bands(job) ? rdz_bands_encode(page, job, coding, payload)
                                            : coding->codec->encode(page, job, coding, payload);
    /* On a conditional page the stored model means a copy, so raw samples are no choice there. */
    if (status || coding->conditional || !raw_wins(page, payload->size))
        return status;
    ridgez_buffer_free(payload);
    coding->model = RDZ_MODEL_STORED;
    return encode_raw(page, payload);
}

ridgez_status rdz_payload_encode(const rdz_codec *codec, const ridgez_image *page,
                                 const rdz_page_job *job, rdz_coding *coding,
                                 ridgez_buffer *payload)
{
    *payload = (ridgez_buffer){0};
    *coding = (rdz_coding){.codec = codec, .conditional = job->warp != NULL};
    if (coding->conditional) {
        if (!job->reference || job->reference->kind != codec->kind)
            return RIDGEZ_ERROR_ARGUMENT;
        coding->reference_checksum = rdz_page_checksum(job->reference);
    }
    codec->choose_model(job->options, coding);
    ridgez_status status = choose_and_encode(page, job, coding, payload);
    coding->payload = payload->data;
    coding->payload_size = payload->size;
    return status;
}

static ridgez_status check_reference(const rdz_coding *coding, const ridgez_image *reference)
{
    if (!reference)
        return RIDGEZ_ERROR_NEED_REFERENCE;
    if (reference->kind != coding->codec->kind)
        return RIDGEZ_ERROR_WRONG_REFERENCE;
    if (!rdz_pixels_valid(reference))
        return RIDGEZ_ERROR_ARGUMENT;
    if (!rdz_checksum_matches(rdz_page_checksum(reference), coding->reference_checksum))
        return RIDGEZ_ERROR_WRONG_REFERENCE;
    return RIDGEZ_OK;
}

static void account_evenly(rdz_account *account, const ridgez_image *page, unsigned bits_a_pixel)
{
    if (!account)
        return;
    account->pixel_bits = (double)(bits_a_pixel * rdz_page_pixels(page));
    for (size_t i = 0; account->costs && i < rdz_page_pixels(page); i++)
        account->costs[i] = (float)bits_a_pixel;
}

ridgez_status rdz_payload_decode(const rdz_coding *coding, const rdz_page_job *job,
                                 ridgez_image *page)
{
    if (!rdz_model_is_known(coding))
        return RIDGEZ_ERROR_UNSUPPORTED;
    if (coding->conditional) {
        ridgez_status status = check_reference(coding, job->reference);
        if (status)
            return status;
    }
    if (coding->conditional && coding->model == RDZ_MODEL_STORED) {
        account_evenly(job->account, page, 0);
        return decode_copy(coding, job->reference, page);
    }
    ridgez_status status = rdz_page_allocate(page);
    if (status)
        return status;
    if (is_in_bands(job))
        return rdz_bands_decode(coding, job, page);
    if (coding->model != RDZ_MODEL_STORED)
        return coding->codec->decode(coding, job, page);
    account_evenly(job->account, page, raw_depth(page));
    return decode_raw(coding, page);
}
