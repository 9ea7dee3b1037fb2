/* Choosing whether a page is a near copy, and which of its pixels are copied. */
#include "codec/grey/near_copy.h"

enum {
    /* A shorter run of equal pixels may be chance, and its flags would cost more than they save. */
    LEAST_RUN = 8,
    LEAST_COPIED_PARTS = 8 /* a near copy shares over one part in so many of its detail */
};

/* Flat areas are equal by chance. So only DETAIL counts: pixels that differ from their left ones.
 */
bool rdz_grey_is_near_copy(const ridgez_raster *raster, const grey_ranks *ranks,
                           const grey_sides *sides)
{
    uint64_t detail = 0;
    uint64_t copied = 0;
    for (uint32_t y = 0; y < raster->height; y++) {
        const uint16_t *samples = raster->samples + (size_t)y * raster->width;
        const uint16_t *reference = grey_reference_row(sides, y);
        uint32_t run = 0; /* the detail since the last pixel that differed from the reference's */
        for (uint32_t x = 1; x < raster->width; x++) {
            const bool is_detail = samples[x] != samples[x - 1];
            const bool is_equal = ranks->rank_of[samples[x]] == reference[x];
            run = is_equal ? run + is_detail : 0;
            detail += is_detail;
            copied += is_detail && run >= LEAST_RUN;
        }
    }
    return copied * LEAST_COPIED_PARTS > detail;
}

/* A pixel of a short run is copied all the same if the one above it is. */
void rdz_grey_choose_copied(const grey_walk *walk, const uint16_t *ranks)
{
    const uint16_t *reference = grey_reference_row(&walk->sides, walk->y);
    uint32_t x = 0;
    while (x < walk->width) {
        uint32_t run_end = x;
        while (run_end < walk->width && ranks[run_end] == reference[run_end])
            run_end++;
        const bool is_long = run_end - x >= LEAST_RUN;
        for (; x < run_end; x++)
            walk->copied[x] = is_long || walk->copied_above[x];
        if (x < walk->width)
            walk->copied[x++] = false;
    }
}
