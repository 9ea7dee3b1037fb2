/* Feeds the walk with the levels of a raster's rows, or fills the rows from it. */
#include "codec/grey/pixels.h"

#include "lib/base/monitor.h"

static ridgez_status code_rows(rdz_coder *coder, const grey_task *task, const grey_levels *levels,
                               const ridgez_raster *raster, grey_walk *walk, uint16_t *row)
{
    const bool decoding = !coder->writer;
    ridgez_status status = RIDGEZ_OK;
    for (uint32_t y = 0; !status && y < raster->height; y++) {
        size_t first = (size_t)y * raster->width;
        uint16_t *samples = raster->samples + first;
        walk->costs = task->costs ? task->costs + first : NULL;
        for (uint32_t x = 0; !decoding && x < raster->width; x++)
            row[x] = levels->levels[samples[x]];
        rdz_grey_walk_row(walk, coder, row);
        for (uint32_t x = 0; decoding && x < raster->width; x++)
            samples[x] = levels->samples[row[x]];
        if (rdz_coder_failed(coder))
            return decoding ? RIDGEZ_ERROR_DAMAGED : RIDGEZ_ERROR_MEMORY;
        status = rdz_progress(task->monitor, "coding", y + 1, raster->height);
    }
    return status;
}

static void fill_constant(bool decoding, const grey_task *task, const ridgez_raster *raster,
                          uint16_t sample)
{
    for (size_t i = 0; i < (size_t)raster->width * raster->height; i++) {
        if (decoding)
            raster->samples[i] = sample;
        if (task->costs)
            task->costs[i] = 0;
    }
}

/* Whether pixels differ from those beside them almost as much as from distant ones. */
static bool is_noise(const ridgez_raster *raster)
{
    const uint16_t *samples = raster->samples;
    size_t half = (size_t)raster->width * raster->height / 2;
    uint64_t near = 0, far = 0;
    for (size_t i = 1; i < half; i++) {
        near += (unsigned)abs(samples[i] - samples[i - 1]);
        far += (unsigned)abs(samples[i] - samples[i + half]);
    }
    return 10 * near > 9 * far;
}

/* Refining takes as long as the smaller networks do, so they ask for a reason. */
static bool should_refine(const grey_task *task, const grey_levels *levels,
                          const ridgez_raster *raster)
{
    return task->design == RDZ_GREY_BEST || (task->design == RDZ_GREY_DEFAULT && levels->uneven) ||
           is_noise(raster);
}

ridgez_status rdz_grey_code_pixels(rdz_coder *coder, const grey_task *task,
                                   const grey_levels *levels, const ridgez_raster *raster)
{
    const bool decoding = !coder->writer;
    if (!levels->top) {
        fill_constant(decoding, task, raster, levels->samples[0]);
        return RIDGEZ_OK;
    }
    grey_network network;
    grey_walk walk = {.network = &network,
                      .width = raster->width,
                      .top = levels->top,
                      .first = decoding ? 0 : levels->levels[raster->samples[0]],
                      .sides = task->sides};
    walk.first = (int32_t)rdz_code_bits(coder, (uint32_t)walk.first,
                                        (unsigned)grey_bit_length((uint32_t)walk.top));
    walk.refining = rdz_code_bits(coder, !decoding && should_refine(task, levels, raster), 1);
    if (walk.first > walk.top)
        return RIDGEZ_ERROR_DAMAGED;
    uint16_t *row = calloc(raster->width, sizeof *row);
    ridgez_status status = rdz_grey_network_create(&network, task->design, task->weights);
    if (!status)
        status = row ? rdz_grey_walk_start(&walk) : RIDGEZ_ERROR_MEMORY;
    if (!status)
        status = code_rows(coder, task, levels, raster, &walk, row);
    rdz_grey_walk_free(&walk);
    rdz_grey_network_free(&network);
    free(row);
    return status;
}
