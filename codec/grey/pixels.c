/* The last part of a grey payload. A page that uses only one sample has nothing here. Any other has
 * the rank of its first pixel, a bit for whether it is refined, with a channel model one for
 * whether it is a near copy, and then its rows. */
#include "codec/grey/pixels.h"

#include "codec/grey/near_copy.h"
#include "lib/base/monitor.h"

/* Whether pixels differ from the ones beside them almost as much as from distant ones. */
static bool is_noise(const ridgez_raster *raster)
{
    const uint16_t *samples = raster->samples;
    const size_t half = (size_t)raster->width * raster->height / 2;
    uint64_t from_beside = 0;
    uint64_t from_distant = 0;
    for (size_t i = 1; i < half; i++) {
        from_beside += (unsigned)abs(samples[i] - samples[i - 1]);
        from_distant += (unsigned)abs(samples[i] - samples[i + half]);
    }
    return 10 * from_beside > 9 * from_distant;
}

static bool should_refine(grey_refining_rule rule, const grey_ranks *ranks,
                          const ridgez_raster *raster)
{
    if (rule == GREY_REFINE_ALWAYS)
        return true;
    if (rule == GREY_REFINE_NOISE_OR_UNEVEN && ranks->uneven)
        return true;
    return is_noise(raster);
}

/* Codes the choices that the walk starts with. False if the code is damaged. */
static bool code_choices(rdz_coder *coder, const grey_model *model, const grey_ranks *ranks,
                         const ridgez_raster *raster, grey_walk *walk)
{
    if (coder->writer) {
        walk->first = ranks->rank_of[raster->samples[0]];
        walk->refining = should_refine(model->refining, ranks, raster);
    }
    const unsigned rank_bits = (unsigned)learn_bit_length((uint32_t)ranks->top);
    walk->first = (int32_t)rdz_code_bits(coder, (uint32_t)walk->first, rank_bits);
    walk->refining = rdz_code_bits(coder, walk->refining, 1);
    if (model->is_channel && walk->sides.reference) {
        const bool is_near_copy =
            coder->writer && rdz_grey_is_near_copy(raster, ranks, &walk->sides);
        walk->is_near_copy = rdz_code_rare(coder, is_near_copy);
    }
    return walk->first <= ranks->top;
}

/* The features of side information that the page lacks are 0, and the network skips those that come
 * after all the others. */
static unsigned count_used_features(const grey_design *design, const grey_sides *sides)
{
    if (sides->reference)
        return grey_own_features(design) + GREY_SIDE_FEATURES;
    if (sides->pattern)
        return grey_own_features(design) + GREY_FIRST_REFERENCE_FEATURE;
    return grey_own_features(design);
}

/* `row` is room for the ranks of one row. */
static ridgez_status code_rows(rdz_coder *coder, const grey_task *task, const grey_ranks *ranks,
                               const ridgez_raster *raster, grey_walk *walk, uint16_t *row)
{
    const bool encoding = coder->writer;
    for (uint32_t y = 0; y < raster->height; y++) {
        const size_t row_start = (size_t)y * raster->width;
        uint16_t *samples = raster->samples + row_start;
        if (task->costs)
            walk->costs = task->costs + row_start;

        if (encoding)
            for (uint32_t x = 0; x < raster->width; x++)
                row[x] = ranks->rank_of[samples[x]];
        rdz_grey_walk_row(walk, coder, row);
        if (!encoding)
            for (uint32_t x = 0; x < raster->width; x++)
                samples[x] = ranks->sample_of[row[x]];

        if (rdz_coder_failed(coder))
            return encoding ? RIDGEZ_ERROR_MEMORY : RIDGEZ_ERROR_DAMAGED;
        ridgez_status status = rdz_progress(task->monitor, "coding", y + 1, raster->height);
        if (status)
            return status;
    }
    return RIDGEZ_OK;
}

static void code_constant_page(const rdz_coder *coder, const grey_task *task,
                               const ridgez_raster *raster, uint16_t sample)
{
    const bool decoding = !coder->writer;
    for (size_t i = 0; i < (size_t)raster->width * raster->height; i++) {
        if (decoding)
            raster->samples[i] = sample;
        if (task->costs)
            task->costs[i] = 0;
    }
}

ridgez_status rdz_grey_code_pixels(rdz_coder *coder, const grey_task *task, const grey_ranks *ranks,
                                   const ridgez_raster *raster)
{
    if (ranks->top == 0) {
        code_constant_page(coder, task, raster, ranks->sample_of[0]);
        return RIDGEZ_OK;
    }
    const grey_model *model = task->model;
    const grey_design *design = &grey_designs[model->design];
    learn_network network;
    grey_walk walk = {.design = model->design,
                      .network = &network,
                      .width = raster->width,
                      .top = ranks->top,
                      .sides = task->sides,
                      .scales_reference = !model->is_channel};
    if (!code_choices(coder, model, ranks, raster, &walk))
        return RIDGEZ_ERROR_DAMAGED;

    uint16_t *row = calloc(raster->width, sizeof *row);
    if (!row)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status =
        rdz_learn_create(&network, &design->network, model->weights, model->weights_size);
    network.used_inputs = count_used_features(design, &task->sides);
    if (!status)
        status = rdz_grey_walk_start(&walk);
    if (!status)
        status = code_rows(coder, task, ranks, raster, &walk, row);
    rdz_grey_walk_free(&walk);
    rdz_learn_free(&network);
    free(row);
    return status;
}
