/* Fuzzes the grey codec and its patterns. The input is a byte of choices, the width and the height
 * less one, two bytes of maxval, and then a payload, samples to code, or a pattern. */
#include "tests/fuzz/targets.h"

#include "codec/grey/grey.h"
#include "codec/grey/pattern.h"
#include "codec/kind.h"

#include <string.h>

enum {
    HEAD = 5,
    MAX_SIDE = 24,
    /* The low two bits of the choices give the level. */
    GIVEN = 4,
    PATTERNED = 8,
    ENCODE = 16,
    LOAD = 32
};

static ridgez_image page_of(const uint8_t *head, const uint8_t *bytes, size_t size)
{
    ridgez_raster raster = {head[1] % MAX_SIDE + 1U, head[2] % MAX_SIDE + 1U,
                            (uint16_t)rdz_max(head[3] << 8 | head[4], 1), NULL};
    raster.samples = calloc(raster.width, raster.height * sizeof *raster.samples);
    REQUIRE(raster.samples);
    for (size_t i = 0; size && i < (size_t)raster.width * raster.height; i++)
        raster.samples[i] = (uint16_t)((bytes[2 * i % size] << 8 | bytes[(2 * i + 1) % size]) %
                                       (raster.maxval + 1));
    return (ridgez_image){.kind = RIDGEZ_KIND_GREY, .raster = raster};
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

/* If `coded` is set, the input is samples, and it gets their payload. */
static ridgez_status code(const uint8_t *data, size_t size, ridgez_buffer *coded)
{
    static const uint8_t texture[] = {0, 0, 255, 255, 3, 200, 17};
    static const ridgez_level levels[] = {RIDGEZ_LEVEL_FAST, RIDGEZ_LEVEL_DEFAULT,
                                          RIDGEZ_LEVEL_BEST, RIDGEZ_LEVEL_FAST};
    ridgez_image page = page_of(data, data + HEAD, size - HEAD), decoded = page_of(data, NULL, 0);
    ridgez_image given = page_of(data, texture, sizeof texture);
    ridgez_buffer bytes = pattern_for(&page.raster);
    ridgez_pattern *pattern;
    REQUIRE(!rdz_pattern_load(bytes.data, bytes.size, 0, &pattern));
    ridgez_options options = {.level = levels[*data % 4],
                              .given_page = &given,
                              .pattern = *data & PATTERNED ? pattern : NULL};
    rdz_coding coding = {.model = *data % 4 == 3 ? 0 : 16U + *data % 4,
                         .conditional = *data & GIVEN,
                         .reference_checksum = rdz_raster_checksum(&given.raster),
                         .payload = data + HEAD,
                         .payload_size = size - HEAD};
    if (coded) {
        const rdz_warp *warp = *data & GIVEN ? &RDZ_IDENTITY_WARP : NULL;
        REQUIRE(!rdz_grey_encode(&page.raster, &options, warp, &coding, coded));
        coding.payload = coded->data;
        coding.payload_size = coded->size;
    }
    ridgez_status status = rdz_grey_decode(&coding, &options, &decoded.raster, NULL);
    REQUIRE(status != RIDGEZ_ERROR_MEMORY && (status || rdz_kind_of(&decoded)->valid(&decoded)));
    REQUIRE(!coded || (!status && ridgez_same_pixels(&page, &decoded)));
    rdz_pattern_free(pattern);
    ridgez_buffer_free(&bytes);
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
    ridgez_pattern *pattern = NULL;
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

static void seed(fuzz_seed_taker *take, void *context)
{
    ridgez_buffer body;
    for (uint8_t level = 0; level < 3; level++)
        for (int sides = 0; sides <= GIVEN + PATTERNED; sides += GIVEN + PATTERNED) {
            uint8_t input[] = {(uint8_t)(ENCODE | sides | level),
                               13,
                               9,
                               sides ? 255 : 0,
                               255,
                               0,
                               9,
                               1,
                               40,
                               2,
                               90,
                               3,
                               99,
                               2,
                               70,
                               1,
                               30,
                               0,
                               11};
            take(input, sizeof input, context);
            REQUIRE(!code(input, sizeof input, &body));
            input[0] ^= ENCODE;
            take_with_head(input, &body, take, context);
        }
    body = pattern_for(&(ridgez_raster){.width = 5, .height = 4});
    take_with_head((uint8_t[HEAD]){LOAD}, &body, take, context);
}

const fuzz_target fuzz_grey = {"grey", run, seed};
