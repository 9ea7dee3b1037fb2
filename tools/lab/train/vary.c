/* Mirrored, turned and cropped copies of a print. */
#include "tools/lab/train/vary.h"

#include "lib/base/bitmap.h"

enum {
    GRID = 8
};

variation variation_none(const ridgez_bitmap *print)
{
    return (variation){print->width, print->height, {0, 0}, {1, 0}, {0, 1}};
}

static bool one_in(rdz_random *random, uint32_t count)
{
    return rdz_random_below(random, count) == 0;
}

/* Most copies keep the grid that block binarizers leave, and that the model may learn to use. The
 * others teach it not to rely on one. */
variation variation_pick(const ridgez_bitmap *print, rdz_random *random)
{
    variation view = variation_none(print);
    bool off_grid = one_in(random, 4);
    uint32_t size[2] = {print->width, print->height};
    int32_t sign[2] = {one_in(random, 2) ? -1 : 1, one_in(random, 3) ? -1 : 1};
    for (int axis = 0; axis < 2; axis++) {
        if (size[axis] >= 2 * GRID) {
            uint32_t skipped = off_grid ? rdz_random_below(random, GRID) : 0;
            size[axis] = (size[axis] - skipped) / GRID * GRID;
            view.origin[axis] = (int32_t)skipped;
        }
        if (sign[axis] < 0)
            view.origin[axis] += (int32_t)size[axis] - 1;
    }
    int first = one_in(random, 4), second = !first;
    view.width = size[first];
    view.height = size[second];
    view.across[first] = sign[first];
    view.down[second] = sign[second];
    view.across[second] = view.down[first] = 0;
    return view;
}

static uint32_t source(const variation *view, int axis, uint32_t x, uint32_t y)
{
    return (uint32_t)(view->origin[axis] + (int32_t)x * view->across[axis] +
                      (int32_t)y * view->down[axis]);
}

ridgez_status vary_bitmap(const variation *view, const ridgez_bitmap *print, ridgez_bitmap *copy)
{
    const variation v = *view;
    const ridgez_bitmap from = *print;
    ridgez_status status = rdz_bitmap_create(copy, v.width, v.height);
    for (uint32_t y = 0; !status && y < v.height; y++) {
        uint8_t *row = rdz_bitmap_row(copy, y);
        for (uint32_t x = 0; x < v.width; x++)
            row[x / 8] |=
                (uint8_t)(ridgez_bitmap_get(&from, source(&v, 0, x, y), source(&v, 1, x, y))
                          << (7 - x % 8));
    }
    return status;
}

ridgez_status vary_reference(const variation *view, const rdz_reference *reference,
                             rdz_reference *copy)
{
    ridgez_status status = rdz_reference_create(copy, view->width, view->height);
    if (status)
        return status;
    ptrdiff_t stride = reference->stride, across = view->across[0] + view->across[1] * stride;
    for (uint32_t y = 0; y < view->height; y++) {
        const uint8_t *from =
            reference->grey + (ptrdiff_t)source(view, 1, 0, y) * stride + source(view, 0, 0, y);
        uint8_t *to = copy->grey + (ptrdiff_t)y * copy->stride;
        for (ptrdiff_t x = 0, width = copy->width; x < width; x++)
            to[x] = from[x * across];
    }
    rdz_reference_index(copy);
    return RIDGEZ_OK;
}
