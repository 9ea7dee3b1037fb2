/* Gathers what a model is told about a crop, and walks over the crop to make examples. */
#include "tools/lab/paper/view.h"

#include "lib/align/align.h"
#include "lib/base/bitmap.h"
#include "lib/base/plane.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MARGIN = 12,    /* holds the widest context, and the window after a search */
    THINNING = 4,   /* one pixel in this many trains */
    HALF_TURN = 180 /* degrees */
};

/* The ridges run square to the gradients. The gradients on a ridge's two sides are opposite, so
 * their angles are doubled before they are averaged. */
static ridgez_status estimate_degrees(crop_view *view)
{
    rdz_plane picture = {0}, cosines = {0}, sines = {0};
    ridgez_status status = rdz_plane_from_bitmap(&picture, &view->pixels);
    int width = picture.width;
    if (!status)
        status = rdz_plane_blur(&picture, RDZ_OMAP_EDGE_SIGMA);
    if (!status)
        status = rdz_plane_create(&cosines, width, picture.height);
    if (!status)
        status = rdz_plane_create(&sines, width, picture.height);
    for (int y = 1; !status && y < picture.height - 1; y++)
        for (int x = 1; x < width - 1; x++) {
            const float *at = rdz_plane_row(&picture, y) + x;
            float across = at[1] - at[-1];
            float down = at[width] - at[-width];
            rdz_plane_row(&cosines, y)[x] = across * across - down * down;
            rdz_plane_row(&sines, y)[x] = 2 * across * down;
        }
    if (!status)
        status = rdz_plane_blur(&cosines, RDZ_OMAP_SIGMA);
    if (!status)
        status = rdz_plane_blur(&sines, RDZ_OMAP_SIGMA);
    if (!status) {
        view->degrees = malloc(rdz_plane_count(&picture));
        status = view->degrees ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
    }
    for (size_t i = 0; !status && i < rdz_plane_count(&picture); i++) {
        float turns = atan2f(sines.values[i], cosines.values[i]) / (2 * (float)M_PI) + 0.5F;
        view->degrees[i] = (uint8_t)(1 + (int)(turns * HALF_TURN) % HALF_TURN);
    }
    rdz_plane_free(&picture);
    rdz_plane_free(&cosines);
    rdz_plane_free(&sines);
    return status;
}

/* The mean direction of the ridges within the margin, in radians. */
static double mean_direction(const rdz_omap *map)
{
    const int32_t margin = MARGIN >> RDZ_OMAP_FINE;
    double x = 0, y = 0;
    for (int32_t row = margin; row < map->rows - margin; row++)
        for (int32_t column = margin; column < map->columns - margin; column++) {
            rdz_direction direction = rdz_omap_direction(map->angles[row * map->columns + column]);
            x += direction.x;
            y += direction.y;
        }
    return atan2(y, x) / 2;
}

/* Whether the print is ink at a point between its pixels, by bilinear interpolation. */
static bool ink_between(const ridgez_bitmap *print, rdz_point at)
{
    float left = floorf(at.x);
    float top = floorf(at.y);
    float ink = 0;
    for (int corner = 0; corner < 4; corner++) {
        rdz_point pixel = {left + (float)(corner & 1), top + (float)(corner >> 1)};
        if (ink_near(print, pixel))
            ink += (1 - fabsf(pixel.x - at.x)) * (1 - fabsf(pixel.y - at.y));
    }
    return ink > 0.5F;
}

/* Cuts the pixels anew, turned so that the ridges run horizontally. Corners that swing out of the
 * finger do not count, or blank paper would lower the estimate. */
static void turn_horizontal(crop_view *view, const paper_print *print, const crop *cut)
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
    const ridgez_bitmap *y = &set->prints[cut->y].bitmap;
    rdz_affine pose = crop_pose(cut, view->margin);
    rdz_warp warp;
    ridgez_status status = rdz_matrix_warp(pose.m, &view->pixels, y, &warp);
    if (!status)
        status = rdz_warped_from_reference(&view->reference, view->pixels.width,
                                           view->pixels.height, &warp, y);
    if (status || !deform)
        return status;
    view->shifts = calloc(rdz_bitmap_pixels(&view->pixels), sizeof *view->shifts);
    if (!view->shifts)
        return RIDGEZ_ERROR_MEMORY;
    return search_shifts(&view->pixels, &view->reference, &view->model, deform, view->shifts);
}

