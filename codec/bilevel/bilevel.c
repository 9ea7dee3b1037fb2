/* The entry to the bi-level codec: it finds the model of a page, and runs it. */
#include "codec/bilevel/bilevel.h"

#include "codec/bilevel/model/builtin.h"
#include "codec/bilevel/payload.h"
#include "lib/base/bytes.h"

enum {
    MODEL_FILES = 2, /* that the options can name */
    USUAL_DEFORM = 2 /* pixels that the deformation search reaches, unless the options say */
};

static rdz_bilevel_syntax *const syntaxes[] = {
    [RDZ_SYNTAX_V1] = rdz_bilevel_syntax_v1,
    [RDZ_SYNTAX_V2] = rdz_bilevel_syntax_v2,
};

static bool level_of(unsigned number, ridgez_level *level)
{
    const rdz_builtin *builtin = rdz_builtin_by_number(number, false);
    if (!builtin)
        builtin = rdz_builtin_by_number(number, true);
    if (builtin)
        *level = builtin->level;
    return builtin != NULL;
}

static bool suits(const ridgez_model *model, const rdz_coding *coding)
{
    return model && ridgez_model_is_channel(model) == coding->conditional;
}

/* The encoder prefers a model file of the page's kind, if the caller gave one. */
static void choose_model(const ridgez_options *options, rdz_coding *coding)
{
    const ridgez_model *file =
        suits(options->model, coding) ? options->model : options->second_model;
    if (suits(file, coding)) {
        coding->model = RDZ_MODEL_FILE;
        coding->model_checksum = file->checksum;
    } else {
        const rdz_builtin *builtin =
            options->given_map ? rdz_builtin_for_given_map()
                               : rdz_builtin_by_level(options->level, coding->conditional);
        coding->model = builtin->number;
        coding->model_checksum = 0;
    }
}

/* Finds the caller's model file that has the page's checksum. */
static ridgez_status find_model_file(const rdz_coding *coding, const ridgez_options *options,
                                     const ridgez_model **found)
{
    const ridgez_model *const files[MODEL_FILES] = {options->model, options->second_model};
    for (size_t i = 0; i < MODEL_FILES; i++) {
        if (files[i] && rdz_checksum_matches(files[i]->checksum, coding->model_checksum)) {
            *found = files[i];
            return suits(files[i], coding) ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
        }
    }
    const bool has_a_file = options->model || options->second_model;
    return has_a_file ? RIDGEZ_ERROR_WRONG_MODEL : RIDGEZ_ERROR_NEED_MODEL;
}

/* All model files share one number, so the stream's version says how a file is run. An encoder's
 * coding has no version yet, and gets today's way. */
static ridgez_status set_up_file(const rdz_coding *coding, const ridgez_options *options,
                                 rdz_bilevel_setup *setup)
{
    const ridgez_model *file = NULL;
    ridgez_status status = find_model_file(coding, options, &file);
    if (status)
        return status;
    setup->engine = file->engine;
    if (coding->version == 1) {
        setup->design = rdz_v1_design_of_model(file);
        setup->syntax = rdz_bilevel_syntax_v1;
    } else {
        setup->design = rdz_design_of_model(file);
        setup->syntax = rdz_bilevel_syntax_v2;
    }
    return RIDGEZ_OK;
}

static ridgez_status set_up_builtin(const rdz_coding *coding, const ridgez_options *options,
                                    rdz_engine *own, rdz_bilevel_setup *setup)
{
    const rdz_builtin *builtin = rdz_builtin_by_number(coding->model, coding->conditional);
    if (!builtin)
        return RIDGEZ_ERROR_UNSUPPORTED;
    setup->design = *builtin->design;
    setup->syntax = syntaxes[builtin->syntax];
    return rdz_builtin_engine(builtin, options->cache, own, &setup->engine);
}

/* The setup's engine may be made in `own`, which the caller zeroes first and frees afterwards. */
static ridgez_status set_up(const rdz_coding *coding, const rdz_page_job *job, rdz_engine *own,
                            rdz_bilevel_setup *setup)
{
    const ridgez_options *options = job->options;
    setup->reference = coding->conditional ? &job->reference->bitmap : NULL;
    setup->warp_band = job->warp_band;
    setup->given_map = job->given_map;
    setup->monitor = options->monitor;
    ridgez_status status = coding->model == RDZ_MODEL_FILE
                               ? set_up_file(coding, options, setup)
                               : set_up_builtin(coding, options, own, setup);
    /* A header names a given map exactly if its model reads one. */
    if (!status && rdz_shape_needs_map(&setup->design.shape) != (job->given_map != NULL))
        return RIDGEZ_ERROR_DAMAGED;
    return status;
}

static int32_t choose_deform(const ridgez_options *options, const rdz_warp *warp)
{
    if (options->deform == RIDGEZ_DEFORM_NONE)
        return 0;
    if (options->deform)
        return options->deform;
    /* After a fit, the search would find nothing but chance matches. That holds even if the fit has
     * found that no elastic field is needed. */
    const bool is_fitted = warp->fitted || warp->order[0] > 0;
    return is_fitted ? 0 : USUAL_DEFORM;
}

/* The built-in models gain so little from a map that a sample cannot show when it pays. So they get
 * one only if the caller insists. Beside a given map, a coded one would tell nothing. */
static ridgez_omap choose_map_mode(const ridgez_options *options, const rdz_coding *coding)
{
    if (options->given_map)
        return RIDGEZ_OMAP_NONE;
    const bool built_in = coding->model != RDZ_MODEL_FILE;
    return options->omap == RIDGEZ_OMAP_AUTO && built_in ? RIDGEZ_OMAP_NONE : options->omap;
}

static ridgez_status encode(const ridgez_image *page, const rdz_page_job *job,
                            const rdz_coding *coding, ridgez_buffer *payload)
{
    rdz_bilevel_choices start = {0};
    if (job->warp) {
        start.warp = *job->warp;
        start.deform = choose_deform(job->options, job->warp);
    }
    const ridgez_omap map_mode = choose_map_mode(job->options, coding);
    rdz_engine own = {0};
    rdz_bilevel_setup setup = {0};
    ridgez_status status = set_up(coding, job, &own, &setup);
    if (!status)
        status = rdz_bilevel_search(&setup, &page->bitmap, map_mode, &start, payload);
    rdz_engine_free(&own);
    return status;
}

static ridgez_status decode(const rdz_coding *coding, const rdz_page_job *job, ridgez_image *page)
{
    rdz_engine own = {0};
    rdz_bilevel_setup setup = {0};
    ridgez_status status = set_up(coding, job, &own, &setup);
    if (!status)
        status = rdz_bilevel_decode(&setup, coding->payload, coding->payload_size, &page->bitmap,
                                    job->account);
    rdz_engine_free(&own);
    return status;
}

const rdz_codec rdz_bilevel_codec = {.kind = RIDGEZ_KIND_BILEVEL,
                                     .takes_model_files = true,
                                     .level_of = level_of,
                                     .choose_model = choose_model,
                                     .encode = encode,
                                     .decode = decode};
