/* A crop as a model meets it. */
#include "tools/paper/view.h"

#include "lib/base/bitmap.h"
#include "lib/print/flow.h"

#include <math.h>

enum {
    MARGIN = 12, /* holds the widest context, and the window after a search */
    FREE_CELL_BITS = 2
};

_Static_assert(1 << FREE_CELL_BITS == RDZ_FLOW_CELL, "the free map has the flow's cells");

static const float EDGE_SIGMA = 1, FLOW_SIGMA = 5;

static ridgez_status estimate_free_map(crop_view *view)
{
    rdz_plane picture = {0};
    rdz_flow flow = {0};
    ridgez_status status = rdz_plane_from_bitmap(&picture, &view->pixels);
    if (!status)
        status = rdz_plane_blur(&picture, EDGE_SIGMA);
    if (!status)
        status = rdz_flow_estimate(&flow, &picture, FLOW_SIGMA);
    if (!status)
        status =
            rdz_omap_create(&view->map, view->pixels.width, view->pixels.height, FREE_CELL_BITS);
    for (size_t i = 0; !status && i < rdz_plane_count(&flow.normal); i++) {
        long along = lround((flow.normal.values[i] / M_PI + 0.5) * RDZ_OMAP_ANGLES);
        view->map.angles[i] = (uint8_t)(along % RDZ_OMAP_ANGLES);
    }
    rdz_flow_free(&flow);
    rdz_plane_free(&picture);
    return status;
}

static double mean_direction(const rdz_omap *map)
{
    const int32_t margin = MARGIN >> FREE_CELL_BITS;
    double x = 0, y = 0;
    for (int32_t row = margin; row < map->rows - margin; row++)
        for (int32_t column = margin; column < map->columns - margin; column++) {
            rdz_direction direction = rdz_omap_direction(map->angles[row * map->columns + column]);
            x += direction.x;
            y += direction.y;
        }
    return atan2(y, x) / 2;
}

static bool ink_between(const ridgez_bitmap *print, rdz_point at)
{
    float left = floorf(at.x), top = floorf(at.y), ink = 0;
    for (int corner = 0; corner < 4; corner++) {
        rdz_point pixel = {left + (float)(corner & 1), top + (float)(corner >> 1)};
        if (ink_near(print, pixel))
            ink += (1 - fabsf(pixel.x - at.x)) * (1 - fabsf(pixel.y - at.y));
    }
    return ink > 0.5F;
}

/* Corners that swing out of the finger do not count, or blank paper would lower the estimate. */
static void turn_level(crop_view *view, const paper_print *print, const crop *cut)
{
    uint32_t side = view->pixels.width;
    float middle = (float)cut->side / 2;
    ridgez_pose pose = {-mean_direction(&view->map), 1, 1, 0, 0};
    rdz_pose_pin(&pose, (rdz_point){MARGIN + middle, MARGIN + middle},
                 (rdz_point){(float)cut->left + middle, (float)cut->top + middle});
    rdz_affine to_print = rdz_pose_affine(&pose);
    for (uint32_t y = 0; y < side; y++)
        for (uint32_t x = 0; x < side; x++) {
            rdz_point at = rdz_affine_apply(&to_print, (rdz_point){(float)x, (float)y});
            rdz_bitmap_set(&view->pixels, x, y, ink_between(&print->bitmap, at));
            if (!ink_near(&print->area, at))
                rdz_bitmap_set(&view->counted, x, y, false);
        }
}

static ridgez_status mark_counted(crop_view *view, const paper_set *set, const crop *cut, bool all)
{
    ridgez_status status =
        rdz_bitmap_create(&view->counted, view->pixels.width, view->pixels.height);
    for (int32_t y = 0; !status && y < cut->side; y++)
        for (int32_t x = 0; x < cut->side; x++)
            rdz_bitmap_set(&view->counted, (uint32_t)(x + view->margin),
                           (uint32_t)(y + view->margin),
                           all || crop_counts(set, cut, cut->left + x, cut->top + y));
    return status;
}

static ridgez_status add_reference(crop_view *view, const paper_set *set, const crop *cut)
{
    rdz_warp warp;
    ridgez_status status = crop_warp(set, cut, view->margin, &warp);
    view->scene.reference = &view->reference;
    return status ? status
                  : rdz_reference_warp(&view->reference, view->pixels.width, view->pixels.height,
                                       &warp, &set->prints[cut->y].bitmap);
}

ridgez_status view_create(crop_view *view, const paper_set *set, const crop *cut,
                          const rdz_shape *shape, int cell_bits, int32_t deform)
{
    bool paid = cell_bits != FREE_MAP, turned = !paid && shape->flags & RDZ_SHAPE_TABLE;
    int32_t margin = paid ? 0 : MARGIN;
    *view = (crop_view){.margin = margin,
                        .scene = {(uint32_t)(cut->side + 2 * margin),
                                  (uint32_t)(cut->side + margin), &view->map, NULL, deform, NULL}};
    ridgez_status status = crop_cut(set, cut, margin, &view->pixels);
    if (!status)
        status = mark_counted(view, set, cut, paid);
    if (!status && (turned || !(shape->flags & RDZ_SHAPE_NO_MAP)))
        status = paid ? rdz_omap_estimate(&view->map, &view->pixels, (unsigned)cell_bits)
                      : estimate_free_map(view);
    if (!status && turned)
        turn_level(view, set->prints + cut->x, cut);
    return !status && rdz_shape_is_channel(shape) ? add_reference(view, set, cut) : status;
}

void view_free(crop_view *view)
{
    ridgez_bitmap_free(&view->pixels);
    ridgez_bitmap_free(&view->counted);
    rdz_omap_free(&view->map);
    rdz_reference_free(&view->reference);
}
