/* Fuzzes the grey codec and its patterns. The input is a byte of choices, the width and the height
 * less one, two bytes of maxval, and then a payload, samples to code, or a pattern. */
#include "tests/fuzz/targets.h"

#include "codec/grey/grey.h"
#include "codec/grey/models.h"
#include "codec/grey/v2/pattern.h"
#include "lib/base/bytes.h"
#include "lib/base/image.h"

#include <stdlib.h>
#include <string.h>

/* The bytes that open the input. */
enum {
    HEAD_CHOICES,
    HEAD_WIDTH,
    HEAD_HEIGHT,
    HEAD_MAXVAL_HIGH,
    HEAD_MAXVAL_LOW,
    HEAD_SIZE
};

/* The bits of the choices. */
enum {
    MODEL_MASK = 3,    /* an index of `models` */
    CONDITIONAL = 4,   /* the page has a reference */
    PATTERNED = 8,     /* a pattern is at hand */
    ENCODE = 16,       /* the rest is samples, and not a payload */
    LOAD_PATTERN = 32, /* the rest is a pattern */
    OTHER_SHAPE = 64,  /* the reference differs from the page in size and maxval */
    NEWER_MODEL = 128  /* the level's newer model, and not that of ridgez 0.2.0 */
};

enum {
    MAX_SIDE = 24
};

/* A larger network gets a smaller page, so that no input takes long. Each page can still hold two
 * of its network's batches, so that it codes with weights that it has learnt. */
static const struct {
    unsigned number, newer_number;
    ridgez_level level;
    uint32_t max_side;
} models[MODEL_MASK + 1] = {{16, 19, RIDGEZ_LEVEL_FAST, MAX_SIDE},
                            {17, 20, RIDGEZ_LEVEL_DEFAULT, 16},
                            {18, 21, RIDGEZ_LEVEL_BEST, 12},
                            {RDZ_MODEL_STORED, RDZ_MODEL_STORED, RIDGEZ_LEVEL_FAST, MAX_SIDE}};

static unsigned model_of(const uint8_t *head)
{
    const unsigned row = head[HEAD_CHOICES] & MODEL_MASK;
    return head[HEAD_CHOICES] & NEWER_MODEL ? models[row].newer_number : models[row].number;
}

static ridgez_raster shape_of(const uint8_t *head)
{
    uint32_t max_side = models[head[HEAD_CHOICES] & MODEL_MASK].max_side;
    int32_t maxval = head[HEAD_MAXVAL_HIGH] << 8 | head[HEAD_MAXVAL_LOW];
    return (ridgez_raster){.width = head[HEAD_WIDTH] % max_side + 1,
                           .height = head[HEAD_HEIGHT] % max_side + 1,
                           .maxval = (uint16_t)rdz_max(maxval, 1)};
}

/* The bytes are repeated to fill the page. With none it is black. */
static ridgez_image page_of(ridgez_raster raster, const uint8_t *bytes, size_t size)
{
    raster.samples = calloc(raster.width, raster.height * sizeof *raster.samples);
    REQUIRE(raster.samples);
    for (size_t i = 0; size && i < (size_t)raster.width * raster.height; i++) {
        int word = bytes[2 * i % size] << 8 | bytes[(2 * i + 1) % size];
        raster.samples[i] = (uint16_t)(word % (raster.maxval + 1));
    }
    return (ridgez_image){.kind = RIDGEZ_KIND_GREY, .raster = raster};
}

static ridgez_image reference_for(const uint8_t *head)
{
    static const uint8_t texture[] = {0, 0, 255, 255, 3, 200, 17};
    static const ridgez_raster other_shape = {.width = 7, .height = 5, .maxval = 1000};
    return page_of(head[HEAD_CHOICES] & OTHER_SHAPE ? other_shape : shape_of(head), texture,
                   sizeof texture);
}

/* Two planes of raw samples, with steps that reach the limits of a mark. */
static ridgez_buffer pattern_for(const ridgez_raster *raster)
{
    const unsigned step = 80;
    const size_t pixels = (size_t)raster->width * raster->height;
    rdz_writer writer = {0};
    ridgez_buffer bytes;
    rdz_put_uint(&writer, raster->width, 2);
    rdz_put_uint(&writer, raster->height, 2);
    for (size_t plane = 0; plane < 2; plane++) {
        rdz_put_uint(&writer, step, 2);
        rdz_put_uint(&writer, RDZ_MODEL_STORED, 1);
        rdz_put_varint(&writer, pixels);
        for (size_t i = 0; i < pixels; i++)
            rdz_put_uint(&writer, (uint8_t)(i * i * (plane + 37)), 1);
    }
    REQUIRE(!rdz_writer_finish(&writer, &bytes));
    return bytes;
}

static rdz_pattern *load_pattern_for(const ridgez_raster *raster)
{
    ridgez_buffer bytes = pattern_for(raster);
    rdz_pattern *pattern;
    REQUIRE(!rdz_pattern_load(bytes.data, bytes.size, 0, &pattern));
    ridgez_buffer_free(&bytes);
    return pattern;
}

