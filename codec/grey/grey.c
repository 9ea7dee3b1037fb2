/* The grey codec's entry, and the syntax of its payload. One arithmetic code holds:
 *
 *     a flag for the sensor's pattern, which only ridgez 0.2.0 set     v2/pattern.h
 *     the warp, if the page has a reference                            warp_code.h
 *     the samples that the page uses                                   ranks.h
 *     the pixels                                                       pixels.h */
#include "codec/grey/grey.h"

#include "codec/coder/symbols.h"
#include "codec/grey/pixels.h"
#include "codec/grey/v2/pattern.h"
#include "codec/stream/payload/warp_code.h"
#include "lib/base/monitor.h"

#include <stdlib.h>

/* Draws the reference as the page sees it: warped, in the page's ranks, and within a margin of
 * white. The caller frees `memory`, even after a failure. */
static ridgez_status draw_reference(const ridgez_raster *reference, const rdz_warp *warp,
                                    const ridgez_raster *raster, const grey_ranks *ranks,
                                    grey_sides *sides, uint16_t **memory)
{
    const size_t stride = (size_t)raster->width + 2 * GREY_MARGIN;
    const size_t rows = (size_t)raster->height + 2 * GREY_MARGIN;
    uint16_t *plane = calloc(rows, stride * sizeof *plane);
    *memory = plane;
    if (!plane)
        return RIDGEZ_ERROR_MEMORY;
    for (size_t i = 0; i < rows * stride; i++)
        plane[i] = reference->maxval;

    uint16_t *first_pixel = plane + GREY_MARGIN * stride + GREY_MARGIN;
    ridgez_status status =
        rdz_warp_apply_raster(warp, reference, raster->width, raster->height, first_pixel, stride);
    if (status)
        return status;
    for (size_t i = 0; i < rows * stride; i++) {
        uint32_t sample = (uint32_t)plane[i] * raster->maxval / reference->maxval;
        plane[i] = ranks->rank_of[sample];
    }
    sides->reference = first_pixel;
    sides->reference_stride = (ptrdiff_t)stride;
    return RIDGEZ_OK;
}

/* Codes the flag that opens the payload, and sets `used` if the page has a pattern. `offered`
 * is the caller's pattern or NULL. An encoder uses one if it has the page's size. */
static ridgez_status code_pattern_flag(rdz_coder *coder, const rdz_pattern *offered,
                                       const ridgez_raster *raster, const ridgez_monitor *monitor,
                                       const rdz_pattern **used)
{
    const bool is_usable =
        offered && offered->width == raster->width && offered->height == raster->height;
    const bool is_patterned = rdz_code_bits(coder, is_usable, 1);
    if (!is_patterned)
        return RIDGEZ_OK;
    if (!is_usable)
        return rdz_report(monitor, RIDGEZ_ERROR_NEED_REFERENCE,
                          "it needs the pattern of its sensor, which its archive holds");
    *used = offered;
    return RIDGEZ_OK;
}

/* An account has the warp's bits apart, and counts all the others as the pixels'. */
static ridgez_status code_warp(rdz_coder *coder, rdz_warp *warp, rdz_account *account)
{
    if (account)
        coder->ideal_bits = &account->warp_bits;
    const bool is_valid = rdz_code_warp(coder, warp);
    if (account)
        coder->ideal_bits = &account->pixel_bits;
    if (is_valid)
        return RIDGEZ_OK;
    return coder->writer ? RIDGEZ_ERROR_ARGUMENT : RIDGEZ_ERROR_DAMAGED;
}

/* Codes the payload in either direction. `warp` is NULL unless the page has a reference. A decoder
 * passes a zeroed warp, and gets it and the raster filled. */
static ridgez_status code_payload(rdz_coder *coder, const grey_model *model,
                                  const rdz_page_job *job, rdz_warp *warp,
                                  const ridgez_raster *raster)
{
    const bool encoding = coder->writer;
    grey_task task = {.model = model, .monitor = job->options->monitor};
    grey_ranks ranks = {0};
    uint16_t *reference_memory = NULL;
    if (warp)
        warp->band = job->warp_band;
    if (job->account) {
        coder->ideal_bits = &job->account->pixel_bits;
        task.costs = job->account->costs;
    }

    ridgez_status status =
        code_pattern_flag(coder, job->pattern, raster, task.monitor, &task.sides.pattern);
    if (!status && warp)
        status = code_warp(coder, warp, job->account);
    if (!status && encoding)
        status = rdz_grey_ranks_find(&ranks, raster);
    if (!status)
        status = rdz_grey_ranks_code(coder, &ranks, raster->maxval);
    if (!status && warp)
        status = draw_reference(&job->reference->raster, warp, raster, &ranks, &task.sides,
                                &reference_memory);
    if (!status)
        status = rdz_grey_code_pixels(coder, &task, &ranks, raster);
    if (!status && !rdz_coder_finish(coder))
        status = encoding ? RIDGEZ_ERROR_MEMORY : RIDGEZ_ERROR_DAMAGED;

    free(reference_memory);
    rdz_grey_ranks_free(&ranks);
    return status;
}

static ridgez_status encode_raster(const ridgez_raster *raster, const grey_model *model,
                                   const rdz_page_job *job, ridgez_buffer *payload)
{
    rdz_writer writer = {0};
    rdz_coder coder = rdz_encoder(&writer);
    rdz_warp warp = job->warp ? *job->warp : RDZ_IDENTITY_WARP; /* coding writes to it */
    ridgez_status status = code_payload(&coder, model, job, job->warp ? &warp : NULL, raster);
    if (!status)
        status = rdz_writer_finish(&writer, payload);
    rdz_writer_free(&writer);
    return status;
}

static bool level_of(unsigned number, ridgez_level *level)
{
    const grey_model *model = rdz_grey_model_numbered(number);
    if (!model)
        return false;
    *level = model->level;
    return true;
}

static void choose_model(const ridgez_options *options, rdz_coding *coding)
{
    const grey_model *model = rdz_grey_model_at_level(options->level, coding->conditional);
    if (model)
        coding->model = model->number;
}

static ridgez_status encode(const ridgez_image *page, const rdz_page_job *job,
                            const rdz_coding *coding, ridgez_buffer *payload)
{
    const grey_model *model = rdz_grey_model_numbered(coding->model);
    if (!model)
        return RIDGEZ_ERROR_ARGUMENT;
    return encode_raster(&page->raster, model, job, payload);
}

static ridgez_status decode(const rdz_coding *coding, const rdz_page_job *job, ridgez_image *page)
{
    const grey_model *model = rdz_grey_model_numbered(coding->model);
    if (!model)
        return RIDGEZ_ERROR_UNSUPPORTED;
    rdz_coder coder = rdz_decoder(coding->payload, coding->payload_size);
    rdz_warp warp = {0};
    return code_payload(&coder, model, job, coding->conditional ? &warp : NULL, &page->raster);
}

const rdz_codec rdz_grey_codec = {.kind = RIDGEZ_KIND_GREY,
                                  .level_of = level_of,
                                  .choose_model = choose_model,
                                  .encode = encode,
                                  .decode = decode};

ridgez_status rdz_grey_payload_size(const ridgez_raster *raster, const grey_model *model,
                                    size_t *size)
{
    const rdz_page_job job = {.options = &(ridgez_options){0}};
    ridgez_buffer payload = {0};
    ridgez_status status = encode_raster(raster, model, &job, &payload);
    *size = payload.size;
    ridgez_buffer_free(&payload);
    return status;
}
