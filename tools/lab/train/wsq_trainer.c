/* The lanes that train a WSQ model. Users' files are inked cards and other sensors, at any rate. So
 * each lane draws a print, varies its direction, scale, blur, tone and noise, and draws a rate. */
#include "tools/lab/train/wsq.h"

#include "codec/wsq/model/walk.h"
#include "tools/lab/train/online.h"
#include "tools/lab/train/sensor.h"

#include <stdio.h>

enum {
    VARIED_PERCENT = 50, /* the others keep their own sensor's scale, sharpness and response */
    MAX_SIDE = 512       /* of a crop */
};

/* Bin widths of the lowest subband. Those in training reach beyond both of the usual rates. */
#define LEAST_BIN_WIDTH 3.5F
#define GREATEST_BIN_WIDTH 45.0F
#define VALIDATION_BIN_WIDTH 12.0F

typedef struct {
    wsq_example example;
    wsq_walk walk;
    size_t end; /* how many coefficients it walks over */
} lane;

typedef struct {
    wsq_design_id design;
    const collection *set;
    lane lanes[ONLINE_LANES];
} trainer;

static online_model model_at(ridgez_level level)
{
    const wsq_model *model = rdz_wsq_model_at_level(level);
    const learn_design *network = &wsq_designs[model->design].network;
    return (online_model){network, network->inputs, model->weights};
}

/* Takes a picture of the print, at 8 bits, and quantizes it. */
static ridgez_status take_example(wsq_example *example, const ridgez_raster *print, crop_view view,
                                  bool varied, float bin_width, rdz_random *random)
{
    const float across = (float)(view.transposed ? print->height : print->width) / view.step;
    const float down = (float)(view.transposed ? print->width : print->height) / view.step;
    const int width = rdz_clamp((int)across, 1, MAX_SIDE);
    const int height = rdz_clamp((int)down, 1, MAX_SIDE);
    sensor_place_view(&view, print, width, height, random);
    sensor_response response = sensor_plain_response(UINT8_MAX);
    if (varied)
        response = sensor_draw_response(random);
    response.top = UINT8_MAX;

    *example = (wsq_example){0};
    rdz_plane light;
    ridgez_status status = rdz_plane_create(&light, width, height);
    if (status)
        return status;
    const ridgez_raster crop = {.width = (uint32_t)width,
                                .height = (uint32_t)height,
                                .maxval = UINT8_MAX,
                                .samples = calloc(rdz_plane_count(&light), sizeof(uint16_t))};
    sensor_gather_light(print, &view, &light);
    if (varied)
        status = sensor_draw_blur(&light, random);
    if (!crop.samples)
        status = RIDGEZ_ERROR_MEMORY;
    if (!status) {
        sensor_expose(&light, &response, random, crop.samples);
        status = wsq_example_make(example, &crop, bin_width);
    }
    free(crop.samples);
    rdz_plane_free(&light);
    return status;
}

static const ridgez_raster *draw_print(const collection *set, rdz_random *random)
{
    const print_entry *entry;
    do {
        entry = &set->entries[rdz_random_below(random, (uint32_t)set->count)];
    } while (entry->held_out);
    return &entry->image.raster;
}

static void empty_lane(lane *at)
{
    rdz_wsq_walk_free(&at->walk);
    free(at->example.coefficients);
    *at = (lane){0};
}

static ridgez_status start_next_example(const trainer *self, lane *at, online_run *run)
{
    rdz_random *random = &run->random;
    const bool is_first = at->end == 0;
    empty_lane(at);
    const ridgez_raster *print = draw_print(self->set, random);
    const bool varied = chance(random, VARIED_PERCENT);
    const crop_view view = sensor_draw_view(varied, random);
    const float bin_width = log_uniform(random, LEAST_BIN_WIDTH, GREATEST_BIN_WIDTH);
    ridgez_status status = take_example(&at->example, print, view, varied, bin_width, random);
    if (status)
        return status;

    const size_t count = rdz_wsq_coefficient_count(&at->example.frame);
    /* The first examples are cut short, so that the lanes are not all in the same subband. */
    at->end = is_first ? 1 + rdz_random_below(random, (uint32_t)count) : count;
    at->walk = (wsq_walk){.frame = &at->example.frame,
                          .design = self->design,
                          .network = &run->network,
                          .coefficients = at->example.coefficients,
                          .largest = WSQ_MAX_COEFFICIENT};
    return rdz_wsq_walk_start(&at->walk);
}

static ridgez_status train_on_row(void *context, size_t index, online_run *run)
{
    trainer *self = context;
    lane *at = &self->lanes[index];
    if (at->walk.done >= at->end) {
        ridgez_status status = start_next_example(self, at, run);
        if (status)
            return status;
    }
    const size_t before = at->walk.done;
    at->walk.loss = 0;
    rdz_wsq_walk_row(&at->walk, NULL);
    run->loss += at->walk.loss;
    run->pixels += (double)(at->walk.done - before) * 4 / 3; /* WSQ leaves out a quarter */
    return RIDGEZ_OK;
}

static ridgez_status train(const online_training *training, const collection *set, uint8_t *weights)
{
    trainer *self = calloc(1, sizeof *self);
    if (!self)
        return RIDGEZ_ERROR_MEMORY;
    self->design = rdz_wsq_model_at_level(training->level)->design;
    self->set = set;
    size_t count = 0;
    for (size_t i = 0; i < set->count; i++)
        count += !set->entries[i].held_out;
    printf("training on %zu prints\n", count);
    ridgez_status status =
        online_train(training, &wsq_designs[self->design].network, train_on_row, self, weights);
    for (size_t i = 0; i < ONLINE_LANES; i++)
        empty_lane(&self->lanes[i]);
    free(self);
    return status;
}

static ridgez_status code_size(ridgez_level level, const uint8_t *weights,
                               const ridgez_raster *print, size_t *size)
{
    wsq_model trained = *rdz_wsq_model_at_level(level);
    trained.weights = weights;
    trained.weights_size = rdz_learn_weights_size(&wsq_designs[trained.design].network);
    rdz_random random = {1};
    wsq_example example;
    ridgez_status status =
        take_example(&example, print, (crop_view){.step = 1}, false, VALIDATION_BIN_WIDTH, &random);
    rdz_writer code = {0};
    rdz_coder coder = rdz_encoder(&code);
    if (!status)
        status =
            rdz_wsq_code_coefficients(&coder, &trained, &example.frame, NULL, example.coefficients);
    if (!status && !rdz_coder_finish(&coder))
        status = RIDGEZ_ERROR_MEMORY;
    *size = code.size;
    rdz_writer_free(&code);
    free(example.coefficients);
    return status;
}

const online_codec online_wsq = {"WSQ", model_at, train, code_size};
