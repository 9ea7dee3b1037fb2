/* Chooses between a model, raw samples and a copy for a grey page, and checks the other print. */
#include "codec/grey/curves.h"
#include "codec/grey/grey.h"
#include "codec/grey/network.h"
#include "codec/grey/payload.h"
#include "codec/stream/codecs.h"
#include "lib/base/checksum.h"

#include <string.h>

/* The format fixes these. */
enum {
    MODEL_STORED = 0, /* raw samples or, on a conditional page, a copy of the other print */
    FIRST_MODEL = 16, /* the designs follow in their order */
    COPY_PAYLOAD = 0
};

const char *rdz_grey_model_name(unsigned model)
{
    static const char *const names[RDZ_GREY_DESIGNS] = {"fast", "default", "best"};
    if (model == MODEL_STORED)
        return "stored";
    return model - FIRST_MODEL < RDZ_GREY_DESIGNS ? names[model - FIRST_MODEL] : NULL;
}

static size_t pixels_of(const ridgez_raster *raster)
{
    return (size_t)raster->width * raster->height;
}

static bool same_shape(const ridgez_raster *a, const ridgez_raster *b)
{
    return a->width == b->width && a->height == b->height && a->maxval == b->maxval;
}

static uint64_t raw_size(const ridgez_raster *raster)
{
    return ((uint64_t)pixels_of(raster) * (unsigned)grey_bit_length(raster->maxval) + 7) / 8;
}

/* As many bits each as maxval has, high bits first. */
static void put_raw(rdz_writer *writer, const ridgez_raster *raster)
{
    const int depth = grey_bit_length(raster->maxval);
    uint32_t waiting = 0;
    int count = 0;
    for (size_t i = 0; i < pixels_of(raster); i++) {
        waiting = waiting << depth | raster->samples[i];
        for (count += depth; count >= 8; count -= 8)
            rdz_put_uint(writer, (uint8_t)(waiting >> (count - 8)), 1);
    }
    if (count)
        rdz_put_uint(writer, (uint8_t)(waiting << (8 - count)), 1);
}

static ridgez_status get_raw(const rdz_coding *coding, ridgez_raster *raster)
{
    const int depth = grey_bit_length(raster->maxval);
    const uint8_t *next = coding->payload;
    uint32_t waiting = 0;
    int count = 0;
    if (coding->payload_size != raw_size(raster))
        return RIDGEZ_ERROR_DAMAGED;
    for (size_t i = 0; i < pixels_of(raster); i++) {
        for (; count < depth; count += 8)
            waiting = waiting << 8 | *next++;
        count -= depth;
        raster->samples[i] = (uint16_t)(waiting >> count);
        waiting &= (1U << count) - 1;
        if (raster->samples[i] > raster->maxval)
            return RIDGEZ_ERROR_DAMAGED;
    }
    return waiting ? RIDGEZ_ERROR_DAMAGED : RIDGEZ_OK;
}

static bool is_copy(const ridgez_raster *raster, const ridgez_raster *given, const rdz_warp *warp)
{
    return memcmp(warp, &RDZ_IDENTITY_WARP, sizeof *warp) == 0 && same_shape(raster, given) &&
           memcmp(raster->samples, given->samples, pixels_of(raster) * sizeof(uint16_t)) == 0;
}

static unsigned design_of_level(ridgez_level level)
{
    return level == RIDGEZ_LEVEL_FAST   ? RDZ_GREY_FAST
           : level == RIDGEZ_LEVEL_BEST ? RDZ_GREY_BEST
                                        : RDZ_GREY_DEFAULT;
}

