/* Training examples from random crops. */
#include "tools/lab/paper/draw.h"

#include "lib/base/integer.h"
#include "tools/lab/paper/view.h"

enum {
    PATIENCE = 50 /* times as many fruitless picks in a row as there are prints or pairs */
};

typedef struct {
    example_pool *pool;
    const paper_set *set;
    const recipe *model;
    size_t filled;
    rdz_random random;
} drawing;

/* A model meets the free map and a stream's as often, so that its estimate and its bound are both
 * fair. No stream has turned crops, or the map of the context. */
static ridgez_status walk_crop(drawing *draw, const crop *cut)
{
    static const int maps[] = {FREE_MAP, FREE_MAP, RDZ_OMAP_FINEST, RDZ_OMAP_FINEST + 1};
    const recipe *model = draw->model;
    int map = maps[rdz_random_below(&draw->random, RDZ_COUNT(maps))];
    int32_t deform = 1 + (int32_t)rdz_random_below(&draw->random, PAPER_MAX_DEFORM);
    crop_view view;
    ridgez_status status =
        view_create(&view, draw->set, cut, model,
                    model->turned || model->map == MAP_IN_CONTEXT ? FREE_MAP : map,
                    model->match_radius ? deform : 0);
    if (!status)
        status = view_examples(&view, draw->pool, &draw->filled, &draw->random);
    view_free(&view);
    return status;
}

static ridgez_status pick_crop(drawing *draw, size_t sources, finger_role role, crop *cut)
{
    size_t index = rdz_random_below(&draw->random, (uint32_t)sources);
    *cut = crop_of_print(index, TRAINING_SIDE);
    if (draw->model->channel) {
        const paper_pair *pair = draw->set->pairs + index;
        if (pair->kind != draw->model->pairs || (pair->kind != PAIRS_STRANGERS && !pair->aligned))
            return RIDGEZ_ERROR_NOT_FOUND;
        *cut = crop_of_pair(pair, rdz_random_below(&draw->random, 2), TRAINING_SIDE);
    }
    return draw->set->prints[cut->x].role == role ? crop_place(draw->set, cut, &draw->random)
                                                  : RIDGEZ_ERROR_NOT_FOUND;
}

ridgez_status paper_draw(example_pool *pool, const paper_set *set, finger_role role,
                         const recipe *model, uint64_t seed)
{
    drawing draw = {pool, set, model, 0, {seed}};
    size_t sources = model->channel ? set->pair_count : set->count;
    for (size_t fruitless = 0; draw.filled < pool->count;) {
        if (fruitless++ >= PATIENCE * sources)
            return RIDGEZ_ERROR_NOT_FOUND;
        crop cut;
        size_t before = draw.filled;
        ridgez_status status = pick_crop(&draw, sources, role, &cut);
        if (!status)
            status = walk_crop(&draw, &cut);
        if (status && status != RIDGEZ_ERROR_NOT_FOUND)
            return status;
        if (draw.filled > before)
            fruitless = 0;
    }
    return RIDGEZ_OK;
}
