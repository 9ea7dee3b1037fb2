/* Reads a pattern: its size, then for each plane a step and a grey payload of multiples of it. */
#include "codec/grey/v2/pattern.h"

#include "codec/grey/grey.h"

static ridgez_status read_plane(rdz_reader *reader, ridgez_pattern *pattern, unsigned index,
                                ridgez_raster *plane)
{
    int32_t step = (int32_t)rdz_get_uint(reader, 2);
    if (!step)
        return RIDGEZ_OK;
    rdz_coding coding = {.model = (unsigned)rdz_get_uint(reader, 1)};
    uint64_t size = rdz_get_varint(reader);
    coding.payload = rdz_get_bytes(reader, size);
    coding.payload_size = (size_t)size;
    if (reader->failed)
        return RIDGEZ_ERROR_DAMAGED;
    ridgez_status status = rdz_grey_decode(&coding, &(ridgez_options){0}, plane, NULL);
    if (status)
        return status == RIDGEZ_ERROR_NEED_REFERENCE ? RIDGEZ_ERROR_DAMAGED : status;
    const uint16_t *sample = plane->samples;
    for (ptrdiff_t y = 0; y < (ptrdiff_t)plane->height; y++)
        for (ptrdiff_t x = 0; x < (ptrdiff_t)plane->width; x++) {
            grey_mark *mark = pattern->marks + y * pattern->stride + x;
            *(index ? &mark->spread : &mark->bias) =
                (int16_t)rdz_clamp((*sample++ - GREY_PATTERN_ZERO) * step, -GREY_PATTERN_MAX_MARK,
                                   GREY_PATTERN_MAX_MARK);
        }
    return RIDGEZ_OK;
}

static ridgez_pattern *create(uint32_t width, uint32_t height)
{
    size_t stride = (size_t)width + 2 * GREY_MARGIN;
    uint64_t size = sizeof(grey_mark) * (uint64_t)stride * (height + 2 * GREY_MARGIN);
    ridgez_pattern *pattern =
        size < SIZE_MAX / 2 ? calloc(sizeof *pattern + (size_t)size, 1) : NULL;
    if (pattern)
        *pattern = (ridgez_pattern){width, height, (ptrdiff_t)stride,
                                    pattern->memory + GREY_MARGIN * (stride + 1)};
    return pattern;
}

ridgez_status rdz_pattern_load(const uint8_t *bytes, size_t size, uint64_t max_pixels,
                               ridgez_pattern **pattern)
{
    rdz_reader reader = {.data = bytes, .size = size};
    ridgez_raster plane = {.maxval = GREY_PATTERN_MAXVAL};
    plane.width = (uint32_t)rdz_get_uint(&reader, 2);
    plane.height = (uint32_t)rdz_get_uint(&reader, 2);
    size_t pixels = (size_t)plane.width * plane.height;
    *pattern = NULL;
    if (!pixels)
        return RIDGEZ_ERROR_DAMAGED;
    if (pixels > (max_pixels ? max_pixels : RIDGEZ_DEFAULT_MAX_PIXELS))
        return RIDGEZ_ERROR_LIMIT;
    ridgez_pattern *made = create(plane.width, plane.height);
    plane.samples = calloc(pixels, sizeof *plane.samples);
    ridgez_status status = made && plane.samples ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
    for (unsigned index = 0; !status && index < GREY_PATTERN_PLANES; index++)
        status = read_plane(&reader, made, index, &plane);
    if (!status && (reader.failed || reader.position != size))
        status = RIDGEZ_ERROR_DAMAGED;
    free(plane.samples);
    if (status)
        rdz_pattern_free(made);
    else
        *pattern = made;
    return status;
}

void rdz_pattern_free(ridgez_pattern *pattern)
{
    free(pattern);
}
