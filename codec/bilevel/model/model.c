/* Parses model files, and answers the public questions about them. */
#include "codec/bilevel/model/model.h"

#include "lib/base/bytes.h"

#include <string.h>
#include <zlib.h>

/* The sizes of fields, in bytes. */
enum {
    UNITS_SIZE = 2,
    BIAS_SIZE = 4,
    LOGIT_SIZE = 2,
    CHECKSUM_SIZE = 4
};

static const uint8_t magic[] = {RDZ_MODEL_MAGIC >> 24, RDZ_MODEL_MAGIC >> 16 & 255,
                                RDZ_MODEL_MAGIC >> 8 & 255, RDZ_MODEL_MAGIC & 255};

static unsigned get_byte(rdz_reader *reader)
{
    return (unsigned)rdz_get_uint(reader, 1);
}

static bool parse_header(rdz_reader *reader, ridgez_model *model)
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
    model->rates.near = get_byte(reader);
    model->rates.wide = get_byte(reader);
    model->rates.head = get_byte(reader);
    model->layer_count = get_byte(reader);
    return rdz_shape_valid(shape) && model->layer_count <= RDZ_MAX_LAYERS;
}

static bool parse_layer(rdz_reader *reader, unsigned inputs, rdz_layer *layer)
{
    layer->inputs = inputs;
    layer->units = (unsigned)rdz_get_uint(reader, UNITS_SIZE);
    layer->weights = (const int8_t *)rdz_get_bytes(reader, (uint64_t)layer->units * inputs);
    layer->biases = rdz_get_bytes(reader, (uint64_t)layer->units * BIAS_SIZE);
    if (reader->failed || layer->units < 1 || layer->units > RDZ_MAX_UNITS)
        return false;
    for (unsigned unit = 0; unit < layer->units; unit++) {
        int32_t bias = rdz_layer_bias(layer, unit);
        if (bias < -RDZ_MAX_BIAS || bias > RDZ_MAX_BIAS)
            return false;
    }
    return true;
}

static bool parse_weights(rdz_reader *reader, ridgez_model *model)
{
    const rdz_shape *shape = &model->shape;
    unsigned inputs = rdz_shape_inputs(shape);
    for (unsigned i = 0; i < model->layer_count; i++) {
        if (!parse_layer(reader, inputs, model->layers + i))
            return false;
        inputs = model->layers[i].units;
    }
    if (inputs > RDZ_MAX_UNITS) /* the head has the same limit where it reads the raw inputs */
        return false;
    const uint64_t nodes = rdz_shape_nodes(shape);
    model->head_weights =
        (const int8_t *)rdz_get_bytes(reader, rdz_shape_gates(shape) * nodes * inputs);
    model->head_biases = rdz_get_bytes(reader, LOGIT_SIZE * nodes);
    model->table = rdz_get_bytes(reader, LOGIT_SIZE * rdz_shape_table_size(shape));
    return true;
}

ridgez_status rdz_model_parse_trusted(const uint8_t *data, size_t size, ridgez_model *model)
{
    *model = (ridgez_model){0};
    rdz_reader reader = {.data = data, .size = size, .position = sizeof magic};
    const unsigned version = get_byte(&reader);
    if (version == 0)
        return RIDGEZ_ERROR_DAMAGED;
    if (version != RDZ_MODEL_VERSION_1 && version != RDZ_MODEL_VERSION)
        return RIDGEZ_ERROR_UNSUPPORTED;
    if (!parse_header(&reader, model) || !parse_weights(&reader, model))
        return RIDGEZ_ERROR_DAMAGED;
    if (version == RDZ_MODEL_VERSION_1 && rdz_shape_needs_map(&model->shape))
        return RIDGEZ_ERROR_DAMAGED;
    if (version == RDZ_MODEL_VERSION_1)
        model->training = (rdz_training_record){.flags = RDZ_TRAINING_INCOMPLETE};
    else if (!rdz_training_record_read(&reader, &model->training))
        return RIDGEZ_ERROR_DAMAGED;
    model->checksum = (uint32_t)rdz_get_uint(&reader, CHECKSUM_SIZE);
    if (reader.failed || reader.position != size)
        return RIDGEZ_ERROR_DAMAGED;
    return RIDGEZ_OK;
}

/* A file that is cut short within the magic counts too. */
static bool starts_with_magic(const uint8_t *data, size_t size)
{
    const size_t compared = size < sizeof magic ? size : sizeof magic;
    return compared > 0 && memcmp(data, magic, compared) == 0;
}

/* Every version of the file ends with a checksum, so that damage cannot pass for a newer version.
 * The sum is taken over the right magic, whatever the file has. So it tells a model file with a
 * damaged magic from a file of another kind. */
static bool ends_with_checksum(const uint8_t *data, size_t size)
{
    if (size < sizeof magic + CHECKSUM_SIZE)
        return false;
    rdz_reader end = {.data = data, .size = size, .position = size - CHECKSUM_SIZE};
    uLong crc = crc32_z(0, magic, sizeof magic);
    crc = crc32_z(crc, data + sizeof magic, end.position - sizeof magic);
    return rdz_checksum_matches(crc, rdz_get_uint(&end, CHECKSUM_SIZE));
}

ridgez_status rdz_model_parse(const uint8_t *data, size_t size, ridgez_model *model)
{
    const bool has_magic = starts_with_magic(data, size);
    const bool has_checksum = ends_with_checksum(data, size);
    if (!has_magic && !has_checksum)
        return RIDGEZ_ERROR_FORMAT;
    if (!has_magic || !has_checksum)
        return RIDGEZ_ERROR_DAMAGED;
    return rdz_model_parse_trusted(data, size, model);
}

bool ridgez_model_is_channel(const ridgez_model *model)
{
    return model && rdz_shape_is_channel(&model->shape);
}

bool ridgez_model_needs_map(const ridgez_model *model)
{
    return model && rdz_shape_needs_map(&model->shape);
}

uint32_t ridgez_model_checksum(const ridgez_model *model)
{
    return model ? model->checksum : 0;
}

ridgez_recognition ridgez_model_recognises(const ridgez_model *model, const ridgez_image *image)
{
    return rdz_training_record_recognises(model ? &model->training : &rdz_built_in_record, image);
}
