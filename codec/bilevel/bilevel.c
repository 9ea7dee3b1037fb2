/* The entry to the bi-level codec: it finds the model of a page, and runs it. */
#include "codec/bilevel/bilevel.h"

#include "codec/bilevel/model/builtin.h"
#include "codec/bilevel/model/cache.h"
#include "codec/bilevel/search.h"
#include "lib/base/checksum.h"

/* The caller's model file for a plain or a conditional page, or NULL. */
static const ridgez_model *model_file(const ridgez_options *options, bool channel)
{
    if (options->model && ridgez_model_is_channel(options->model) == channel)
        return options->model;
    return ridgez_model_is_channel(options->second_model) == channel ? options->second_model : NULL;
}

static void choose_model(const ridgez_options *options, rdz_coding *coding)
{
    const ridgez_model *model = model_file(options, coding->conditional);
    coding->model = model ? RDZ_MODEL_FILE : rdz_model_of_level(options->level);
    coding->model_checksum = model ? model->checksum : 0;
}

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

/* Fills all of the setup but `revised`. The engine may be `own`, which the caller frees. */
static ridgez_status set_up(const rdz_coding *coding, const rdz_page_job *job, rdz_engine *own,
                            rdz_setup *setup)
{
    const ridgez_options *options = job->options;
    setup->given = coding->conditional ? &job->reference->bitmap : NULL;
    setup->monitor = options->monitor;
    if (coding->model == RDZ_MODEL_FILE)
        return find_model_file(coding, options, &setup->engine);
    return rdz_builtin_engine(options->cache, coding->model, coding->conditional, own,
                              &setup->engine);
}

/* An elastic field leaves the search nothing to find but chance matches. */
static int32_t deform_radius(const ridgez_options *options, const rdz_warp *warp)
{
    if (options->deform)
        return options->deform == RIDGEZ_DEFORM_NONE ? 0 : options->deform;
    return warp->order[0] ? 0 : 2;
}

/* The built-in models are told the local texture, and gain too little from a map for a sample to
 * show when. */
static ridgez_omap map_mode(const ridgez_options *options, const rdz_coding *coding)
{
    bool built_in = coding->model != RDZ_MODEL_FILE;
    return options->omap == RIDGEZ_OMAP_AUTO && built_in ? RIDGEZ_OMAP_NONE : options->omap;
}

static ridgez_status encode(const ridgez_image *page, const rdz_page_job *job,
                            const rdz_coding *coding, ridgez_buffer *payload)
{
    rdz_plan plan = {0};
    if (job->warp) {
        plan.warp = *job->warp;
        plan.deform = deform_radius(job->options, job->warp);
    }
    rdz_engine own = {0};
    rdz_setup setup = {.revised = true};
    ridgez_status status = set_up(coding, job, &own, &setup);
    if (!status)
        status = rdz_search_payload(&setup, &page->bitmap, map_mode(job->options, coding), &plan,
                                    payload);
    rdz_engine_free(&own);
    return status;
}

/* A model file has one number, so the stream's version says how it is run. */
static bool is_revised(const rdz_coding *coding)
{
    return coding->model == RDZ_MODEL_FILE ? coding->version > 1 : coding->model >= RDZ_MODEL_FAST;
}

static ridgez_status decode(const rdz_coding *coding, const rdz_page_job *job, ridgez_image *page)
{
    rdz_engine own = {0};
    rdz_setup setup = {.revised = is_revised(coding)};
    ridgez_status status = set_up(coding, job, &own, &setup);
    if (!status)
        status = rdz_payload_decode(&setup, coding->payload, coding->payload_size, &page->bitmap,
                                    job->account);
    rdz_engine_free(&own);
    return status;
}

const rdz_codec rdz_bilevel_codec = {.kind = RIDGEZ_KIND_BILEVEL,
                                     .takes_model_files = true,
                                     .level_of = rdz_builtin_level,
                                     .choose_model = choose_model,
                                     .encode = encode,
                                     .decode = decode};
