/* Reads a pattern. It is stored as its width and height, and then as two planes: the biases, and
 * the spreads. A plane is a step, and a grey payload whose samples count such steps from
 * GREY_PATTERN_ZERO. A step of 0 stands for a plane of zeros, and has no payload. */
#include "codec/grey/v2/pattern.h"

#include "codec/grey/design.h"
#include "codec/grey/grey.h"
#include "lib/base/bytes.h"

typedef enum {
    PLANE_OF_BIASES,
    PLANE_OF_SPREADS
} plane_kind;

static void fill_marks(rdz_pattern *pattern, plane_kind kind, const uint16_t *samples, int32_t step)
{
    for (uint32_t y = 0; y < pattern->height; y++) {
        grey_mark *marks = pattern->marks + (ptrdiff_t)y * pattern->stride;
        for (uint32_t x = 0; x < pattern->width; x++) {
            const int32_t steps = *samples++ - GREY_PATTERN_ZERO;
            const int16_t ratio = (int16_t)learn_limit(steps * step, LEARN_MAX_RATIO);
            if (kind == PLANE_OF_BIASES)
                marks[x].bias = ratio;
            else
                marks[x].spread = ratio;
        }
    }
}

static ridgez_status read_plane(rdz_reader *reader, rdz_pattern *pattern, plane_kind kind)
{
    const int32_t step = (int32_t)rdz_get_uint(reader, 2);
    if (step == 0)
        return RIDGEZ_OK;
    rdz_coding coding = {.codec = &rdz_grey_codec};
    coding.model = (unsigned)rdz_get_uint(reader, 1);
    const uint64_t size = rdz_get_varint(reader);
    coding.payload = rdz_get_bytes(reader, size);
    coding.payload_size = (size_t)size;
    if (reader->failed)
        return RIDGEZ_ERROR_DAMAGED;

    const rdz_page_job job = {.options = &(ridgez_options){0}};
    ridgez_image plane = {.kind = RIDGEZ_KIND_GREY,
                          .raster = {.width = pattern->width,
                                     .height = pattern->height,
                                     .maxval = GREY_PATTERN_MAXVAL}};
    ridgez_status status = rdz_payload_decode(&coding, &job, &plane);
    if (!status)
        fill_marks(pattern, kind, plane.raster.samples, step);
    ridgez_image_free(&plane);
    /* A plane that asks for a pattern of its own can only be damaged. */
    return status == RIDGEZ_ERROR_NEED_REFERENCE ? RIDGEZ_ERROR_DAMAGED : status;
}

/* Returns a pattern of zeros, or NULL. */
static rdz_pattern *create(uint32_t width, uint32_t height)
{
    const size_t stride = (size_t)width + 2 * GREY_MARGIN;
    const uint64_t size = sizeof(grey_mark) * (uint64_t)stride * (height + 2 * GREY_MARGIN);
    if (size >= SIZE_MAX / 2)
        return NULL;
    rdz_pattern *pattern = calloc(sizeof *pattern + (size_t)size, 1);
    if (!pattern)
        return NULL;
    pattern->width = width;
    pattern->height = height;
    pattern->stride = (ptrdiff_t)stride;
    pattern->marks = pattern->memory + GREY_MARGIN * stride + GREY_MARGIN;
    return pattern;
}

ridgez_status rdz_pattern_load(const uint8_t *bytes, size_t size, uint64_t max_pixels,
                               rdz_pattern **pattern)
{
    *pattern = NULL;
    rdz_reader reader = {.data = bytes, .size = size};
    const uint32_t width = (uint32_t)rdz_get_uint(&reader, 2);
    const uint32_t height = (uint32_t)rdz_get_uint(&reader, 2);
    const uint64_t pixels = (uint64_t)width * height;
    if (pixels == 0)
        return RIDGEZ_ERROR_DAMAGED;
    if (pixels > (max_pixels ? max_pixels : RIDGEZ_DEFAULT_MAX_PIXELS))
        return RIDGEZ_ERROR_LIMIT;
    rdz_pattern *loaded = create(width, height);
    if (!loaded)
        return RIDGEZ_ERROR_MEMORY;

    ridgez_status status = read_plane(&reader, loaded, PLANE_OF_BIASES);
    if (!status)
        status = read_plane(&reader, loaded, PLANE_OF_SPREADS);
    if (!status && (reader.failed || reader.position != size))
        status = RIDGEZ_ERROR_DAMAGED;
    if (status) {
        rdz_pattern_free(loaded);
        return status;
    }
    *pattern = loaded;
    return RIDGEZ_OK;
}

void rdz_pattern_free(rdz_pattern *pattern)
{
    free(pattern);
}