ridgez_status view_create(crop_view *view, const paper_set *set, const crop *cut,
                          const recipe *model, int cell_bits, int32_t deform)
{
    bool as_stream = cell_bits != FREE_MAP;
    *view = (crop_view){.model = *model, .margin = as_stream ? 0 : MARGIN};
    ridgez_status status = crop_cut(set, cut, view->margin, &view->pixels);
    if (!status)
        status = mark_counted(view, set, cut, as_stream);
    if (!status && (model->turned || model->map == MAP_AT_PIXEL))
        status = as_stream ? rdz_omap_estimate(&view->map, &view->pixels, (unsigned)cell_bits)
                           : rdz_omap_estimate_fine(&view->map, &view->pixels, RDZ_OMAP_SIGMA);
    if (!status && model->map == MAP_IN_CONTEXT)
        status = estimate_degrees(view);
    if (!status && model->turned)
        turn_horizontal(view, set->prints + cut->x, cut);
    if (!status && model->channel)
        status = add_reference(view, set, cut, deform);
    return status;
}

void view_free(crop_view *view)
{
    ridgez_bitmap_free(&view->pixels);
    ridgez_bitmap_free(&view->counted);
    rdz_omap_free(&view->map);
    rdz_warped_free(&view->reference);
    free(view->degrees);
    free(view->shifts);
}

/* Writes a channel's features as the codec has them for a bare shape: neutral match features, and
 * then Y's window around the pixel. Returns their end. */
static uint8_t *put_window(const crop_view *view, ptrdiff_t x, ptrdiff_t y, uint8_t *features)
{
    const ptrdiff_t radius = PAPER_WINDOW_RADIUS;
    const size_t side = 2 * PAPER_WINDOW_RADIUS + 1;
    const ptrdiff_t stride = view->reference.stride;
    const uint8_t *middle = view->reference.grey + y * stride + x;
    if (view->shifts)
        middle += view->shifts[y * (ptrdiff_t)view->pixels.width + x];
    memset(features, RDZ_MID_INPUT, RDZ_MATCH_FEATURES);
    features += RDZ_MATCH_FEATURES;
    for (ptrdiff_t row = -radius; row <= radius; row++, features += side)
        memcpy(features, middle + row * stride - radius, side);
    return features;
}

/* Writes the direction at each pixel of the causal context. */
static void put_degrees(const crop_view *view, ptrdiff_t x, ptrdiff_t y, uint8_t *features)
{
    const ptrdiff_t width = (ptrdiff_t)view->pixels.width;
    const ptrdiff_t radius = view->model.radius;
    for (ptrdiff_t row = -radius; row <= 0; row++) {
        size_t count = (size_t)(row < 0 ? 2 * radius + 1 : radius);
        memcpy(features, view->degrees + (y + row) * width + x - radius, count);
        features += count;
    }
}

static void add_example(const crop_view *view, example_pool *pool, size_t index,
                        const rdz_walk *walk, rdz_walk_cursor at, unsigned pixel,
                        rdz_random *random)
{
    ptrdiff_t x = (ptrdiff_t)at.x;
    ptrdiff_t y = (ptrdiff_t)walk->y;
    uint8_t *features = examples_add(pool, index, walk, at, pixel, random);
    features += rdz_shape_plain_features(&walk->shape);
    if (view->model.channel)
        features = put_window(view, x, y, features);
    if (view->degrees)
        put_degrees(view, x, y, features);
}

/* The walk is that of a plain model, even for a channel, since the view has done its own search. */
ridgez_status view_examples(const crop_view *view, example_pool *pool, size_t *filled,
                            rdz_random *random)
{
    recipe plain = view->model;
    plain.channel = false;
    plain.match_radius = 0;
    const rdz_shape shape = recipe_shape(&plain);
    const rdz_scene scene = {.width = view->pixels.width,
                             .height = view->pixels.height - (uint32_t)view->margin,
                             .map = &view->map};
    rdz_walk walk;
    ridgez_status status = rdz_walk_start(&walk, &shape, &scene);
    while (!status && walk.y < scene.height && *filled < pool->count) {
        uint32_t phase = random ? rdz_random_below(random, THINNING) : 0;
        rdz_walk_cursor at = rdz_walk_row_start(&walk);
        while (at.x < scene.width) {
            unsigned pixel = ridgez_bitmap_get(&view->pixels, at.x, walk.y);
            bool taken = !random || at.x % THINNING == phase;
            if (taken && *filled < pool->count && ridgez_bitmap_get(&view->counted, at.x, walk.y)) {
                add_example(view, pool, *filled, &walk, at, pixel, random);
                ++*filled;
            }
            rdz_walk_advance(&walk, &shape, &at, pixel, 1);
        }
        rdz_walk_next_row(&walk);
    }
    rdz_walk_free(&walk);
    return status;
}
