/* Makes the planes of the warped reference. */
#include "codec/bilevel/context/warped.h"

#include <limits.h>
#include <stdlib.h>

_Static_assert((int)RDZ_WARP_INK == RDZ_MAX_INPUT, "warped pixels serve as features");

/* The offset of pixel (0, 0) in its plane. */
static size_t origin(const rdz_warped *warped)
{
    return ((size_t)warped->stride + 1) * RDZ_WARPED_MARGIN;
}

ridgez_status rdz_warped_create(rdz_warped *warped, uint32_t width, uint32_t height)
{
    const size_t stride = width + 2 * RDZ_WARPED_MARGIN;
    const size_t rows = height + 2 * RDZ_WARPED_MARGIN;
    *warped = (rdz_warped){
        .width = (int32_t)width, .height = (int32_t)height, .stride = (ptrdiff_t)stride};
    uint8_t *planes = calloc(2 * rows, stride);
    if (!planes)
        return RIDGEZ_ERROR_MEMORY;
    warped->grey = planes + origin(warped);
    warped->columns = warped->grey + rows * stride;
    return RIDGEZ_OK;
}

void rdz_warped_fill_columns(rdz_warped *warped)
{
    const ptrdiff_t stride = warped->stride;
    const ptrdiff_t width = warped->width;
    /* The bytes just below the page still hold its last rows. */
    for (ptrdiff_t y = 0; y < warped->height + CHAR_BIT; y++) {
        const uint8_t *grey = warped->grey + y * stride;
        const uint8_t *above = warped->columns + (y - 1) * stride;
        uint8_t *restrict columns = warped->columns + y * stride;
        for (ptrdiff_t x = 0; x < width; x++)
            columns[x] = (uint8_t)(above[x] << 1 | (grey[x] >= RDZ_MID_INPUT));
    }
}

ridgez_status rdz_warped_from_reference(rdz_warped *warped, uint32_t width, uint32_t height,
                                        const rdz_warp *warp, const ridgez_bitmap *reference)
{
    ridgez_status status = rdz_warped_create(warped, width, height);
    if (status)
        return status;
    status = rdz_warp_apply(warp, reference, width, height, warped->grey, (size_t)warped->stride);
    if (!status)
        rdz_warped_fill_columns(warped);
    return status;
}

void rdz_warped_free(rdz_warped *warped)
{
    if (warped->grey)
        free(warped->grey - origin(warped));
    *warped = (rdz_warped){0};
}
