/* The table of built-in WSQ models, and the code of an image's coefficients. That starts with the
 * largest of their magnitudes. Unless that is 0, the walk follows. */
#include "codec/wsq/model/coefficients.h"

#include "codec/wsq/model/walk.h"
#include "lib/base/monitor.h"

#include <string.h>

enum {
    LARGEST_SCALE = 8,          /* the largest magnitude is usually near 2 to this power */
    PROGRESS_INTERVAL = 1 << 16 /* coefficients */
};

/* The build makes each .inc file from weights/NAME.rdzw. */
static const uint8_t fast_weights[] = {
#include "codec/wsq/model/weights/fast.inc"
};

static const uint8_t default_weights[] = {
#include "codec/wsq/model/weights/default.inc"
};

/* A released row may never change. An encoder takes the first row of its level, so new weights get
 * a row with a new number above the old. */
static const wsq_model models[] = {
    {2, RIDGEZ_LEVEL_FAST, WSQ_DESIGN_SMALL, fast_weights, sizeof fast_weights},
    {3, RIDGEZ_LEVEL_DEFAULT, WSQ_DESIGN_MEDIUM, default_weights, sizeof default_weights},
};

const wsq_model *rdz_wsq_model_at_level(ridgez_level level)
{
    if (level != RIDGEZ_LEVEL_FAST)
        level = RIDGEZ_LEVEL_DEFAULT;
    const wsq_model *model = models;
    while (model->level != level)
        model++;
    return model;
}

const wsq_model *rdz_wsq_model_numbered(unsigned number)
{
    for (size_t i = 0; i < RDZ_COUNT(models); i++)
        if (models[i].number == number)
            return &models[i];
    return NULL;
}

size_t rdz_wsq_coefficient_count(const wsq_frame *frame)
{
    uint32_t starts[RDZ_WSQ_SUBBANDS + 1];
    rdz_wsq_subband_starts(frame, starts);
    return starts[RDZ_WSQ_SUBBANDS];
}

static int32_t code_largest(rdz_coder *coder, const int32_t *coefficients, size_t count)
{
    int32_t largest = 0;
    if (rdz_coder_encodes(coder))
        for (size_t i = 0; i < count; i++)
            largest = rdz_max(largest, abs(coefficients[i]));
    return rdz_code_signed(coder, largest, LARGEST_SCALE);
}

static ridgez_status code_rows(rdz_coder *coder, wsq_walk *walk, size_t count,
                               const ridgez_monitor *monitor)
{
    const char *stage = rdz_coder_encodes(coder) ? "coding" : "decoding";
    size_t reported = 0;
    ridgez_status status = RIDGEZ_OK;
    while (walk->done < count && !status) {
        rdz_wsq_walk_row(walk, coder);
        if (rdz_coder_failed(coder))
            return rdz_coder_encodes(coder) ? RIDGEZ_ERROR_MEMORY : RIDGEZ_ERROR_DAMAGED;
        if (walk->done - reported >= PROGRESS_INTERVAL || walk->done == count) {
            reported = walk->done;
            status = rdz_progress(monitor, stage, reported, count);
        }
    }
    return status;
}

ridgez_status rdz_wsq_code_coefficients(rdz_coder *coder, const wsq_model *model,
                                        const wsq_frame *frame, const ridgez_monitor *monitor,
                                        int32_t *coefficients)
{
    const size_t count = rdz_wsq_coefficient_count(frame);
    const int32_t largest = code_largest(coder, coefficients, count);
    if (largest < 0 || largest > WSQ_MAX_COEFFICIENT)
        return RIDGEZ_ERROR_DAMAGED;
    if (largest == 0) {
        memset(coefficients, 0, count * sizeof *coefficients);
        return RIDGEZ_OK;
    }

    learn_network network;
    wsq_walk walk = {.frame = frame,
                     .design = model->design,
                     .network = &network,
                     .coefficients = coefficients,
                     .largest = largest};
    ridgez_status status = rdz_learn_create(&network, &wsq_designs[model->design].network,
                                            model->weights, model->weights_size);
    if (!status)
        status = rdz_wsq_walk_start(&walk);
    if (!status)
        status = code_rows(coder, &walk, count, monitor);
    rdz_wsq_walk_free(&walk);
    rdz_learn_free(&network);
    return status;
}
