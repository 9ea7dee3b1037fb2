/* What a crop costs under a model. */
#include "tools/paper/cost.h"

#include "codec/model/pixels.h"
#include "codec/stream/encode.h"
#include "lib/base/bitmap.h"
#include "tools/paper/view.h"

#include <math.h>
#include <stdlib.h>

static void add_up(const crop_view *view, int32_t side, const float *costs, crop_cost *cost,
                   float *each)
{
    uint32_t first = (uint32_t)view->margin, end = first + (uint32_t)side;
    for (uint32_t y = first; y < end; y++)
        for (uint32_t x = first; x < end; x++) {
            bool counts = ridgez_bitmap_get(&view->counted, x, y);
            float bits = costs[y * view->pixels.width + x];
            cost->bits += counts ? bits : 0;
            cost->pixels += counts;
            if (each)
                *each++ = counts ? bits : NAN;
        }
}

ridgez_status crop_estimate(const paper_set *set, const crop *cut, const rdz_engine *engine,
                            int32_t deform, crop_cost *cost, float *each)
{
    *cost = (crop_cost){0};
    crop_view view;
    rdz_writer discarded = {0};
    rdz_coder coder = rdz_encoder(&discarded);
    double ideal_bits = 0;
    coder.ideal_bits = &ideal_bits;
    ridgez_status status = view_create(&view, set, cut, &engine->model.shape, FREE_MAP, deform);
    float *costs = status ? NULL : calloc(rdz_bitmap_pixels(&view.pixels), sizeof *costs);
    if (costs)
        status = rdz_code_pixels(&coder, engine, &view.scene, &view.pixels, costs);
    if (!status && (!costs || rdz_coder_failed(&coder)))
        status = RIDGEZ_ERROR_MEMORY;
    if (!status)
        add_up(&view, cut->side, costs, cost, each);
    free(costs);
    rdz_writer_free(&discarded);
    view_free(&view);
    return status;
}

static double counted_pixels(const paper_set *set, const crop *cut)
{
    double count = 0;
    for (int32_t y = 0; y < cut->side; y++)
        for (int32_t x = 0; x < cut->side; x++)
            count += crop_counts(set, cut, cut->left + x, cut->top + y);
    return count;
}

ridgez_status crop_stream(const paper_set *set, const crop *cut, const ridgez_model *model,
                          int32_t deform, crop_cost *cost, ridgez_cost *parts,
                          ridgez_buffer *stream)
{
    bool channel = model && rdz_shape_is_channel(&model->shape);
    const ridgez_options options = {.model = model,
                                    .given = channel ? &set->prints[cut->y].bitmap : NULL,
                                    .omap = model ? RIDGEZ_OMAP_CODED : RIDGEZ_OMAP_AUTO,
                                    .deform = deform ? deform : RIDGEZ_DEFORM_NONE};
    ridgez_image image = {0}, decoded = {0};
    rdz_warp warp;
    *stream = (ridgez_buffer){0};
    ridgez_status status = crop_cut(set, cut, 0, &image.bitmap);
    if (!status && channel)
        status = crop_warp(set, cut, 0, &warp);
    if (!status)
        status = rdz_compress_warped(&image, &options, channel ? &warp : NULL, stream);
    if (!status)
        status = ridgez_measure(stream->data, stream->size, &options, &decoded, parts);
    if (!status && !rdz_bitmap_equal(&image.bitmap, &decoded.bitmap))
        status = RIDGEZ_ERROR_DAMAGED;
    *cost = (crop_cost){8 * (double)stream->size, counted_pixels(set, cut)};
    ridgez_image_free(&decoded);
    ridgez_image_free(&image);
    return status;
}
