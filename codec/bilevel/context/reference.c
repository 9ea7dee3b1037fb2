/* The given print as the channel model sees it. */
#include "codec/bilevel/context/reference.h"

#include <limits.h>
#include <stdlib.h>

_Static_assert((int)RDZ_WARP_INK == RDZ_MAX_INPUT, "warped pixels serve as features");

static size_t origin(const rdz_reference *reference)
{
    return ((size_t)reference->stride + 1) * RDZ_REFERENCE_MARGIN;
}

ridgez_status rdz_reference_create(rdz_reference *reference, uint32_t width, uint32_t height)
{
    size_t stride = width + 2 * RDZ_REFERENCE_MARGIN, rows = height + 2 * RDZ_REFERENCE_MARGIN;
    *reference = (rdz_reference){(int32_t)width, (int32_t)height, (ptrdiff_t)stride, NULL, NULL};
    uint8_t *planes = calloc(2 * rows, stride);
    if (!planes)
        return RIDGEZ_ERROR_MEMORY;
    reference->grey = planes + origin(reference);
    reference->columns = reference->grey + rows * stride;
    return RIDGEZ_OK;
}

void rdz_reference_index(rdz_reference *reference)
{
    ptrdiff_t stride = reference->stride, width = reference->width;
    for (ptrdiff_t y = 0; y < reference->height + CHAR_BIT; y++) {
        const uint8_t *grey = reference->grey + y * stride;
        const uint8_t *above = reference->columns + (y - 1) * stride;
        uint8_t *restrict columns = reference->columns + y * stride;
        for (ptrdiff_t x = 0; x < width; x++)
            columns[x] = (uint8_t)(above[x] << 1 | (grey[x] >= RDZ_MID_INPUT));
    }
}

ridgez_status rdz_reference_warp(rdz_reference *reference, uint32_t width, uint32_t height,
                                 const rdz_warp *warp, const ridgez_bitmap *given)
{
    ridgez_status status = rdz_reference_create(reference, width, height);
    if (!status)
        status =
            rdz_warp_apply(warp, given, width, height, reference->grey, (size_t)reference->stride);
    if (!status)
        rdz_reference_index(reference);
    return status;
}

void rdz_reference_free(rdz_reference *reference)
{
    if (reference->grey)
        free(reference->grey - origin(reference));
    *reference = (rdz_reference){0};
}
