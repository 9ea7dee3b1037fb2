/* Fuzzes the grey codec and its patterns. The input is a byte of choices, the width and the height
 * less one, two bytes of maxval, and then a payload, samples to code, or a pattern. */
#include "tests/fuzz/targets.h"

#include "codec/grey/grey.h"
#include "codec/grey/v2/pattern.h"
#include "lib/base/image.h"

#include <string.h>

enum {
    HEAD = 5,
    MAX_SIDE = 24,
    /* The choices. */
    MODEL_MASK = 3, /* an index of `models` */
    GIVEN = 4,
    PATTERNED = 8,
    ENCODE = 16,
    LOAD = 32,
    OTHER_SHAPE = 64 /* the reference differs from the page in size and maxval */
};

/* A larger network gets a smaller page, so that no input takes long. Each page can still hold two
 * of its network's batches, so that it codes with weights that it has learnt. */
static const struct {
    unsigned number;
    ridgez_level level;
    uint32_t max_side;
} models[MODEL_MASK + 1] = {{16, RIDGEZ_LEVEL_FAST, MAX_SIDE},
                            {17, RIDGEZ_LEVEL_DEFAULT, 16},
                            {18, RIDGEZ_LEVEL_BEST, 12},
                            {0, RIDGEZ_LEVEL_FAST, MAX_SIDE}}; /* stored */

static ridgez_raster shape_of(const uint8_t *head)
{
    uint32_t max_side = models[*head & MODEL_MASK].max_side;
    return (ridgez_raster){.width = head[1] % max_side + 1,
                           .height = head[2] % max_side + 1,
                           .maxval = (uint16_t)rdz_max(head[3] << 8 | head[4], 1)};
}

/* The bytes are repeated to fill the page. With none it is black. */
static ridgez_image page_of(ridgez_raster raster, const uint8_t *bytes, size_t size)
{
    raster.samples = calloc(raster.width, raster.height * sizeof *raster.samples);
    REQUIRE(raster.samples);
    for (size_t i = 0; size && i < (size_t)raster.width * raster.height; i++)
        raster.samples[i] = (uint16_t)((bytes[2 * i % size] << 8 | bytes[(2 * i + 1) % size]) %
                                       (raster.maxval + 1));
    return (ridgez_image){.kind = RIDGEZ_KIND_GREY, .raster = raster};
}

static ridgez_image reference_for(const uint8_t *head)
{
    static const uint8_t texture[] = {0, 0, 255, 255, 3, 200, 17};
    static const ridgez_raster other_shape = {.width = 7, .height = 5, .maxval = 1000};
    return page_of(*head & OTHER_SHAPE ? other_shape : shape_of(head), texture, sizeof texture);
}

/* Two planes of raw samples, with steps that reach the limits of a mark. */
static ridgez_buffer pattern_for(const ridgez_raster *raster)
{
    rdz_writer writer = {0};
    ridgez_buffer bytes;
    rdz_put_uint(&writer, raster->width << 16 | raster->height, 4);
    for (size_t plane = 0, pixels = (size_t)raster->width * raster->height; plane < 2; plane++) {
        rdz_put_uint(&writer, 80 << 8, 3);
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

/* If `coded` is set, the input is samples, and it gets their payload. */
static ridgez_status code(const uint8_t *data, size_t size, ridgez_buffer *coded)
{
    const ridgez_raster shape = shape_of(data);
    ridgez_image page = page_of(shape, data + HEAD, coded ? size - HEAD : 0);
    ridgez_image decoded = {.kind = RIDGEZ_KIND_GREY, .raster = shape};
    ridgez_image given = *data & GIVEN ? reference_for(data) : (ridgez_image){0};
    rdz_pattern *pattern = *data & PATTERNED ? load_pattern_for(&shape) : NULL;
    ridgez_options options = {.level = models[*data & MODEL_MASK].level};
    rdz_page_job job = {.options = &options, .pattern = pattern};
    rdz_coding coding = {.codec = &rdz_grey_codec,
                         .model = models[*data & MODEL_MASK].number,
                         .payload = data + HEAD,
                         .payload_size = size - HEAD};
    if (*data & GIVEN) {
        job.reference = &given;
        job.warp = &RDZ_IDENTITY_WARP;
        coding.conditional = true;
        coding.reference_checksum = rdz_page_checksum(&given);
    }
    if (coded)
        REQUIRE(!rdz_payload_encode_page(&rdz_grey_codec, &page, &job, &coding, coded));
    ridgez_status status = rdz_payload_decode_page(&coding, &job, &decoded);
    REQUIRE(status != RIDGEZ_ERROR_MEMORY && (status || rdz_pixels_valid(&decoded)));
    REQUIRE(!coded || (!status && ridgez_same_pixels(&page, &decoded)));
    rdz_pattern_free(pattern);
    ridgez_image_free(&page);
    ridgez_image_free(&decoded);
    ridgez_image_free(&given);
    return status;
}

static ridgez_status run(const uint8_t *data, size_t size)
{
    if (size <= HEAD)
        return RIDGEZ_ERROR_DAMAGED;
    ridgez_buffer coded = {0};
    rdz_pattern *pattern = NULL;
    ridgez_status status =
        *data & LOAD ? rdz_pattern_load(data + HEAD, size - HEAD, MAX_SIDE * MAX_SIDE, &pattern)
                     : code(data, size, *data & ENCODE ? &coded : NULL);
    rdz_pattern_free(pattern);
    ridgez_buffer_free(&coded);
    return status;
}

static void take_with_head(const uint8_t *head, ridgez_buffer *body, fuzz_seed_taker *take,
                           void *context)
{
    uint8_t input[HEAD + 4 * MAX_SIDE * MAX_SIDE];
    REQUIRE(body->size <= sizeof input - HEAD);
    memcpy(input, head, HEAD);
    memcpy(input + HEAD, body->data, body->size);
    take(input, HEAD + body->size, context);
    ridgez_buffer_free(body);
}

/* Takes samples to code, and then the payload that they give. */
static void take_page(unsigned choices, uint16_t maxval, fuzz_seed_taker *take, void *context)
{
    static const uint8_t samples[] = {0, 9, 1, 40, 2, 90, 3, 99, 2, 70, 1, 30, 0, 11};
    uint8_t input[HEAD + sizeof samples] = {(uint8_t)(choices | ENCODE), 10, 7,
                                            (uint8_t)(maxval >> 8), (uint8_t)maxval};
    memcpy(input + HEAD, samples, sizeof samples);
    take(input, sizeof input, context);
    ridgez_buffer payload;
    REQUIRE(!code(input, sizeof input, &payload));
    input[0] = (uint8_t)choices;
    take_with_head(input, &payload, take, context);
}

static void seed(fuzz_seed_taker *take, void *context)
{
    for (unsigned model = 0; model < RDZ_GREY_DESIGNS; model++) {
        take_page(model, 255, take, context);
        take_page(model | GIVEN | OTHER_SHAPE, 4095, take, context);
        take_page(model | GIVEN | PATTERNED, 65535, take, context);
    }
    ridgez_buffer pattern = pattern_for(&(ridgez_raster){.width = 5, .height = 4});
    take_with_head((uint8_t[HEAD]){LOAD}, &pattern, take, context);
}

const fuzz_target fuzz_grey = {"grey", run, seed};
