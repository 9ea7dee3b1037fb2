/* A crop as a model meets it. */
#include "tools/lab/paper/view.h"

#include "lib/base/bitmap.h"
#include "lib/print/flow.h"
#include "tools/lab/paper/search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MARGIN = 12, /* holds the widest context, and the window after a search */
    FREE_CELL_BITS = 2,
    THINNING = 4, /* one pixel in this many trains */
    HALF_TURN = 180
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

/* The direction along the ridges is square to the gradients, whose doubled angles are averaged. */
static ridgez_status estimate_degrees(crop_view *view)
{
    rdz_plane picture = {0}, cosines = {0}, sines = {0};
    ridgez_status status = rdz_plane_from_bitmap(&picture, &view->pixels);
    int width = picture.width;
    if (!status)
        status = rdz_plane_blur(&picture, EDGE_SIGMA);
    if (!status)
        status = rdz_plane_create(&cosines, width, picture.height);
    if (!status)
        status = rdz_plane_create(&sines, width, picture.height);
    for (int y = 1; !status && y < picture.height - 1; y++)
        for (int x = 1; x < width - 1; x++) {
            const float *at = rdz_plane_row(&picture, y) + x;
            float across = at[1] - at[-1], down = at[width] - at[-width];
            rdz_plane_row(&cosines, y)[x] = across * across - down * down;
            rdz_plane_row(&sines, y)[x] = 2 * across * down;
        }
    if (!status)
        status = rdz_plane_blur(&cosines, FLOW_SIGMA);
    if (!status)
        status = rdz_plane_blur(&sines, FLOW_SIGMA);
    if (!status && !(view->degrees = malloc(rdz_plane_count(&picture))))
        status = RIDGEZ_ERROR_MEMORY;
    for (size_t i = 0; !status && i < rdz_plane_count(&picture); i++) {
        float turns = atan2f(sines.values[i], cosines.values[i]) / (2 * (float)M_PI) + 0.5F;
        view->degrees[i] = (uint8_t)(1 + (int)(turns * HALF_TURN) % HALF_TURN);
    }
    rdz_plane_free(&picture);
    rdz_plane_free(&cosines);
    rdz_plane_free(&sines);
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

static ridgez_status add_reference(crop_view *view, const paper_set *set, const crop *cut,
                                   int32_t deform)
{
    const ridgez_bitmap *given = &set->prints[cut->y].bitmap;
    rdz_affine pose = crop_pose(cut, view->margin);
    rdz_warp warp;
    ridgez_status status = rdz_matrix_warp(pose.m, &view->pixels, given, &warp);
    if (!status)
        status = rdz_reference_warp(&view->reference, view->pixels.width, view->pixels.height,
                                    &warp, given);
    if (status || !deform)
        return status;
    view->shifts = calloc(rdz_bitmap_pixels(&view->pixels), sizeof *view->shifts);
    return view->shifts
               ? search_shifts(&view->pixels, &view->reference, &view->model, deform, view->shifts)
               : RIDGEZ_ERROR_MEMORY;
}

ridgez_status view_create(crop_view *view, const paper_set *set, const crop *cut,
                          const recipe *model, int cell_bits, int32_t deform)
{
    bool paid = cell_bits != FREE_MAP;
    *view = (crop_view){.model = *model, .margin = paid ? 0 : MARGIN};
    ridgez_status status = crop_cut(set, cut, view->margin, &view->pixels);
    if (!status)
        status = mark_counted(view, set, cut, paid);
    if (!status && (model->turned || model->map == MAP_AT_PIXEL))
        status = paid ? rdz_omap_estimate(&view->map, &view->pixels, (unsigned)cell_bits)
                      : estimate_free_map(view);
    if (!status && model->map == MAP_IN_CONTEXT)
        status = estimate_degrees(view);
    if (!status && model->turned)
        turn_level(view, set->prints + cut->x, cut);
    return !status && model->channel ? add_reference(view, set, cut, deform) : status;
}

void view_free(crop_view *view)
{
    ridgez_bitmap_free(&view->pixels);
    ridgez_bitmap_free(&view->counted);
    rdz_omap_free(&view->map);
    rdz_reference_free(&view->reference);
    free(view->degrees);
    free(view->shifts);
}

/* What follows a plain model's inputs: Y's window as a bare channel has it, and then the map of the
 * context. */
static void put_inputs(const crop_view *view, ptrdiff_t x, ptrdiff_t y, uint8_t *inputs)
{
    const ptrdiff_t width = (ptrdiff_t)view->pixels.width, radius = view->model.radius;
    if (view->model.channel) {
        const ptrdiff_t reach = PAPER_WINDOW_RADIUS, stride = view->reference.stride;
        const uint8_t *middle = view->reference.grey + y * stride + x;
        middle += view->shifts ? view->shifts[y * width + x] : 0;
        memset(inputs, RDZ_MID_INPUT, RDZ_MATCH_FEATURES);
        inputs += RDZ_MATCH_FEATURES;
        for (ptrdiff_t row = -reach; row <= reach; row++, inputs += 2 * reach + 1)
            memcpy(inputs, middle + row * stride - reach, (size_t)(2 * reach + 1));
    }
    for (ptrdiff_t row = -radius; view->degrees && row <= 0; row++, inputs += 2 * radius + 1)
        memcpy(inputs, view->degrees + (y + row) * width + x - radius,
               (size_t)(row ? 2 * radius + 1 : radius));
}

ridgez_status view_examples(const crop_view *view, example_pool *pool, size_t *filled,
                            rdz_random *random)
{
    recipe plain = view->model;
    plain.channel = plain.match_radius = 0;
    const rdz_shape shape = recipe_shape(&plain);
    const rdz_scene scene = {.width = view->pixels.width,
                             .height = view->pixels.height - (uint32_t)view->margin,
                             .map = &view->map};
    rdz_walk walk;
    ridgez_status status = rdz_walk_start(&walk, &shape, &scene);
    for (; !status && walk.y < scene.height && *filled < pool->count; rdz_walk_next_row(&walk)) {
        uint32_t phase = random ? rdz_random_below(random, THINNING) : 0;
        for (rdz_cursor at = rdz_walk_row_start(&walk); at.x < scene.width;) {
            unsigned pixel = ridgez_bitmap_get(&view->pixels, at.x, walk.y);
            if ((!random || at.x % THINNING == phase) && *filled < pool->count &&
                ridgez_bitmap_get(&view->counted, at.x, walk.y)) {
                uint8_t *inputs = examples_add(pool, (*filled)++, &walk, at, pixel, random);
                put_inputs(view, (ptrdiff_t)at.x, (ptrdiff_t)walk.y,
                           inputs + rdz_shape_plain_features(&shape));
            }
            rdz_walk_advance(&walk, &shape, &at, pixel, 1);
        }
    }
    rdz_walk_free(&walk);
    return status;
}
