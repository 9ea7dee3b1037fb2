/* The last part of a grey payload. A page that uses only one sample has nothing here. Any other has
 * the rank of its first pixel, a bit for whether it starts refined, one for whether it is a near
 * copy if it has a reference, and then its rows. Before each row, a flag says whether the number of
 * refined bits changes. The models of ridgez 0.2.0 have neither near copies nor those flags. */
#include "codec/grey/pixels.h"

#include "codec/grey/near_copy.h"
#include "lib/base/monitor.h"

enum {
    REFINED_COUNT_BITS = 5 /* in which a new number of refined bits is coded */
};

/* What the coding of the rows needs besides the walk. */
typedef struct {
    uint16_t *row;    /* room for the ranks of one row */
    rdz_flag change;  /* of the number of refined bits */
    uint32_t *counts; /* room for a count of each rank, if an encoder chooses that by stripes */
} row_state;

/* Codes the choices that the walk starts with. False if the code is damaged. */
static bool code_choices(rdz_coder *coder, const grey_model *model, const grey_ranks *ranks,
                         const ridgez_raster *raster, grey_walk *walk)
{
    bool is_refined = false;
    if (coder->writer) {
        walk->first = ranks->rank_of[raster->samples[0]];
        is_refined = rdz_grey_refines_whole_page(&model->refining, ranks, raster);
    }
    const unsigned rank_bits = (unsigned)learn_bit_length((uint32_t)ranks->top);
    walk->first = (int32_t)rdz_code_bits(coder, (uint32_t)walk->first, rank_bits);
    is_refined = rdz_code_bits(coder, is_refined, 1);
    walk->refined_bits = is_refined ? GREY_MAX_SPLITS : 0;
    walk->may_refine = is_refined || !model->is_v2;
    if (!model->is_v2 && walk->sides.reference) {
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

/* Codes how many bits are refined in the walk's next row. False if the code is damaged. */
static bool code_refined_bits(rdz_coder *coder, const grey_model *model, const grey_ranks *ranks,
                              const ridgez_raster *raster, grey_walk *walk, row_state *state)
{
    unsigned bits = walk->refined_bits;
    if (state->counts && walk->y % rdz_grey_stripe_height(raster) == 0)
        bits = rdz_grey_bits_to_refine(&model->refining, ranks, raster, walk->y, state->counts);
    if (rdz_code_flag(coder, &state->change, bits != walk->refined_bits))
        walk->refined_bits = rdz_code_bits(coder, bits, REFINED_COUNT_BITS);
    return walk->refined_bits <= GREY_MAX_SPLITS;
}

static ridgez_status code_rows(rdz_coder *coder, const grey_task *task, const grey_ranks *ranks,
                               const ridgez_raster *raster, grey_walk *walk, row_state *state)
{
    uint16_t *row = state->row;
    const bool encoding = coder->writer;
    for (uint32_t y = 0; y < raster->height; y++) {
        const size_t row_start = (size_t)y * raster->width;
        uint16_t *samples = raster->samples + row_start;
        if (task->costs)
            walk->costs = task->costs + row_start;
        if (!task->model->is_v2 &&
            !code_refined_bits(coder, task->model, ranks, raster, walk, state))
            return RIDGEZ_ERROR_DAMAGED;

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
                      .scales_reference = model->is_v2};
    if (!code_choices(coder, model, ranks, raster, &walk))
        return RIDGEZ_ERROR_DAMAGED;

    row_state state = {.row = calloc(raster->width, sizeof *state.row)};
    const bool has_stripes = coder->writer && !model->is_v2 && !walk.refined_bits;
    if (has_stripes)
        state.counts = calloc((size_t)ranks->top + 1, sizeof *state.counts);
    ridgez_status status =
        rdz_learn_create(&network, &design->network, model->weights, model->weights_size);
    if (!state.row || (has_stripes && !state.counts))
        status = RIDGEZ_ERROR_MEMORY;
    network.used_inputs = count_used_features(design, &task->sides);
    if (!status)
        status = rdz_grey_walk_start(&walk);
    if (!status)
        status = code_rows(coder, task, ranks, raster, &walk, &state);
    rdz_grey_walk_free(&walk);
    rdz_learn_free(&network);
    free(state.row);
    free(state.counts);
    return status;
}