/* A page must decode under any model, so this also uses those that the encoder would not pick. */
static void encode(const ridgez_image *page, const rdz_page_job *job, rdz_coding *coding,
                   ridgez_buffer *payload)
{
    const grey_model *model = rdz_grey_model_numbered(coding->model);
    if (!model || model == rdz_grey_model_at_level(model->level, coding->conditional)) {
        REQUIRE(!rdz_payload_encode(&rdz_grey_codec, page, job, coding, payload));
        return;
    }
    REQUIRE(!rdz_grey_codec.encode(page, job, coding, payload));
    coding->payload = payload->data;
    coding->payload_size = payload->size;
}

/* If `coded` is set, the input is samples, and it gets their payload. */
static ridgez_status code(const uint8_t *data, size_t size, ridgez_buffer *coded)
{
    const ridgez_raster shape = shape_of(data);
    ridgez_image page = page_of(shape, data + HEAD_SIZE, coded ? size - HEAD_SIZE : 0);
    ridgez_image decoded = {.kind = RIDGEZ_KIND_GREY, .raster = shape};
    ridgez_image reference =
        data[HEAD_CHOICES] & CONDITIONAL ? reference_for(data) : (ridgez_image){0};
    rdz_pattern *pattern = data[HEAD_CHOICES] & PATTERNED ? load_pattern_for(&shape) : NULL;
    ridgez_options options = {.level = models[data[HEAD_CHOICES] & MODEL_MASK].level};
    const rdz_warp identity = RDZ_IDENTITY_WARP;
    rdz_page_job job = {.options = &options, .pattern = pattern};
    rdz_coding coding = {.codec = &rdz_grey_codec,
                         .model = model_of(data),
                         .payload = data + HEAD_SIZE,
                         .payload_size = size - HEAD_SIZE};
    if (data[HEAD_CHOICES] & CONDITIONAL) {
        job.reference = &reference;
        job.warp = &identity;
        coding.conditional = true;
        coding.reference_checksum = rdz_page_checksum(&reference);
    }
    if (coded)
        encode(&page, &job, &coding, coded);
    ridgez_status status = rdz_payload_decode(&coding, &job, &decoded);
    REQUIRE(status != RIDGEZ_ERROR_MEMORY && (status || rdz_pixels_valid(&decoded)));
    REQUIRE(!coded || (!status && ridgez_same_pixels(&page, &decoded)));
    rdz_pattern_free(pattern);
    ridgez_image_free(&page);
    ridgez_image_free(&decoded);
    ridgez_image_free(&reference);
    return status;
}

static ridgez_status load_pattern(const uint8_t *bytes, size_t size)
{
    rdz_pattern *pattern = NULL;
    ridgez_status status = rdz_pattern_load(bytes, size, MAX_SIDE * MAX_SIDE, &pattern);
    rdz_pattern_free(pattern);
    return status;
}

static ridgez_status run(const uint8_t *data, size_t size)
{
    if (size <= HEAD_SIZE)
        return RIDGEZ_ERROR_DAMAGED;
    if (data[HEAD_CHOICES] & LOAD_PATTERN)
        return load_pattern(data + HEAD_SIZE, size - HEAD_SIZE);
    ridgez_buffer coded = {0};
    ridgez_status status = code(data, size, data[HEAD_CHOICES] & ENCODE ? &coded : NULL);
    ridgez_buffer_free(&coded);
    return status;
}

static void take_with_head(const uint8_t *head, ridgez_buffer *body, fuzz_seed_taker *take,
                           void *context)
{
    uint8_t input[HEAD_SIZE + 4 * MAX_SIDE * MAX_SIDE];
    REQUIRE(body->size <= sizeof input - HEAD_SIZE);
    memcpy(input, head, HEAD_SIZE);
    memcpy(input + HEAD_SIZE, body->data, body->size);
    take(input, HEAD_SIZE + body->size, context);
    ridgez_buffer_free(body);
}

/* Takes samples to code, and then the payload that they give. */
static void take_page(unsigned choices, uint16_t maxval, fuzz_seed_taker *take, void *context)
{
    static const uint8_t samples[] = {0, 9, 1, 40, 2, 90, 3, 99, 2, 70, 1, 30, 0, 11};
    uint8_t input[HEAD_SIZE + sizeof samples] = {(uint8_t)(choices | ENCODE), 10, 7,
                                                 (uint8_t)(maxval >> 8), (uint8_t)maxval};
    memcpy(input + HEAD_SIZE, samples, sizeof samples);
    take(input, sizeof input, context);
    ridgez_buffer payload;
    REQUIRE(!code(input, sizeof input, &payload));
    input[HEAD_CHOICES] = (uint8_t)choices;
    take_with_head(input, &payload, take, context);
}

static void seed(fuzz_seed_taker *take, void *context)
{
    for (unsigned model = 0; models[model].number != RDZ_MODEL_STORED; model++) {
        take_page(model, 255, take, context);
        take_page(model | NEWER_MODEL, 255, take, context);
        take_page(model | CONDITIONAL | OTHER_SHAPE, 4095, take, context);
        take_page(model | CONDITIONAL | PATTERNED, 65535, take, context);
        take_page(model | CONDITIONAL | NEWER_MODEL | OTHER_SHAPE, 255, take, context);
        take_page(model | CONDITIONAL | NEWER_MODEL | PATTERNED, 65535, take, context);
    }
    ridgez_buffer pattern = pattern_for(&(ridgez_raster){.width = 5, .height = 4});
    take_with_head((uint8_t[HEAD_SIZE]){LOAD_PATTERN}, &pattern, take, context);
}

const fuzz_target fuzz_grey = {"grey", run, seed};