ridgez_status rdz_grey_encode(const ridgez_raster *raster, const ridgez_options *options,
                              const rdz_warp *warp, rdz_coding *coding, ridgez_buffer *payload)
{
    const ridgez_image *given = options->given_page;
    *payload = (ridgez_buffer){0};
    *coding = (rdz_coding){.model = MODEL_STORED, .conditional = warp};
    if (warp && (!given || given->kind != RIDGEZ_KIND_GREY))
        return RIDGEZ_ERROR_ARGUMENT;
    if (warp)
        coding->reference_checksum = rdz_raster_checksum(&given->raster);
    ridgez_status status = RIDGEZ_OK;
    rdz_writer writer = {0};
    if (warp && is_copy(raster, &given->raster, warp)) {
        rdz_put_uint(&writer, COPY_PAYLOAD, 1);
    } else {
        rdz_coder coder = rdz_encoder(&writer);
        rdz_warp coded = warp ? *warp : RDZ_IDENTITY_WARP;
        unsigned design = design_of_level(options->level);
        coding->model = FIRST_MODEL + design;
        status = rdz_grey_code_payload(&coder, design, rdz_grey_builtin_weights(design), options,
                                       warp ? &coded : NULL, raster, NULL);
    }
    if (!status && !warp && writer.size >= raw_size(raster)) {
        coding->model = MODEL_STORED;
        writer.size = 0;
        put_raw(&writer, raster);
    }
    if (!status)
        status = rdz_writer_finish(&writer, payload);
    rdz_writer_free(&writer);
    return status;
}

ridgez_status rdz_grey_try_weights(const ridgez_raster *raster, unsigned design,
                                   const uint8_t *weights, size_t *size)
{
    rdz_writer writer = {0};
    rdz_coder coder = rdz_encoder(&writer);
    ridgez_status status =
        rdz_grey_code_payload(&coder, design, weights, &(ridgez_options){0}, NULL, raster, NULL);
    *size = writer.size;
    rdz_writer_free(&writer);
    return status;
}

static ridgez_status check_reference(const rdz_coding *coding, const ridgez_options *options)
{
    const ridgez_image *given = options->given_page;
    if (!given)
        return options->given ? RIDGEZ_ERROR_WRONG_REFERENCE : RIDGEZ_ERROR_NEED_REFERENCE;
    if (given->kind != RIDGEZ_KIND_GREY)
        return RIDGEZ_ERROR_WRONG_REFERENCE;
    if (!given->raster.maxval || !rdz_kind_of(given)->valid(given))
        return RIDGEZ_ERROR_ARGUMENT;
    return rdz_checksum_matches(rdz_raster_checksum(&given->raster), coding->reference_checksum)
               ? RIDGEZ_OK
               : RIDGEZ_ERROR_WRONG_REFERENCE;
}

static ridgez_status decode_stored(const rdz_coding *coding, const ridgez_options *options,
                                   ridgez_raster *raster, rdz_account *account)
{
    float cost = coding->conditional ? 0 : (float)grey_bit_length(raster->maxval);
    if (account) {
        account->pixel_bits = cost * (double)pixels_of(raster);
        for (size_t i = 0; account->costs && i < pixels_of(raster); i++)
            account->costs[i] = cost;
    }
    if (!coding->conditional)
        return get_raw(coding, raster);
    const ridgez_raster *given = &options->given_page->raster;
    if (coding->payload_size != 1 || *coding->payload != COPY_PAYLOAD || !same_shape(raster, given))
        return RIDGEZ_ERROR_DAMAGED;
    memcpy(raster->samples, given->samples, pixels_of(raster) * sizeof *raster->samples);
    return RIDGEZ_OK;
}

ridgez_status rdz_grey_decode(const rdz_coding *coding, const ridgez_options *options,
                              ridgez_raster *raster, rdz_account *account)
{
    if (!rdz_grey_model_name(coding->model))
        return RIDGEZ_ERROR_UNSUPPORTED;
    ridgez_status status = coding->conditional ? check_reference(coding, options) : RIDGEZ_OK;
    if (status)
        return status;
    if (coding->model == MODEL_STORED)
        return decode_stored(coding, options, raster, account);
    rdz_coder coder = rdz_decoder(coding->payload, coding->payload_size);
    rdz_warp warp = {0};
    unsigned design = coding->model - FIRST_MODEL;
    return rdz_grey_code_payload(&coder, design, rdz_grey_builtin_weights(design), options,
                                 coding->conditional ? &warp : NULL, raster, account);
}
