/* Reads a pattern: its size, then for each plane a step and a grey payload of multiples of it. */
#include "codec/grey/v2/pattern.h"

#include "codec/grey/grey.h"

static ridgez_status read_plane(rdz_reader *reader, rdz_pattern *pattern, unsigned index,
                                ridgez_image *page)
{
    int32_t step = (int32_t)rdz_get_uint(reader, 2);
    if (!step)
        return RIDGEZ_OK;
    rdz_coding coding = {.codec = &rdz_grey_codec, .model = (unsigned)rdz_get_uint(reader, 1)};
    uint64_t size = rdz_get_varint(reader);
    coding.payload = rdz_get_bytes(reader, size);
    coding.payload_size = (size_t)size;
    if (reader->failed)
        return RIDGEZ_ERROR_DAMAGED;
    const ridgez_raster *plane = &page->raster;
    const rdz_page_job job = {.options = &(ridgez_options){0}};
    ridgez_status status = rdz_payload_decode_page(&coding, &job, page);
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

static rdz_pattern *create(uint32_t width, uint32_t height)
{
    size_t stride = (size_t)width + 2 * GREY_MARGIN;
    uint64_t size = sizeof(grey_mark) * (uint64_t)stride * (height + 2 * GREY_MARGIN);
    rdz_pattern *pattern = size < SIZE_MAX / 2 ? calloc(sizeof *pattern + (size_t)size, 1) : NULL;
    if (pattern)
        *pattern = (rdz_pattern){width, height, (ptrdiff_t)stride,
                                 pattern->memory + GREY_MARGIN * (stride + 1)};
    return pattern;
}

ridgez_status rdz_pattern_load(const uint8_t *bytes, size_t size, uint64_t max_pixels,
                               rdz_pattern **pattern)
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
    rdz_pattern *made = create(plane.width, plane.height);
    ridgez_status status = made ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
    for (unsigned index = 0; !status && index < GREY_PATTERN_PLANES; index++) {
        ridgez_image page = {.kind = RIDGEZ_KIND_GREY, .raster = plane};
        status = read_plane(&reader, made, index, &page);
        ridgez_image_free(&page);
    }
    if (!status && (reader.failed || reader.position != size))
        status = RIDGEZ_ERROR_DAMAGED;
    if (status)
        rdz_pattern_free(made);
    else
        *pattern = made;
    return status;
}

void rdz_pattern_free(rdz_pattern *pattern)
{
    free(pattern);
}
