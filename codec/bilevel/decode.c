/* Finds the model that a bi-level page names, and decodes its pixels. */
#include "codec/bilevel/bilevel.h"
#include "codec/bilevel/model/builtin.h"
#include "codec/bilevel/model/cache.h"
#include "codec/bilevel/payload.h"
#include "codec/bilevel/stored.h"
#include "lib/base/bitmap.h"
#include "lib/base/checksum.h"

static ridgez_status find_model_file(const rdz_coding *coding, const ridgez_options *options,
                                     const rdz_engine **engine)
{
    const ridgez_model *const models[] = {options->model, options->second_model};
    ridgez_status status = RIDGEZ_ERROR_NEED_MODEL;
    for (size_t i = 0; i < 2; i++) {
        if (!models[i])
            continue;
        if (rdz_checksum_matches(models[i]->checksum, coding->model_checksum)) {
            *engine = models[i]->engine;
            return ridgez_model_is_channel(models[i]) == coding->conditional ? RIDGEZ_OK
                                                                             : RIDGEZ_ERROR_DAMAGED;
        }
        status = RIDGEZ_ERROR_WRONG_MODEL;
    }
    return status;
}

static ridgez_status check_reference(const rdz_coding *coding, const ridgez_bitmap *given)
{
    if (!given)
        return RIDGEZ_ERROR_NEED_REFERENCE;
    if (!rdz_bitmap_valid(given))
        return RIDGEZ_ERROR_ARGUMENT;
    return rdz_checksum_matches(rdz_bitmap_checksum(given), coding->reference_checksum)
               ? RIDGEZ_OK
               : RIDGEZ_ERROR_WRONG_REFERENCE;
}

/* A model file has one number, so the stream's version says how it is run. */
static bool is_revised(const rdz_coding *coding)
{
    return coding->model == RDZ_MODEL_FILE ? coding->version > 1 : coding->model >= RDZ_MODEL_FAST;
}

static ridgez_status decode_modelled(const rdz_coding *coding, const ridgez_options *options,
                                     ridgez_bitmap *bitmap, rdz_account *account)
{
    rdz_engine own = {0};
    rdz_setup setup = {.given = coding->conditional ? options->given : NULL,
                       .monitor = options->monitor,
                       .revised = is_revised(coding)};
    ridgez_status status = coding->model == RDZ_MODEL_FILE
                               ? find_model_file(coding, options, &setup.engine)
                               : rdz_builtin_engine(options->cache, coding->model,
                                                    coding->conditional, &own, &setup.engine);
    if (!status && coding->conditional)
        status = check_reference(coding, options->given);
    if (!status)
        status = rdz_payload_decode(&setup, coding->payload, coding->payload_size, bitmap, account);
    rdz_engine_free(&own);
    return status;
}

static ridgez_status decode_copy(const rdz_coding *coding, const ridgez_bitmap *given,
                                 ridgez_bitmap *bitmap)
{
    ridgez_status status = check_reference(coding, given);
    if (status)
        return status;
    if (coding->payload_size != 1 || *coding->payload != RDZ_COPY_PAYLOAD ||
        given->width != bitmap->width || given->height != bitmap->height)
        return RIDGEZ_ERROR_DAMAGED;
    ridgez_bitmap_free(bitmap);
    return rdz_bitmap_copy(bitmap, given);
}

static ridgez_status decode_stored(const rdz_coding *coding, const ridgez_options *options,
                                   ridgez_bitmap *bitmap, rdz_account *account)
{
    float cost = coding->conditional ? 0 : 1;
    if (account) {
        account->pixel_bits = cost * (double)rdz_bitmap_pixels(bitmap);
        for (size_t i = 0; account->costs && i < rdz_bitmap_pixels(bitmap); i++)
            account->costs[i] = cost;
    }
    return coding->conditional ? decode_copy(coding, options->given, bitmap)
                               : rdz_stored_decode(coding->payload, coding->payload_size, bitmap);
}

ridgez_status rdz_bilevel_decode(const rdz_coding *coding, const ridgez_options *options,
                                 ridgez_bitmap *bitmap, rdz_account *account)
{
    return coding->model == RDZ_MODEL_STORED ? decode_stored(coding, options, bitmap, account)
                                             : decode_modelled(coding, options, bitmap, account);
}
