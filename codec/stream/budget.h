/* The limits on a whole stream, so that many pages cannot add up to more than one may take. */
#ifndef RDZ_BUDGET_H
#define RDZ_BUDGET_H

#include "lib/base/bitmap.h"

typedef struct {
    uint64_t pixels, text;
} rdz_budget;

static inline rdz_budget rdz_budget_of(uint64_t max_pixels)
{
    return (rdz_budget){max_pixels ? max_pixels : RIDGEZ_DEFAULT_MAX_PIXELS,
                        (uint64_t)16 * RIDGEZ_MAX_TEXT};
}

/* False if the page does not fit. */
static inline bool rdz_budget_spend(rdz_budget *left, const ridgez_bitmap *bitmap, size_t text_size)
{
    if (rdz_check_size(bitmap->width, bitmap->height, UINT64_MAX) || text_size > RIDGEZ_MAX_TEXT ||
        rdz_bitmap_pixels(bitmap) > left->pixels || text_size > left->text)
        return false;
    left->pixels -= rdz_bitmap_pixels(bitmap);
    left->text -= text_size;
    return true;
}

#endif
