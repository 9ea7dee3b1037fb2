/* Reads model files. */
#include "codec/bilevel/model/model.h"

#include "codec/bilevel/model/engine.h"
#include "lib/base/bytes.h"
#include "lib/base/checksum.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static const uint8_t magic[] = {RDZ_MODEL_MAGIC >> 24, RDZ_MODEL_MAGIC >> 16 & 255,
                                RDZ_MODEL_MAGIC >> 8 & 255, RDZ_MODEL_MAGIC & 255};

static unsigned get_byte(rdz_reader *reader)
{
    return (unsigned)rdz_get_uint(reader, 1);
}

static bool parse_layer(rdz_reader *reader, unsigned inputs, rdz_layer *layer)
{
    layer->inputs = inputs;
    layer->units = (unsigned)rdz_get_uint(reader, 2);
    layer->weights = (const int8_t *)rdz_get_bytes(reader, (uint64_t)layer->units * inputs);
    layer->biases = rdz_get_bytes(reader, (uint64_t)layer->units * 4);
    if (reader->failed || layer->units < 1 || layer->units > RDZ_MAX_UNITS)
        return false;
    for (unsigned unit = 0; unit < layer->units; unit++) {
        int32_t bias = rdz_layer_bias(layer, unit);
        if (bias < -RDZ_MAX_BIAS || bias > RDZ_MAX_BIAS)
            return false;
    }
    return true;
}

static bool parse_body(rdz_reader *reader, unsigned version, ridgez_model *model)
{
    rdz_shape *shape = &model->shape;
    shape->step = get_byte(reader);
    shape->rows = get_byte(reader);
    shape->radius = get_byte(reader);
    shape->window_above = get_byte(reader);
    shape->window_below = get_byte(reader);
    shape->window_side = get_byte(reader);
    shape->match_radius = get_byte(reader);
    shape->flags = get_byte(reader);
    model->near_rate = get_byte(reader);
    model->wide_rate = get_byte(reader);
    model->head_rate = get_byte(reader);
    model->layer_count = get_byte(reader);
    if (!rdz_shape_valid(shape) || model->layer_count > RDZ_MAX_LAYERS)
        return false;
    unsigned inputs = rdz_shape_inputs(shape);
    for (unsigned i = 0; i < model->layer_count; i++) {
        if (!parse_layer(reader, inputs, model->layers + i))
            return false;
        inputs = model->layers[i].units;
    }
    uint64_t nodes = rdz_shape_nodes(shape);
    model->head_weights =
        (const int8_t *)rdz_get_bytes(reader, nodes * rdz_shape_gates(shape) * inputs);
    model->head_biases = rdz_get_bytes(reader, 2 * nodes);
    model->table = rdz_get_bytes(reader, 2 * rdz_shape_table_size(shape));
    if (version == RDZ_MODEL_VERSION_1)
        model->training = (rdz_training_record){.flags = RDZ_TRAINING_INCOMPLETE};
    else if (!rdz_training_record_read(reader, &model->training))
        return false;
    model->checksum = (uint32_t)rdz_get_uint(reader, 4);
    return inputs <= RDZ_MAX_UNITS && !reader->failed && reader->position == reader->size;
}

ridgez_status rdz_model_parse_trusted(const uint8_t *data, size_t size, ridgez_model *model)
{
    *model = (ridgez_model){0};
    rdz_reader reader = {.data = data, .size = size, .position = 4};
    unsigned version = get_byte(&reader);
    if (version == 0)
        return RIDGEZ_ERROR_DAMAGED;
    if (version != RDZ_MODEL_VERSION_1 && version != RDZ_MODEL_VERSION)
        return RIDGEZ_ERROR_UNSUPPORTED;
    return parse_body(&reader, version, model) ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
}

/* Every version does, so that damage cannot pass for a newer one. It covers the magic as that
 * should be, and so tells a damaged one from another file's. */
static bool ends_with_checksum(const uint8_t *data, size_t size)
{
    if (size < sizeof magic + 4)
        return false;
    rdz_reader last = {.data = data, .size = size, .position = size - 4};
    uLong crc = crc32_z(0, magic, sizeof magic);
    crc = crc32_z(crc, data + sizeof magic, last.position - sizeof magic);
    return rdz_checksum_matches(crc, rdz_get_uint(&last, 4));
}

static ridgez_status parse_checked(const uint8_t *data, size_t size, ridgez_model *model)
{
    *model = (ridgez_model){0};
    bool named = size && memcmp(data, magic, size < sizeof magic ? size : sizeof magic) == 0;
    bool whole = ends_with_checksum(data, size);
    if (!named || !whole)
        return named || whole ? RIDGEZ_ERROR_DAMAGED : RIDGEZ_ERROR_FORMAT;
    return rdz_model_parse_trusted(data, size, model);
}

ridgez_status ridgez_model_load(const uint8_t *data, size_t size, ridgez_model **model)
{
    if (model)
        *model = NULL;
    if (!model || !data)
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_model checked;
    ridgez_status status = parse_checked(data, size, &checked);
    if (status)
        return status;
    struct {
        ridgez_model model;
        rdz_engine engine;
        uint8_t file[];
    } *loaded = malloc(sizeof *loaded + size);
    if (!loaded)
        return RIDGEZ_ERROR_MEMORY;
    status = rdz_model_parse_trusted(memcpy(loaded->file, data, size), size, &loaded->model);
    if (!status)
        status = rdz_engine_create(&loaded->engine, &loaded->model);
    if (status) {
        free(loaded);
        return status;
    }
    loaded->model.engine = &loaded->engine;
    *model = &loaded->model;
    return RIDGEZ_OK;
}

void ridgez_model_free(ridgez_model *model)
{
    if (model)
        rdz_engine_free(model->engine);
    free(model);
}

bool ridgez_model_is_channel(const ridgez_model *model)
{
    return model && rdz_shape_is_channel(&model->shape);
}

uint32_t ridgez_model_checksum(const ridgez_model *model)
{
    return model ? model->checksum : 0;
}
