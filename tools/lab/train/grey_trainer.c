/* The lanes that train a grey model. */
#include "tools/lab/train/grey.h"

#include "codec/grey/grey.h"
#include "codec/grey/models.h"
#include "codec/grey/walk.h"
#include "tools/lab/train/online.h"

#include <stdio.h>

/* A lane takes a new crop whenever it has finished the last. */
typedef struct {
    grey_crop crop;
    grey_walk walk;
    uint32_t rows; /* that it walks of this crop; 0 before the first */
} lane;

typedef struct {
    grey_design_id design;
    grey_prints prints;
    lane lanes[ONLINE_LANES];
} trainer;

static online_model model_at(ridgez_level level)
{
    const grey_model *model = rdz_grey_model_at_level(level, false);
    const grey_design *design = &grey_designs[model->design];
    return (online_model){&design->network, grey_own_features(design), model->weights};
}

static ridgez_status start_next_crop(const trainer *self, lane *at, online_run *run)
{
    /* The first crops are cut short, so that the lanes do not all change crops together. */
    if (at->rows == 0)
        at->rows = 1 + rdz_random_below(&run->random, CROP_HEIGHT);
    else
        at->rows = CROP_HEIGHT;
    ridgez_status status = grey_crop_draw(&at->crop, &self->prints, &run->random);
    if (status)
        return status;

    rdz_grey_walk_free(&at->walk);
    at->walk = (grey_walk){.design = self->design,
                           .network = &run->network,
                           .width = CROP_WIDTH,
                           .top = at->crop.top,
                           .first = at->crop.ranks[CROP_FIRST]};
    if (at->crop.has_reference)
        at->walk.sides = (grey_sides){.reference = at->crop.reference + CROP_FIRST,
                                      .reference_stride = CROP_STRIDE};
    return rdz_grey_walk_start(&at->walk);
}

static ridgez_status train_on_row(void *context, size_t index, online_run *run)
{
    trainer *self = context;
    lane *at = &self->lanes[index];
    if (at->walk.y == at->rows) {
        ridgez_status status = start_next_crop(self, at, run);
        if (status)
            return status;
    }
    at->walk.loss = 0;
    rdz_grey_walk_row(&at->walk, NULL, at->crop.ranks + CROP_FIRST + at->walk.y * CROP_STRIDE);
    run->loss += at->walk.loss;
    run->pixels += CROP_WIDTH;
    return RIDGEZ_OK;
}

static ridgez_status train(const online_training *training, const collection *set, uint8_t *weights)
{
    trainer *self = calloc(1, sizeof *self);
    if (!self)
        return RIDGEZ_ERROR_MEMORY;
    self->design = rdz_grey_model_at_level(training->level, false)->design;
    ridgez_status status = grey_prints_prepare(&self->prints, set);
    if (!status) {
        printf("training on %zu prints, with %zu mates\n", self->prints.count,
               self->prints.reference_count);
        status = online_train(training, &grey_designs[self->design].network, train_on_row, self,
                              weights);
    }
    for (size_t i = 0; i < ONLINE_LANES; i++)
        rdz_grey_walk_free(&self->lanes[i].walk);
    grey_prints_free(&self->prints);
    free(self);
    return status;
}

static ridgez_status code_size(ridgez_level level, const uint8_t *weights,
                               const ridgez_raster *print, size_t *size)
{
    grey_model trained = *rdz_grey_model_at_level(level, false);
    trained.weights = weights;
    trained.weights_size = rdz_learn_weights_size(&grey_designs[trained.design].network);
    return rdz_grey_payload_size(print, &trained, size);
}

const online_codec online_grey = {"grey", model_at, train, code_size};
