/* A grey payload: whether it uses the sensor's pattern, the warp, the levels, and the pixels. */
#include "codec/grey/payload.h"

#include "codec/grey/pixels.h"
#include "codec/grey/v2/pattern.h"
#include "codec/stream/payload/warp_code.h"
#include "lib/base/monitor.h"

static ridgez_status code_pattern(rdz_coder *coder, const rdz_page_job *job,
                                  const ridgez_raster *raster, grey_sides *sides)
{
    const rdz_pattern *pattern = job->pattern;
    bool fits = pattern && pattern->width == raster->width && pattern->height == raster->height;
    if (!rdz_code_bits(coder, fits, 1))
        return RIDGEZ_OK;
    if (!fits)
        return rdz_report(job->options->monitor, RIDGEZ_ERROR_NEED_REFERENCE,
                          "it needs the pattern of its sensor, which its archive holds");
    sides->pattern = pattern->marks;
    sides->pattern_stride = pattern->stride;
    return RIDGEZ_OK;
}

/* Draws the other print as the page sees it, in the page's levels, within a margin of white. */
static ridgez_status draw_mate(const rdz_warp *warp, const ridgez_raster *given,
                               const ridgez_raster *raster, const grey_levels *levels,
                               grey_sides *sides, uint16_t **memory)
{
    size_t stride = (size_t)raster->width + 2 * GREY_MARGIN;
    size_t rows = (size_t)raster->height + 2 * GREY_MARGIN;
    uint16_t *plane = *memory = calloc(rows, stride * sizeof *plane);
    if (!plane)
        return RIDGEZ_ERROR_MEMORY;
    for (size_t i = 0; i < rows * stride; i++)
        plane[i] = given->maxval;
    uint16_t *first = plane + GREY_MARGIN * (stride + 1);
    ridgez_status status =
        rdz_warp_apply_raster(warp, given, raster->width, raster->height, first, stride);
    for (size_t i = 0; i < rows * stride; i++)
        plane[i] = levels->levels[(uint32_t)plane[i] * raster->maxval / given->maxval];
    sides->mate = first;
    sides->mate_stride = (ptrdiff_t)stride;
    return status;
}

ridgez_status rdz_grey_code_payload(rdz_coder *coder, unsigned design, const uint8_t *weights,
                                    const rdz_page_job *job, rdz_warp *warp,
                                    const ridgez_raster *raster)
{
    rdz_account *account = job->account;
    const bool encoding = coder->writer;
    grey_task task = {design, weights, .monitor = job->options->monitor,
                      .costs = account ? account->costs : NULL};
    grey_levels levels = {0};
    uint16_t *mate = NULL;
    coder->ideal_bits = account ? &account->pixel_bits : NULL;
    ridgez_status status = code_pattern(coder, job, raster, &task.sides);
    coder->ideal_bits = account ? &account->warp_bits : NULL;
    if (!status && warp && !rdz_code_warp(coder, warp))
        status = encoding ? RIDGEZ_ERROR_ARGUMENT : RIDGEZ_ERROR_DAMAGED;
    coder->ideal_bits = account ? &account->pixel_bits : NULL;
    if (!status && encoding)
        status = rdz_grey_levels_find(&levels, raster);
    if (!status)
        status = rdz_grey_levels_code(coder, &levels, raster->maxval);
    if (!status && warp)
        status = draw_mate(warp, &job->reference->raster, raster, &levels, &task.sides, &mate);
    if (!status)
        status = rdz_grey_code_pixels(coder, &task, &levels, raster);
    if (!status && !rdz_coder_finish(coder))
        status = encoding ? RIDGEZ_ERROR_MEMORY : RIDGEZ_ERROR_DAMAGED;
    free(mate);
    rdz_grey_levels_free(&levels);
    return status;
}
