/* Chooses the model for a bi-level page, and encodes its pixels. */
#include "codec/bilevel/bilevel.h"
#include "codec/bilevel/model/builtin.h"
#include "codec/bilevel/model/cache.h"
#include "codec/bilevel/search.h"
#include "codec/bilevel/stored.h"
#include "lib/base/bitmap.h"
#include "lib/base/bytes.h"

#include <string.h>

/* An elastic field leaves the search nothing to find but chance matches. */
static int32_t deform_radius(const ridgez_options *options, const rdz_warp *warp)
{
    if (options->deform)
        return options->deform == RIDGEZ_DEFORM_NONE ? 0 : options->deform;
    return warp->order[0] ? 0 : 2;
}

static const ridgez_model *model_file(const ridgez_options *options, bool channel)
{
    if (options->model && ridgez_model_is_channel(options->model) == channel)
        return options->model;
    return ridgez_model_is_channel(options->second_model) == channel ? options->second_model : NULL;
}

static ridgez_status choose_model(const ridgez_options *options, rdz_coding *coding,
                                  rdz_engine *own, const rdz_engine **engine)
{
    const ridgez_model *model = model_file(options, coding->conditional);
    if (model) {
        *engine = model->engine;
        coding->model = RDZ_MODEL_FILE;
        coding->model_checksum = model->checksum;
        return RIDGEZ_OK;
    }
    coding->model = rdz_model_of_level(options->level);
    return rdz_builtin_engine(options->cache, coding->model, coding->conditional, own, engine);
}

/* The built-in models are told the local texture, and gain too little from a map for a sample to
 * show when. */
static ridgez_omap map_mode(const ridgez_options *options, const rdz_coding *coding)
{
    bool built_in = coding->model != RDZ_MODEL_FILE;
    return options->omap == RIDGEZ_OMAP_AUTO && built_in ? RIDGEZ_OMAP_NONE : options->omap;
}

static bool is_copy(const ridgez_bitmap *bitmap, const ridgez_options *options,
                    const rdz_warp *warp)
{
    return warp && !model_file(options, true) &&
           memcmp(warp, &RDZ_IDENTITY_WARP, sizeof *warp) == 0 &&
           rdz_bitmap_equal(bitmap, options->given);
}

static ridgez_status encode_copy(rdz_coding *coding, ridgez_buffer *payload)
{
    rdz_writer writer = {0};
    coding->model = RDZ_MODEL_STORED;
    rdz_put_uint(&writer, RDZ_COPY_PAYLOAD, 1);
    return rdz_writer_finish(&writer, payload);
}

static ridgez_status encode_pixels(const ridgez_bitmap *bitmap, const ridgez_options *options,
                                   const rdz_warp *warp, rdz_coding *coding, ridgez_buffer *payload)
{
    rdz_engine own = {0};
    rdz_setup setup = {
        .given = warp ? options->given : NULL, .monitor = options->monitor, .revised = true};
    rdz_plan plan = {0};
    if (warp) {
        plan.warp = *warp;
        plan.deform = deform_radius(options, warp);
    }
    ridgez_status status = choose_model(options, coding, &own, &setup.engine);
    if (!status)
        status = rdz_search_payload(&setup, bitmap, map_mode(options, coding), &plan, payload);
    rdz_engine_free(&own);
    if (status || warp || payload->size <= rdz_stored_size(bitmap))
        return status;
    ridgez_buffer_free(payload);
    coding->model = RDZ_MODEL_STORED;
    return rdz_stored_encode(bitmap, payload);
}

ridgez_status rdz_bilevel_encode(const ridgez_bitmap *bitmap, const ridgez_options *options,
                                 const rdz_warp *warp, rdz_coding *coding, ridgez_buffer *payload)
{
    *coding = (rdz_coding){.conditional = warp,
                           .reference_checksum = warp ? rdz_bitmap_checksum(options->given) : 0};
    return is_copy(bitmap, options, warp) ? encode_copy(coding, payload)
                                          : encode_pixels(bitmap, options, warp, coding, payload);
}
