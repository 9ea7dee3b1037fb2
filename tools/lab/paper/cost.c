/* Measures a crop by the network's log loss, or by coding it. */
#include "tools/lab/paper/model.h"

#include "tools/lab/paper/view.h"
#include "tools/lab/train/backprop.h"

#include <math.h>
#include <stdlib.h>

/* `costs` has an entry for each pixel that counts, and `each` gets one for every pixel. */
static void spread_costs(const crop_view *view, const float *costs, float *each)
{
    uint32_t first = (uint32_t)view->margin;
    uint32_t end = view->pixels.width - first;
    for (uint32_t y = first; y < end; y++)
        for (uint32_t x = first; x < end; x++)
            *each++ = ridgez_bitmap_get(&view->counted, x, y) ? *costs++ : NAN;
}

static ridgez_status run_network(const network *net, const example_pool *pool, float *costs)
{
    backprop work;
    if (!backprop_create(&work, net))
        return RIDGEZ_ERROR_MEMORY;
    backprop_measure(&work, net->parameters, pool, costs);
    backprop_free(&work);
    return RIDGEZ_OK;
}

ridgez_status crop_estimate(const paper_set *set, const crop *cut, const paper_model *model,
                            int32_t deform, crop_cost *cost, float *each)
{
    crop_view view;
    example_pool pool = {0};
    ridgez_status status = view_create(&view, set, cut, &model->design, FREE_MAP, deform);
    /* A pool is whole slices. Its unfilled places repeat the first example, and are not summed. */
    size_t filled = 0;
    size_t count = (ridgez_bitmap_count_ink(&view.counted) / SLICE + 1) * SLICE;
    float *costs = calloc(count, sizeof *costs);
    unsigned extra_inputs = recipe_extra_inputs(&model->design);
    if (!status && !costs)
        status = RIDGEZ_ERROR_MEMORY;
    if (!status && !examples_create(&pool, &model->net.shape, extra_inputs, count))
        status = RIDGEZ_ERROR_MEMORY;
    if (!status)
        status = view_examples(&view, &pool, &filled, NULL);
    if (!status)
        status = run_network(&model->net, &pool, costs);
    *cost = (crop_cost){.pixels = (double)filled};
    for (size_t i = 0; !status && i < filled; i++)
        cost->bits += costs[i];
    if (!status && each)
        spread_costs(&view, costs, each);
    free(costs);
    examples_free(&pool);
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

ridgez_status crop_stream(const paper_set *set, const crop *cut, const ridgez_options *options,
                          crop_cost *cost, ridgez_cost *parts, ridgez_buffer *stream)
{
    ridgez_options own = *options;
    ridgez_image image = {0}, decoded = {0};
    ridgez_alignment alignment;
    *stream = (ridgez_buffer){0};
    ridgez_status status = crop_cut(set, cut, 0, &image.bitmap);
    if (!status && own.model && ridgez_model_is_channel(own.model)) {
        rdz_affine pose = crop_pose(cut, 0);
        status = ridgez_alignment_from_matrix(pose.m, &alignment);
        own.given = &set->prints[cut->y].bitmap;
        own.alignment = &alignment;
        own.force = true;
    }
    if (!status)
        status = ridgez_compress(&image, &own, stream);
    if (!status)
        status = ridgez_measure(stream->data, stream->size, &own, &decoded, parts);
    if (!status && !ridgez_same_pixels(&image, &decoded))
        status = RIDGEZ_ERROR_DAMAGED;
    *cost = (crop_cost){.bits = 8 * (double)stream->size, .pixels = counted_pixels(set, cut)};
    ridgez_image_free(&decoded);
    ridgez_image_free(&image);
    return status;
}
